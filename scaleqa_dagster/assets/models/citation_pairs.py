"""The citation graph as pairs of texts, to train citation_model and to measure it."""

from collections import defaultdict
from collections.abc import Collection

from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows
from scaleqa_dagster.law.models import Edge
from scaleqa_dagster.text.models import Sentence
from scaleqa_dagster.training.citation_pairs import citation_pairs, citing_passage, masked
from scaleqa_dagster.training.models import Example

OPENING_SENTENCES = 6


def pairs_within(project: Project, split: str) -> tuple[list[Example], int]:
    """Pair texts that both come from the split, and count its judgments that cite anything."""
    home = project.home
    keys = {judgment.key for judgment in read_judgments(home) if judgment.split == split}
    edges = defaultdict(list)
    for edge in read_rows(home.table("citation_graph"), Edge):
        if edge.kind == "cites" and edge.source in keys and edge.start is not None:
            edges[edge.source].append(edge)
    passages = [
        citing_passage(edge, row["text"])
        for row in query(home, "SELECT key, text FROM judgment_text ORDER BY key", "judgment_text")
        for edge in edges.get(row["key"], [])
    ]
    cited = openings(home, keys.intersection(passage.authority for passage in passages))
    return citation_pairs(passages, cited, project.settings.seed), len(edges)


def appeal_pairs(home: Home) -> list[Example]:
    """Pair each appeal with the decision below. No model trains on this relation, so every split counts."""
    edges = [edge for edge in read_rows(home.table("citation_graph"), Edge) if edge.kind == "appeal from"]
    texts = openings(home, {key for edge in edges for key in (edge.source, edge.target)})
    return [
        Example((texts[edge.source], texts[edge.target]), edge.target)
        for edge in edges
        if edge.source in texts and edge.target in texts
    ]


def openings(home: Home, keys: Collection[str]) -> dict[str, str]:
    """Read how each judgment begins, after its caption and with its names masked."""
    prose = {
        key: [
            sentence.text for sentence in read_rows(home.table("sentences", key), Sentence) if sentence.prose
        ]
        for key in sorted(keys)
    }
    return {key: masked(" ".join(texts[:OPENING_SENTENCES])) for key, texts in prose.items() if texts}
