"""The queries that decide which models serve. No model is trained on them."""

from collections import defaultdict
from pathlib import Path

from scaleqa_dagster.assets.casebase.candidates import read_candidates
from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.assets.models.held_out import held_out_sentences, remove_sentences
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.assets.serving.labels import read_labels
from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.evaluation.validation import ValidationSet
from scaleqa_dagster.home.files import file_hash
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.retrieval.query.files import LabelledQuery

FEWEST_WRITTEN = 30
ENOUGH_PASSAGES = 2000  # Each is embedded by two models.
MOST_PASSAGES = 6000  # For a user's queries, which are worth more time.
PASSAGES = f"""
SELECT key, text FROM chunks JOIN {DISTINCT} USING (key) WHERE part != 'caption' ORDER BY md5(key), number"""
QUESTIONS = "SELECT judgment AS key, question AS text FROM casebase ORDER BY md5(judgment), start"


def own_queries_file(project: Project) -> Path | None:
    """Name the file of the user's validation queries, if the settings do."""
    name = project.settings.serving.validation_queries
    return project.home.root / Path(name).expanduser() if name else None


def own_queries_hash(project: Project) -> str | None:
    """Hash the user's validation queries, if there are any."""
    file = own_queries_file(project)
    return file_hash(file) if file and file.is_file() else None


def validation_set(project: Project, like_with_like: bool = False) -> ValidationSet:
    """Gather the queries and what is ranked for them: passages, or with `like_with_like` cases' questions."""
    home = project.home
    kind, queries, held_out = _queries(project)
    rows = (
        query(home, QUESTIONS, "casebase")
        if like_with_like and home.table("casebase").exists()
        else query(home, PASSAGES, "chunks", JUDGMENTS)
    )
    everything = defaultdict(list)
    for row in rows:
        if text := remove_sentences(row["text"], held_out.get(row["key"], [])):
            everything[row["key"]].append(text)
    # The queries' own judgments, then others as rivals, in a stable random order until there are enough.
    wanted = {key for each in queries for key in each.relevant}
    most = MOST_PASSAGES if own_queries_file(project) else ENOUGH_PASSAGES
    passages, count = {}, 0
    for key in sorted(everything, key=lambda key: key not in wanted):
        if count < (most if key in wanted else ENOUGH_PASSAGES):
            passages[key] = everything[key]
            count += len(passages[key])
    answerable = [each for each in queries if all(key in passages for key in each.relevant)]
    return ValidationSet(kind, answerable, passages, corpus_segmentations(project), project.settings.seed)


def _queries(project: Project) -> tuple[str, list[LabelledQuery], dict[str, list[str]]]:
    """Take the user's own queries, or else a language model's, or else held-out sentences."""
    home = project.home
    if file := own_queries_file(project):
        queries, unknown = read_labels(home, file)
        left_out = f" ({len(unknown)} more name judgments that are not here)" if unknown else ""
        return f"queries of your own{left_out}", queries, {}
    written = [
        LabelledQuery(id=each.id, query=each.query, relevant=sorted({s.judgment for s in each.sources}))
        for each in read_candidates(home, "validation")
        if each.generator != EXTRACTIVE
    ]
    if len(written) >= FEWEST_WRITTEN:
        return "model-written questions", written, {}
    held_out = held_out_sentences(home)
    queries = [
        LabelledQuery(id=None, query=text, relevant=[key]) for key in held_out for text in held_out[key]
    ]
    return "held-out sentences", queries, held_out
