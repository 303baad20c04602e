"""What each asset declares is what it reads, and it writes nothing of another's."""

import json
from collections import defaultdict

import pytest

from scaleqa_dagster.assets.casebase.cases import make_cases
from scaleqa_dagster.assets.documents.document import Document
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.defs.documents import DOCUMENT_ASSETS
from scaleqa_dagster.defs.graph import GRAPH
from scaleqa_dagster.defs.statutes import STATUTE_ASSETS
from scaleqa_dagster.defs.support import caching
from scaleqa_dagster.engine.workers import _watched
from scaleqa_dagster.home.kinds import STATUTE
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.settings import Section
from scaleqa_dagster_tests.commands import SAMPLES

# These say how or where work is done, and not what comes of it.
OPERATIONAL = ("workers", "limits", "sources", "compute.device", "compute.precision")
OWNERS = {
    "cases": "casebase",
    "written_records": "casebase",
    "held_out_cases": "hybrid_qa_candidates",
    "hybrid_qa_test_cases": "hybrid_qa_test_set",
    "ranking_metrics": "retrieval_metrics",
    "ranked_cases": "retrieval_metrics",
    "citation_metrics": "evaluation_report",
}
CITING = {"citation_graph", "distinct_judgments", "judgment_text", "sentences"}  # With training.citations.
READ_IN_OTHER_HOMES = {
    "casebase": {"judgment_text"},  # With a language model.
    "hybrid_qa_test_set": {"judgment_text", "casebase"},  # With reviews, and with own questions.
    "intra_model": {"bm25_triplets"},  # With the paper's recipe.
    "inter_model": {"bm25_triplets"},
    "experiment_models": set(GRAPH["experiment_models"].deps),  # With an experiment.
    "translation_lexicon": {"chunks", "sentences", "distinct_judgments"},  # With a multilingual model.
    "index_additions": set(GRAPH["index_additions"].deps),  # With a new judgment.
    "citation_model": CITING,
    # The figures are read as files, not as tables.
    "evaluation_report": {"retrieval_heatmaps", "similarity_distributions", "citation_model", *CITING},
}


class Tracer:
    """Notes the tables, results and settings that each asset looks at, and the files that it changes."""

    def __init__(self, project, monkeypatch):
        self.home, self.asset = project.home, None
        self.tables, self.settings, self.written = defaultdict(set), defaultdict(set), defaultdict(set)
        sections = {type(value): f"{name}." for name, value in project.settings if isinstance(value, Section)}

        def get(section, name):
            value = object.__getattribute__(section, name)
            if name in type(section).model_fields and not isinstance(value, Section):
                self.settings[self.asset].add(sections.get(type(section), "") + name)
            return value

        monkeypatch.setattr(Section, "__getattribute__", get)
        for method in ("table", "result"):
            monkeypatch.setattr(Home, method, self._noting(getattr(Home, method)))

    def _noting(self, method):
        def noted(home, name, *key):
            self.tables[self.asset].add(OWNERS.get(name, name))
            return method(home, name, *key)

        return noted

    def trace(self, asset, function, *arguments):
        before, self.asset = self._files(), asset
        try:
            return function(*arguments)
        finally:
            self.asset = None
            for path, _ in self._files() ^ before:
                name = path.parts[1].partition(".")[0]
                self.written[asset].add("people" if path.parts[0] == "people" else OWNERS.get(name, name))

    def _files(self):
        paths = (
            path for each in ("tables", "results", "people") for path in (self.home.root / each).rglob("*.*")
        )
        return {(path.relative_to(self.home.root), path.stat().st_mtime_ns) for path in paths}


@pytest.mark.slow
def test_lineage_and_settings_are_the_true_inputs(copied, monkeypatch):
    project, update_asset = copied.project, caching.update_asset
    tracer = Tracer(project, monkeypatch)
    document = Document(
        project.home, project.settings, read_listing(project.home)[copied.keys()[SAMPLES[0].name]]
    )
    for asset in DOCUMENT_ASSETS[1:]:
        tracer.trace(asset.name, _watched, asset.make, document)
    statute = Document(
        project.home, project.settings, next(iter(read_listing(project.home, STATUTE).values())), STATUTE
    )
    for asset in STATUTE_ASSETS[1:]:
        tracer.trace(asset.name, _watched, asset.make, statute)
    tracer.trace("casebase", make_cases, document)

    def traced(project, asset, build, redo):
        return update_asset(project, asset, lambda each: tracer.trace(asset.name, build, each), redo)

    monkeypatch.setattr(caching, "update_asset", traced)
    corpus = [name for name in GRAPH if GRAPH[name].job != "refresh" and not GRAPH[name].partitioned]
    for name in corpus:
        for cache in (project.home.cache / "segmentations").glob("*"):
            cache.unlink()
        assert copied.by_hand(name, config={"ops": {name: {"config": {"redo": True}}}}).success

    untrue = {}
    for name in [*corpus, *(asset.name for asset in DOCUMENT_ASSETS[1:] + STATUTE_ASSETS[1:])]:
        asset, read = GRAPH[name], tracer.tables[name] - {name}
        known = [f"{each}." for each in (*asset.settings, *OPERATIONAL)]
        faults = {
            "reads undeclared": read - set(asset.inputs),
            "declares unread": set(asset.inputs) - read - READ_IN_OTHER_HOMES.get(name, set()),
            "undeclared settings": {
                key for key in tracer.settings[name] if not f"{key}.".startswith(tuple(known))
            },
            "writes": tracer.written[name] - {name},
        }
        untrue |= {f"{name} {fault}": sorted(names) for fault, names in faults.items() if names}
    assert not untrue, json.dumps(untrue, indent=1)
    assert tracer.settings["chunks"] and tracer.written["casebase"]
