import sys

import dagster as dg
import pytest

from scaleqa_dagster.definitions import build_definitions
from scaleqa_dagster.defs.automation import watched_folders
from scaleqa_dagster.defs.graph import GRAPH
from scaleqa_dagster.defs.resources import ProjectResource
from scaleqa_dagster.defs.support.run_tags import POSITION_TAG
from scaleqa_dagster.engine.jobs import job_order
from scaleqa_dagster.settings import Llm, Settings
from scaleqa_dagster_tests.commands import SAMPLES, folder_of
from scaleqa_dagster_tests.sites import LISTING, Sites


@pytest.fixture
def three(scaleqa, tmp_path):
    """Three listed documents, the last of them corrupt."""
    folder = folder_of(tmp_path / "judgments", SAMPLES[:2])
    (folder / "z.pdf").write_bytes(b"not a PDF")
    scaleqa("run", "--source", folder, "--until", "judgment_listing")
    return list(scaleqa.keys().values())


def resources(scaleqa):
    return {"project": ProjectResource(home=str(scaleqa.root))}


def run_documents(scaleqa, **how):
    with scaleqa.instance() as instance:
        selection = [dg.AssetKey("raw_judgments"), dg.AssetKey("judgment_text")]
        job = scaleqa.job("documents")
        return job.execute_in_process(
            instance=instance, asset_selection=selection, raise_on_error=False, **how
        )


def test_every_definition_loads_and_every_asset_is_described(scaleqa):
    definitions = build_definitions(scaleqa.home, scaleqa.home.settings())
    dg.Definitions.validate_loadable(definitions)
    specs = definitions.resolve_all_asset_specs()
    assert {spec.key.to_user_string() for spec in specs if spec.description and spec.code_version} == set(
        GRAPH
    )


def test_every_asset_comes_after_its_dependencies_in_the_graph_and_in_the_jobs():
    for settings in (Settings(), Settings(llm=Llm(model="any"))):
        names, order = list(GRAPH), job_order(settings)
        for asset in GRAPH.values():
            last = len(order) - order[::-1].index(asset.job)
            assert set(asset.required) <= set(asset.deps) <= set(names[: names.index(asset.name)])
            assert {GRAPH[name].job for name in asset.deps} <= set(order[:last])


def test_a_range_with_a_corrupt_file_is_two_green_and_one_red_with_its_reason(scaleqa, three):
    tags = {"dagster/asset_partition_range_start": three[0], "dagster/asset_partition_range_end": three[2]}
    for _ in range(2):  # The second time all is cached, and a backfill must still hear of every key.
        result = run_documents(scaleqa, tags=tags)
        assert result.success
        events = [
            event.step_materialization_data.materialization
            for event in result.get_asset_materialization_events()
        ]
        texts = [event for event in events if event.asset_key == dg.AssetKey("judgment_text")]
        assert len({event.tags["dagster/data_version"] for event in texts}) == len(texts) == 2
        assert list(scaleqa.partition_statuses("judgment_text").values()) == [
            "MATERIALIZED",
            "MATERIALIZED",
            "FAILED",
        ]
    with scaleqa.instance() as instance:
        (failure,) = instance.all_logs(instance.get_runs()[0].run_id, of_type=dg.DagsterEventType.RUN_FAILURE)
    assert failure.message.startswith("z.pdf: ") and "\n" not in failure.message


def test_keys_with_a_gap_run_and_no_others(scaleqa, three):
    config = {"ops": {"judgment_documents": {"config": {"keys": [three[0], three[2]]}}}}
    assert run_documents(scaleqa, run_config=config).success
    assert list(scaleqa.partition_statuses("judgment_text").values()) == ["MATERIALIZED", None, "FAILED"]


@pytest.mark.slow
def test_thousands_of_chosen_keys_share_one_run(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", [])
    for number in range(2502):
        (folder / f"{number}.txt").write_text(f"Order {number}.")
    scaleqa("run", "--source", folder, "--until", "judgment_listing")
    chosen = list(scaleqa.keys().values())[1:-1]
    config = {"ops": {"judgment_documents": {"config": {"keys": chosen}}}}
    with scaleqa.materialisations() as made, scaleqa.instance() as instance:
        scaleqa.job("documents").execute_in_process(
            config, instance, asset_selection=[dg.AssetKey("raw_judgments")]
        )
        assert len(instance.get_runs()) == 2
    assert [key for _, key in made] == chosen


def test_no_tick_waits_for_a_slow_listing(scaleqa, monkeypatch):
    with Sites() as sites:
        sites.mirror.fail(LISTING, "slow", seconds=90)
        monkeypatch.setenv("SCALEQA_SOURCE", "mirror")
        monkeypatch.setenv("SCALEQA_SOURCES__MIRROR_URL", sites.values()["mirror_url"])
        schedule = build_definitions(scaleqa.home, scaleqa.home.settings()).resolve_schedule_def(
            "daily_refresh"
        )
        with dg.build_schedule_context(resources=resources(scaleqa)) as context:
            assert len(schedule.evaluate_tick(context).run_requests) == 1
        with dg.build_sensor_context(resources=resources(scaleqa)) as context:
            assert not watched_folders(context).run_requests
        assert sites.mirror.requests == []


def test_a_run_of_one_bad_key_fails_itself_with_the_reason_and_no_stack_trace(scaleqa, three):
    error = run_documents(scaleqa, partition_key=three[2]).failure_data_for_node("judgment_documents").error
    assert "z.pdf: " in error.message and error.stack == []
    assert not hasattr(sys, "tracebacklimit")


def test_a_document_whose_upstream_is_missing_has_that_made_first(scaleqa, three):
    with scaleqa.materialisations() as made:
        assert scaleqa.by_hand("chunks", partition_key=three[0]).success
    assert made == [(asset, three[0]) for asset in ("raw_judgments", "judgment_text", "chunks")]


def test_a_corpus_asset_whose_upstream_is_missing_says_where_to_start(scaleqa):
    error = scaleqa.by_hand("citation_graph").failure_data_for_node("citation_graph").error
    assert "made from distinct_judgments" in error.message and "`refresh`" in error.message


def test_the_follow_up_asks_for_what_is_due_and_only_goes_forward(scaleqa, three):
    def after(**tags):
        return scaleqa.follow_up(scaleqa.launch("refresh", tags=tags))

    assert after().job_name == "documents"
    assert after(**{POSITION_TAG: "1"}).job_name == "additions"
    assert after(**{POSITION_TAG: "3"}).job_name == "corpus"
    assert isinstance(after(**{POSITION_TAG: str(len(job_order(Settings())))}), dg.SkipReason)


def test_a_watched_folder_is_refreshed_once_after_it_changes_and_settles(scaleqa, three, tmp_path):
    cursor = None

    def ticks(count):
        nonlocal cursor
        requests = []
        for _ in range(count):
            with dg.build_sensor_context(cursor=cursor, resources=resources(scaleqa)) as context:
                result = watched_folders(context)
            cursor = result.cursor
            requests.append(len(result.run_requests))
        return requests

    assert ticks(3) == [0, 1, 0]
    folder_of(tmp_path / "judgments", SAMPLES[2:3])
    assert ticks(3) == [0, 1, 0]
