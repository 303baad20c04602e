import ctypes
import os
import signal
import time

from scaleqa_dagster.engine.workers import Workers, expect_progress_within
from scaleqa_dagster.errors import DocumentError, Unavailable
from scaleqa_dagster.settings import Limits, Settings


def behave(how):
    if how == "crash":
        ctypes.string_at(0)
    if how == "hang in C":
        expect_progress_within(0.2)
        ctypes.PyDLL(None).sleep(60)  # Holds the interpreter's lock, as a stuck PDF library would.
    if how == "crawl":
        time.sleep(60)
    if how == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    return os.getpid()


def test_a_task_that_crashes_hangs_or_is_killed_fails_alone():
    tasks = ["first", "crash", "hang in C", "crawl", "killed", "last"]
    with Workers(Settings(limits=Limits(document_seconds=4)), most=2) as workers:
        outcomes = dict(workers.run(behave, {task: task for task in tasks}))
    assert all(type(outcomes[task]) is int and outcomes[task] != os.getpid() for task in ("first", "last"))
    for task, kind, cause in [
        ("crash", DocumentError, "SIGSEGV"),
        ("hang in C", DocumentError, "limits.page_seconds"),
        ("crawl", DocumentError, "limits.document_seconds"),
        ("killed", Unavailable, "memory"),
    ]:
        assert type(outcomes[task]) is kind and cause in str(outcomes[task])
