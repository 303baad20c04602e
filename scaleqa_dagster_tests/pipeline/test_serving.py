import numpy as np
import pytest

from scaleqa_dagster.pipeline import serving
from scaleqa_dagster.pipeline.trials import validation_set
from scaleqa_dagster.retrieval.encoders import CachedEncoder
from scaleqa_dagster.retrieval.manifest import read_manifest


def test_a_build_that_fails_half_way_leaves_the_last_index_serving_with_its_model(copied, monkeypatch):
    before = read_manifest(copied.home), copied("search", "prescription").out

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(CachedEncoder, "encode", full_disk)
    with pytest.raises(OSError, match="No space"):
        serving.build_search_index(copied.project)
    assert (read_manifest(copied.home), copied("search", "prescription").out) == before
    assert not list(copied.home.index.glob("*.partial"))


@pytest.mark.parametrize("winner", ["folder", "base folder"])
def test_the_better_model_on_validation_serves(finished, monkeypatch, winner):
    project = finished.project
    folder = project.ledger.facts("inter_model")[winner]
    trial = validation_set(project)
    right = np.array(
        [[case.id in {s.id for s in q.sources} for case in trial.cases] for q in trial.questions]
    )
    monkeypatch.setattr(serving, "FEWEST_VALIDATION_QUESTIONS", 2)
    monkeypatch.setattr(
        type(trial), "snippet_cosines", lambda _, e: right * (1 if e.folder.name == folder else -1)
    )
    assert serving.choose_models(project).facts["folder"] == folder


def test_too_few_validation_questions_keep_the_base_model(finished):
    assert read_manifest(finished.home).model == finished.project.ledger.facts("inter_model")["base folder"]
    assert "too few" in finished.status()["model_reason"]
