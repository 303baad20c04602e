"""translation_lexicon: the English terms that Sinhala and Tamil questions are searched as."""

import logging
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.assets.models.folders import published_model
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import SwitchedOff, TooLittleData
from scaleqa_dagster.home.files import atomic_path, delete
from scaleqa_dagster.home.results import write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.retrieval.encoders.static import plain_tokenizer, whole_words
from scaleqa_dagster.retrieval.segmentation import segmented_words
from scaleqa_dagster.retrieval.translation.lexicon import (
    LEXICON,
    Lexicon,
    LexiconRecord,
    read_lexicon_record,
    save_lexicon,
)
from scaleqa_dagster.retrieval.translation.vocabulary import choose_terms
from scaleqa_dagster.sources.keys import make_key

TEXTS = f"""
SELECT string_agg(text, ' ' ORDER BY start) AS text FROM sentences JOIN {DISTINCT} USING (key)
WHERE prose GROUP BY key ORDER BY key"""

log = logging.getLogger(__name__)


def build_lexicon(project: Project) -> Built:
    """Embed the corpus's common words and phrases with the multilingual model. Only new terms are embedded.

    If the model cannot be had, any earlier lexicon stays in service, and the next run tries again.
    """
    home, model = project.home, project.settings.translation.model
    if not model:
        raise SwitchedOff("translation.model is empty")
    frequencies = choose_terms(_texts(project), whole_words(plain_tokenizer(published_model(project))))
    if not frequencies:
        raise TooLittleData("the judgments have no English words")
    earlier = read_lexicon_record(home)
    vectors = {}
    if earlier and earlier.model == model:
        lexicon = Lexicon(home, earlier)
        vectors = dict(zip(lexicon.terms, lexicon.vectors, strict=True))
    encoder = f"encoder-{make_key(Path(model).name, fingerprint(model))}"
    new = [term for term in frequencies if term not in vectors]
    if new:
        from scaleqa_dagster.retrieval.translation.multilingual import MultilingualEncoder, UnusableModel

        log.info("Loading %s for Sinhala and Tamil questions. English search works meanwhile.", model)
        try:
            multilingual = MultilingualEncoder(model, project.settings.compute)
            vectors |= multilingual.embed(new)
            if not (home.translation / encoder).exists():
                multilingual.export_for_questions(home.translation / encoder)
        except UnusableModel as error:
            return _unchanged(home, earlier, f"Cannot use '{model}' (translation.model names it): {error}")
    record = LexiconRecord(model=model, encoder=encoder, folder=uuid.uuid4().hex)
    _put_in_service(home, record, frequencies, np.stack([vectors[term] for term in frequencies]))
    phrases = sum(" " in term for term in frequencies)
    metadata = {"words": len(frequencies) - phrases, "phrases": phrases, "embedded": len(new), "model": model}
    return Built(fingerprint(model, frequencies), metadata, _files(home, record))


def _texts(project: Project) -> Iterator[str]:
    segmentations = corpus_segmentations(project)
    for row in query(project.home, TEXTS, "sentences", JUDGMENTS):
        yield segmented_words(row["text"], segmentations)


def _put_in_service(
    home: Home, record: LexiconRecord, frequencies: Mapping[str, int], vectors: np.ndarray
) -> None:
    with atomic_path(home.translation / record.folder) as folder:
        save_lexicon(folder, frequencies, vectors)
    write_result(home.result(LEXICON), record)
    for path in home.translation.iterdir():
        if path.name not in (record.encoder, record.folder):
            delete(path)


def _unchanged(home: Home, earlier: LexiconRecord | None, problem: str) -> Built:
    effect = "are searched with the earlier lexicon" if earlier else "cannot be searched yet"
    warning = f"Sinhala and Tamil questions {effect}. {problem.rstrip('.')}. The next run tries again."
    files = _files(home, earlier) if earlier else []
    return Built(
        fingerprint(earlier), {"model": earlier.model if earlier else "none"}, files, [warning], False
    )


def _files(home: Home, record: LexiconRecord) -> list[Path]:
    return [home.result(LEXICON), home.translation / record.encoder, home.translation / record.folder]
