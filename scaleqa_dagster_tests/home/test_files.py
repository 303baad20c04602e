"""What a full disk or a kill leaves of a file that a command writes."""

import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from unittest import mock

import pytest

from scaleqa_dagster.home.files import write_together
from scaleqa_dagster_tests.drafts.test_checking import SAMPLE_DRAFT

KILLED_WHILE_WRITING = """
import os, signal, sys
from pathlib import Path
from scaleqa_dagster.home.files import write_together

class Contents(dict):
    def items(self):
        yield Path(sys.argv[1]), b"new"
        os.kill(os.getpid(), signal.SIGKILL)

write_together(Contents())"""


@contextmanager
def disk_with_room_for(size):
    """A limit on a file's size makes writes fail as a full disk does, and needs no privilege."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with mock.patch.object(
            sys, "dont_write_bytecode", True
        ):  # Python would keep a .pyc that was cut short.
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_full_disk_leaves_files_that_belong_together_as_they_were(tmp_path):
    write_together({tmp_path / "a": b"old", tmp_path / "more" / "b": b"old"})
    with pytest.raises(OSError), disk_with_room_for(100):
        write_together({tmp_path / "a": b"new", tmp_path / "more" / "b": bytes(200)})
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}


def test_a_kill_leaves_them_as_they_were(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    writer = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, tmp_path / "a"])
    assert (writer.returncode, (tmp_path / "a").read_bytes()) == (-signal.SIGKILL, b"old")


def test_a_full_disk_leaves_no_half_of_a_table_of_authorities(published, tmp_path):
    with disk_with_room_for(20_000):
        said = published("check", SAMPLE_DRAFT, "--table", tmp_path / "table.docx", exit_code=1).err
    assert "table.docx" in said and "File too large" in said
    assert contents(tmp_path) == {}


def test_a_full_disk_leaves_the_earlier_correction_standing(own, tmp_path):
    name, fixed = "sc_fr_916_2022.txt", tmp_path / "fixed.txt"
    fixed.write_text(own("text", name).out, encoding="utf-8")
    (stored := own.home.people / "corrections").mkdir(parents=True)
    (stored / f"{own.keys()[name]}.txt").write_bytes(earlier := fixed.read_bytes())
    fixed.write_bytes(earlier + b"So ordered. " * 20_000)
    with disk_with_room_for(200_000):
        assert "File too large" in own("correct", name, fixed, exit_code=1).err
    assert [file.read_bytes() for file in stored.glob("*.txt")] == [earlier]
    assert not list(stored.rglob(".*.partial"))
