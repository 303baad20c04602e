"""The corpus's word segmentation, worked out once for the models and the index."""

import json

from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.assets.models.folders import published_model
from scaleqa_dagster.engine.code_versions import code_version
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.files import delete, write_text
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.retrieval.encoders.static import plain_tokenizer, whole_words
from scaleqa_dagster.retrieval.segmentation import Segmentations, find_segmentations


def corpus_segmentations(project: Project) -> Segmentations:
    """Find how to part each word that OCR ran together. The answer is cached for this corpus."""
    home, base = project.home, published_model(project)
    inputs = [project.ledger.versions(name) for name in ("chunks", JUDGMENTS)]
    version = fingerprint(inputs, base.name, code_version(corpus_segmentations))
    file = home.cache / "segmentations" / f"{version}.json"
    if not file.exists():
        rows = query(home, f"SELECT text FROM chunks JOIN {DISTINCT} USING (key)", "chunks", JUDGMENTS)
        segmentations = find_segmentations((row["text"] for row in rows), whole_words(plain_tokenizer(base)))
        delete(file.parent)
        write_text(file, json.dumps(segmentations, sort_keys=True))
    return json.loads(file.read_bytes())
