"""The jobs. Each asset names its own with a tag."""

from collections.abc import Iterable

import dagster as dg

from scaleqa_dagster.defs.graph import GRAPH
from scaleqa_dagster.defs.support.declarations import JOB

DESCRIPTIONS = {
    "refresh": "Start here. Lists the sources; the documents, models and index then follow by themselves.",
    "documents": "Fetches and reads judgments. With no partition chosen, all that are out of date.",
    "additions": "Makes a few new judgments searchable, ahead of the corpus-wide assets.",
    "statutes": "Fetches and reads Acts. With no partition chosen, all that are out of date.",
    "corpus": "Duplicates and splits, statistics and the citation graph.",
    "cases": "The casebase. If llm.model is set, this job calls it.",
    "static": "Tunes the token vectors, if they are missing or stale.",
    "serving": "Chooses the encoder and builds the search index.",
    "questions": "The hybrid test set. If llm.model is set, this job calls it.",
    "models": "Tunes the models that are missing or stale.",
    "report": "Trains any experiments, measures every ranking, and draws the heat maps and the report.",
    "translation": "The lexicon for Sinhala and Tamil questions. It fetches a large model, so it comes last.",
}


def retraining_config(assets: Iterable[str]) -> dict:
    """Give the run config that has each model among the assets trained again."""
    return {"ops": {name: {"config": {"redo": True}} for name in assets if GRAPH[name].trains}}


jobs = {
    name: dg.define_asset_job(name, dg.AssetSelection.tag(JOB, name), description=description)
    for name, description in DESCRIPTIONS.items()
}
retrain_job = dg.define_asset_job(
    "retrain",
    dg.AssetSelection.tag(JOB, "static") | dg.AssetSelection.tag(JOB, "models"),
    description="Tunes the models again on today's corpus. The index follows if the new one earns it.",
    config=retraining_config(GRAPH),
)
