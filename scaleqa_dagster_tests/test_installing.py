"""What an installation outside the checkout gets."""

import os
import shutil
import socket
import subprocess
import sys
import tomllib
import zipfile
from itertools import chain
from pathlib import Path

import pytest

from scaleqa_dagster.settings import Serving

CHECKOUT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    source = tmp_path / "source"
    package = shutil.copytree(
        CHECKOUT / "scaleqa_dagster", source / "scaleqa_dagster", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert shipped == {path.relative_to(source).as_posix() for path in package.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_every_extra_can_be_installed_with_the_constraints():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], *chain.from_iterable(project["optional-dependencies"].values())]
    pip = [sys.executable, "-m", "pip", "install", "-q", "--dry-run", "-c", CHECKOUT / "constraints.txt"]
    subprocess.run([*pip, *wanted], check=True)


@pytest.mark.slow
def test_cached_models_load_without_waiting_for_a_hub_that_is_not_there(published, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        command = ["run", "--source", "sample", "--until", "search_index", "--home", tmp_path]
        run = subprocess.run(
            [sys.executable, "-m", "scaleqa_dagster", *command],
            env=environment,
            capture_output=True,
            text=True,
        )
    assert Serving().reranker in run.stdout, run.stderr
    assert "Retrying" not in run.stderr
