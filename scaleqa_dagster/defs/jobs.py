"""The jobs: one for each part of the plan, and one that retrains."""

import dagster as dg

from scaleqa_dagster.pipeline.plan import JOBS
from scaleqa_dagster.pipeline.steps import STEPS

DESCRIPTIONS = {
    "refresh": "Start here. Lists a source; documents, corpus, models and index then follow by themselves.",
    "documents": "Fetches and reads judgments. With no partition chosen, all that are out of date.",
    "corpus": "Duplicates and splits, statistics and the citation graph.",
    "cases": "The casebase. If llm.model is set, this job calls it.",
    "questions": "The hybrid test set. If llm.model is set, this job calls it.",
    "static": "Tunes the token vectors, if they do not exist yet.",
    "serving": "Chooses the encoder and builds the search index.",
    "report": "Writes the evaluation report from whatever has been measured.",
    "models": "Tunes the models that do not exist yet, and measures them.",
}


def retraining(assets: list[str]) -> dict:
    models = [name for name in assets if name in STEPS and STEPS[name].group == "models"]
    return {"ops": {name: {"config": {"retrain": True}} for name in models}}


jobs = {
    name: dg.define_asset_job(name, assets, description=DESCRIPTIONS[name]) for name, assets in JOBS.items()
}
retrain_job = dg.define_asset_job(
    "retrain",
    JOBS["static"] + JOBS["models"],
    description="Tunes the models again on today's corpus. The index follows if the new one earns it.",
    config=retraining(JOBS["static"] + JOBS["models"]),
)
