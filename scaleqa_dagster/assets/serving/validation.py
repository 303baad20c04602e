"""The queries that decide which models serve. No model is trained on them."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.assets.casebase.candidates import read_candidates
from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.assets.models.held_out import HELD_OUT, held_out_sentences, remove_sentences
from scaleqa_dagster.assets.models.word_segmentation import corpus_segmentations
from scaleqa_dagster.assets.serving.labels import read_labels
from scaleqa_dagster.casebase.models import EXTRACTIVE
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.evaluation.validation import Level, ValidationQuery, ValidationSet
from scaleqa_dagster.home.files import file_hash
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query

FEWEST_WRITTEN = 30
ENOUGH_PASSAGES = 2000  # Each is embedded by two models.
MOST_PASSAGES = 6000  # For a user's queries, which are worth more time.
PASSAGES = f"""
SELECT key, number, text FROM chunks JOIN {DISTINCT} USING (key) WHERE part != 'caption'
ORDER BY md5(key), number"""
QUESTIONS = """
SELECT judgment AS key, chunk AS number, question AS text FROM casebase ORDER BY md5(judgment), start"""


class Queries(NamedTuple):
    """Validation queries of one kind."""

    kind: str  # In words.
    queries: list[ValidationQuery]
    held_out: dict[str, list[str]]  # The sentences to take out of each judgment before it is ranked.


def own_queries_file(project: Project) -> Path | None:
    """Name the file of the user's validation queries, if the settings do."""
    name = project.settings.serving.validation_queries
    return project.home.root / Path(name).expanduser() if name else None


def own_queries_hash(project: Project) -> str | None:
    """Hash the user's validation queries, if there are any."""
    file = own_queries_file(project)
    return file_hash(file) if file and file.is_file() else None


def validation_set(project: Project, level: Level, like_with_like: bool = False) -> ValidationSet:
    """Gather the queries and what is ranked for them: passages, or with `like_with_like` cases' questions.

    The user's queries name judgments and not passages, so they measure only that level.
    """
    home, file = project.home, own_queries_file(project) if level == "judgment" else None
    kind, queries, held_out = _own_queries(home, file) if file else _generated_queries(home)
    rows = (
        query(home, QUESTIONS, "casebase")
        if like_with_like and home.table("casebase").exists()
        else query(home, PASSAGES, "chunks", JUDGMENTS)
    )
    everything: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for row in rows:
        if text := remove_sentences(row["text"], held_out.get(row["key"], [])):
            everything[row["key"]][row["number"]] = text
    # The queries' own judgments, then others as rivals, in a stable random order until there are enough.
    wanted = {key for each in queries for key in each.relevant}
    most, with_rivals = MOST_PASSAGES if file else ENOUGH_PASSAGES, ENOUGH_PASSAGES * (level == "judgment")
    passages, count = {}, 0
    for key in sorted(everything, key=lambda key: key not in wanted):
        if count < (most if key in wanted else with_rivals):
            passages[key] = everything[key]
            count += len(passages[key])
    answerable = [
        each
        for each in queries
        if all(
            key in passages and (level == "judgment" or number in passages[key])
            for key, number in each.relevant.items()
        )
    ]
    segmentations = corpus_segmentations(project)
    return ValidationSet(kind, level, answerable, passages, segmentations, project.settings.seed)


def _own_queries(home: Home, file: Path) -> Queries:
    labelled, unknown = read_labels(home, file)
    left_out = f" ({len(unknown)} more name judgments that are not here)" if unknown else ""
    queries = [ValidationQuery(each.query, dict.fromkeys(each.relevant)) for each in labelled]
    return Queries(f"queries of your own{left_out}", queries, {})


def _generated_queries(home: Home) -> Queries:
    """Take a language model's questions, or else held-out sentences."""
    written = [
        ValidationQuery(each.query, {source.judgment: source.chunk for source in each.sources})
        for each in read_candidates(home, "validation")
        if each.generator != EXTRACTIVE
    ]
    if len(written) >= FEWEST_WRITTEN:
        return Queries("model-written questions", written, {})
    rows = query(home, HELD_OUT, "sentences", JUDGMENTS)
    queries = [ValidationQuery(row["text"], {row["key"]: row["chunk"]}) for row in rows]
    return Queries("held-out sentences", queries, held_out_sentences(home))
