"""What a researcher does with `scaleqa ui`: the real webserver, daemon and browser."""

import textwrap

import dagster as dg
import httpx
import pytest
from playwright.sync_api import expect

from scaleqa_dagster.home.kinds import STATUTE
from scaleqa_dagster.retrieval.manifest import read_manifest
from scaleqa_dagster_tests.commands import ACT, AMENDMENT, SAMPLES, folder_of
from scaleqa_dagster_tests.pdfs import pdf_bytes
from scaleqa_dagster_tests.running import chromium, new_page, serving, wait_for
from scaleqa_dagster_tests.sites import LISTING, Sites

pytestmark = pytest.mark.slow
PLACEHOLDER = "all-judgments"


def finished_runs(scaleqa, **tags):
    with scaleqa.instance() as instance:
        return instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS], tags=tags))


def test_from_an_empty_home_to_the_heat_maps_with_the_ui_alone(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", SAMPLES)
    (folder / "corrupt.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    with serving(scaleqa, "ui") as address, chromium() as browser:
        page = new_page(browser, address)
        dialog = page.get_by_role("dialog")

        page.goto("/locations/scaleqa/jobs/refresh")
        page.get_by_role("button", name="Materialize").first.click(modifiers=["Shift"])
        dialog.locator(".CodeMirror").first.click()
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(f"ops: {{judgment_listing: {{config: {{source: {folder}}}}}}}")
        page.wait_for_timeout(2000)  # The launchpad takes the text in after a pause.
        dialog.get_by_role("button", name="Materialize").click()
        wait_for(lambda: finished_runs(scaleqa))
        page.goto("about:blank")
        wait_for(lambda: any(run.job_name == "report" for run in finished_runs(scaleqa)))
        assert read_manifest(scaleqa.home).models.model

        page.goto("/assets/retrieval_heatmaps")
        page.get_by_text("[Show Markdown]").first.click()
        assert dialog.get_by_alt_text("recall_heat_map").evaluate("image => image.naturalWidth") == 1000

        page.goto("/assets/chunks?view=lineage")
        expect(page.get_by_text("judgment_text").first).to_be_visible(timeout=60_000)

        page.goto(f"/assets/judgment_text?view=partitions&partition={scaleqa.keys()['corrupt.pdf']}")
        page.get_by_text("View logs").click()
        expect(page.get_by_text("corrupt.pdf: ").first).to_be_visible(timeout=60_000)

        one = scaleqa.keys()[SAMPLES[1].name]
        with scaleqa.materialisations() as made:
            page.goto("/assets/chunks?view=partitions")
            page.get_by_role("button", name="Materialize").first.click()
            dialog.get_by_text("Select a partition").click()
            page.get_by_role("menu").get_by_text(one).filter(visible=True).click()
            dialog.get_by_text("Launch runs").click()
            dialog.get_by_role("button", name="Launch 1 run").click()
            wait_for(lambda: finished_runs(scaleqa, **{"dagster/partition": one}))
        assert [key for asset, key in made if asset == "chunks"] == [one]

        with scaleqa.materialisations() as made, scaleqa.instance() as instance:
            page.goto("/assets/chunks?view=partitions")
            page.get_by_role("button", name="Materialize").first.click()
            dialog.get_by_role("button", name="All", exact=True).click()
            dialog.get_by_role("button", name="Launch backfill").click()
            (backfill,) = wait_for(instance.get_backfills)
            page.goto("about:blank")
            wait_for(lambda: instance.get_backfill(backfill.backfill_id).status.value.startswith("COMPLETED"))
        assert sum(asset == "chunks" for asset, _ in made) == len(SAMPLES)
        assert scaleqa.partition_statuses("chunks")["corrupt.pdf"] == "FAILED"


def materialize_all(page, instance):
    before = len(instance.get_backfills())
    page.goto("/asset-groups")
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_role("dialog").get_by_role("button", name="Launch backfill").click()
    wait_for(lambda: len(instance.get_backfills()) > before)
    page.goto("about:blank")
    wait_for(lambda: instance.get_backfills()[0].status.value != "REQUESTED")
    assert instance.get_backfills()[0].status.value == "COMPLETED_SUCCESS"


def assert_whole_but_for_the_corrupt_file(scaleqa):
    statuses = scaleqa.partition_statuses("case_records")
    assert {file: status for file, status in statuses.items() if status != "MATERIALIZED"} == {
        "corrupt.pdf": "FAILED"
    }
    assert "recall heat map" in scaleqa.metadata("retrieval_heatmaps") and scaleqa.stale() == set()
    assert "training.citations is off" in scaleqa.metadata("citation_model")["empty because"]


def test_materialize_all_succeeds_on_an_empty_home_and_with_a_corrupt_file(scaleqa, tmp_path, monkeypatch):
    folder = folder_of(tmp_path / "judgments", SAMPLES)
    (folder / "corrupt.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    monkeypatch.chdir(tmp_path)
    with (
        serving(scaleqa, "ui", "--set", "source=judgments") as address,
        chromium() as browser,
        scaleqa.instance() as instance,
    ):
        page = new_page(browser, address)
        materialize_all(page, instance)
        assert_whole_but_for_the_corrupt_file(scaleqa)
        model = scaleqa.model("inter_model")

        acts = folder_of(tmp_path / "acts", [ACT, AMENDMENT, folder / "corrupt.pdf"])
        scaleqa("run", "--acts", acts, "--until", "statute_listing")
        assert not instance.has_dynamic_partition("judgments", PLACEHOLDER)
        materialize_all(page, instance)
        assert_whole_but_for_the_corrupt_file(scaleqa)
        statuses = scaleqa.partition_statuses("statute_sections", STATUTE)
        assert list(statuses.values()) == ["FAILED", "MATERIALIZED", "MATERIALIZED"]
        assert scaleqa.model("inter_model") == model


def test_a_schedule_brings_new_judgments_into_search_and_redoes_nothing_else(scaleqa):
    pdfs = {
        f"{sample.stem}.pdf": pdf_bytes(*map(textwrap.dedent, sample.read_text(encoding="utf-8").split("\f")))
        for sample in SAMPLES
    }
    new = {name: pdfs.pop(name) for name in list(pdfs)[-3:]}
    with Sites(pdfs) as sites:
        settings = [*sites.overrides(timeout_seconds=60), "schedules.refresh=* * * * *"]
        scaleqa("run", *(part for setting in settings for part in ("--set", setting)))
        fetched = sites.mirror.downloads()
        for name, content in new.items():
            sites.add(name, content)
        sites.mirror.fail(LISTING, "slow", seconds=5, times=1)

        with scaleqa.materialisations() as made, serving(scaleqa, "ui") as address:
            selector = 'repositoryLocationName: "scaleqa", repositoryName: "__repository__"'
            start = (
                f'mutation {{ startSchedule(scheduleSelector: {{{selector}, scheduleName: "daily_refresh"}})'
            )
            reply = httpx.post(
                f"{address}/graphql", json={"query": f"{start} {{ __typename }} }}"}, timeout=60
            )
            assert reply.json()["data"]["startSchedule"]["__typename"] == "ScheduleStateResult"
            wait_for(lambda: read_manifest(scaleqa.home).judgments == len(SAMPLES))

        assert sorted(sites.mirror.downloads()) == sorted([*fetched, *new])
    assert {key for _, key in made if key} == {scaleqa.keys()[name] for name in new}
    assert "casebase" in dict(made) and "inter_model" not in dict(made)
    assert scaleqa.found("students holding placards outside a fuel station")[0] in new
