"""Whatever stops a run, the next ends with an undisturbed run's tables, and what people made is whole."""

import csv
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial

import pyarrow.parquet as pq
import pytest

from scaleqa_dagster.home.kinds import STATUTE
from scaleqa_dagster_tests.commands import ACT, AMENDMENT, SAMPLES, Scaleqa
from scaleqa_dagster_tests.pdfs import printed
from scaleqa_dagster_tests.sites import Act, Sites

pytestmark = pytest.mark.slow

# Checkpoints as often as a real training's would be, for its length.
PROGRAM = """
from scaleqa_dagster.training import checkpoints
from scaleqa_dagster.cli import main
checkpoints.SECONDS_BETWEEN_SAVES = 0.1
main()"""
MIRRORS = "--source", "mirror", "--acts", "mirror"
# Training, indexing, extraction, download and statutes, by the lines of progress that end them.
STEPS = [
    ("static_model", "intra_model", "inter_model"),
    ("serving_models", "search_index"),
    ("judgment_text", "chunks", "sentences", "case_records", "casebase"),
    ("raw_judgments",),
    ("raw_statutes", "statute_text", "statute_sections"),
]
IN_THE_STATUTES = 100 * len(STEPS) - 1  # A seed that kills the last of those.


@dataclass
class Undisturbed:
    scaleqa: Scaleqa
    progress: list[tuple[float, str]]  # Each line, with the seconds after which it came.


@contextmanager
def started(scaleqa, **options):
    command = [sys.executable, "-c", PROGRAM, "run", *MIRRORS, "--home", scaleqa.root]
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, tiny_model):
    """The sample as PDFs on a mirror, with a correction, a removal, a review and a kept answer."""
    root = tmp_path_factory.mktemp("undisturbed")
    with Sites({f"{path.stem}.pdf": printed(path) for path in SAMPLES}) as sites:
        sites.acts = [Act(91, date(2009, 9, 14), printed(ACT)), Act(92, date(2019, 3, 5), printed(AMENDMENT))]
        first = Scaleqa(root / "first")
        first.root.mkdir()
        settings = [
            f"sources.{key} = {value!r}" for key, value in sites.values(requests_per_second=8).items()
        ]
        settings += [f"models.base = '{tiny_model}'", "compute.precision = 'fp32'", "serving.reranker = ''"]
        settings += [
            "training.epochs = 4",
            "splits.test = 0.4",
            "workers.processes = 1",
            "translation.model = ''",
        ]
        (first.root / "scaleqa.toml").write_text("\n".join(settings))
        for asset in ("search_index", "hybrid_qa_test_set"):
            first("run", *MIRRORS, "--until", asset)
        add_peoples_work(first, root)
        scaleqa, progress = beginning_like(first, root / "home"), []
        with started(scaleqa) as process:
            began = time.monotonic()
            progress += [(time.monotonic() - began, line) for line in process.stderr]
            assert process.wait() == 0, progress
        yield Undisturbed(scaleqa, progress)


def add_peoples_work(scaleqa, scratch):
    (scratch / "fixed.txt").write_text(
        scaleqa("text", "sc_fr_916_2022.pdf").out + " So ordered.", encoding="utf-8"
    )
    scaleqa("correct", "sc_fr_916_2022.pdf", scratch / "fixed.txt")
    scaleqa("remove", "ca_903_2014.pdf")
    quote = "sc_appeal_911_2020.pdf=Probation is a period of trial."
    scaleqa("answers", "keep", "What is probation?", "A trial.", "--by", "A Reviewer", "--source", quote)
    scaleqa("review", "export", scratch / "sheet.csv")
    header, first, *_ = csv.reader((scratch / "sheet.csv").read_text(encoding="utf-8-sig").splitlines())
    with (scratch / "sheet.csv").open("w", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet).writerows([header, [first[0], "accept", "A Reviewer", *first[3:]]])
    scaleqa("review", "import", scratch / "sheet.csv")


def beginning_like(other, root):
    shutil.copytree(other.home.people, root / "people")
    shutil.copy(other.root / "scaleqa.toml", root)
    return Scaleqa(root)


@pytest.fixture
def fresh(undisturbed, tmp_path):
    return beginning_like(undisturbed.scaleqa, tmp_path / "home")


def contents(scaleqa):
    home = scaleqa.home
    tables = {
        str(path.relative_to(home.tables)): [
            row | {"fetched": None} for row in pq.read_table(path).to_pylist()
        ]
        for path in home.tables.rglob("*.parquet")
    }
    people = {str(path.relative_to(home.root)): path.read_bytes() for path in home.people.rglob("*.*")}
    weights = {
        path.parent.name.split("-")[0]: path.read_bytes() for path in home.models.glob("*/model.safetensors")
    }
    shown = [scaleqa.lines(*command, "--json") for command in (["answers", "list"], ["search", "ouster"])]
    return tables | people | weights | {"shown": shown}


def assert_finished_alike(scaleqa, undisturbed):
    scaleqa("run", *MIRRORS)
    found, expected = contents(scaleqa), contents(undisturbed.scaleqa)
    assert [name for name in found | expected if found.get(name) != expected.get(name)] == []
    assert expected["shown"][0] and "retrieval_metrics.parquet" in expected
    assert set(scaleqa.partition_statuses("case_records").values()) == {"MATERIALIZED"}
    assert list(scaleqa.partition_statuses("statute_sections", STATUTE).values()) == ["MATERIALIZED"] * 2
    assert not list(scaleqa.root.rglob(".*.partial"))
    with scaleqa.instance() as instance:
        assert [run.job_name for run in instance.get_runs() if not run.is_finished] == []


def wait_until(process, undisturbed, seed):
    """A random moment in one step, found by the line of progress before it, so that a slow machine agrees."""
    chance = random.Random(seed)
    steps = [line for line in undisturbed.progress if line[1].startswith(STEPS[seed % len(STEPS)])]
    place = undisturbed.progress.index(chance.choice(steps))
    for _ in range(place):
        process.stderr.readline()
    since = undisturbed.progress[place - 1][0] if place else 0
    time.sleep(chance.uniform(0, 0.9) * (undisturbed.progress[place][0] - since))
    assert process.poll() is None


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", [IN_THE_STATUTES, *range(metafunc.config.getoption("kills"))])


def test_a_kill(fresh, undisturbed, seed):
    with started(fresh) as process:
        wait_until(process, undisturbed, seed)
        process.kill()
        process.wait()
        assert_finished_alike(fresh, undisturbed)


def test_ctrl_c(fresh, undisturbed):
    for seed in (2, 0):
        with started(fresh) as process:
            wait_until(process, undisturbed, seed)
            os.killpg(process.pid, signal.SIGINT)
            said = process.communicate(timeout=60)[1]
            assert process.returncode and "Traceback" not in said, said
    assert_finished_alike(fresh, undisturbed)


def test_a_disk_that_takes_no_more(fresh, undisturbed):
    """A limit on a file's size makes writes fail as a full disk does, and needs no privilege."""
    for most in (20_000, 1_000_000, 8_000_000):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (most, most))
        # Python would else leave a compiled module cut short.
        with started(fresh, preexec_fn=limit, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}) as process:
            said = process.communicate(timeout=200)[1]
            assert process.returncode == 1 and "Traceback" not in said, said
            assert said.splitlines()[-1].startswith("Error: "), said
    assert_finished_alike(fresh, undisturbed)


def test_two_runs_at_once(fresh, undisturbed):
    with started(fresh) as one, started(fresh) as other:
        said = [process.communicate(timeout=300)[1] for process in (one, other)]
        assert (one.returncode, other.returncode) == (0, 0), said
    assert "Waiting for another run" in "".join(said)
    assert len(list(fresh.home.models.glob("inter_model-*"))) == 1
    assert_finished_alike(fresh, undisturbed)
