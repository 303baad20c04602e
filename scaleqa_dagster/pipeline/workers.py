"""A process pool in which one document can crash or hang without taking the others along."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, as_completed
from functools import cache, cached_property
from typing import IO, Any, Self, TypeVar

from pebble import ProcessExpired, ProcessPool

from scaleqa_dagster.devices import usable_cores
from scaleqa_dagster.errors import DocumentError, Unavailable
from scaleqa_dagster.settings import Settings

Result = TypeVar("Result")

MOST_PROCESSES = 8  # Each holds its own spaCy and OCR models.
WATCHDOG_EXIT = 1


class Workers:
    """Processes start with the first task, so a run with nothing to do pays nothing."""

    def __init__(self, settings: Settings, most: int) -> None:
        self._limits = settings.limits
        self._count = min(settings.workers.processes or min(usable_cores(), MOST_PROCESSES), most)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "_pool" in vars(self):
            self._pool.stop()
            self._pool.join()

    def run(
        self, function: Callable[[Any], Result], tasks: Mapping[str, Any]
    ) -> Iterator[tuple[str, Result | DocumentError]]:
        futures: dict[Future, str] = {
            self._pool.schedule(_watched, [function, task], timeout=self._limits.document_seconds): key
            for key, task in tasks.items()
        }
        for future in as_completed(futures):
            yield futures.pop(future), self._outcome(future)

    @cached_property
    def _pool(self) -> ProcessPool:
        # Forking would copy the locks of Dagster's threads in whatever state they are.
        return ProcessPool(self._count, initializer=_prepare, context=multiprocessing.get_context("spawn"))

    def _outcome(self, future: Future) -> Any:
        try:
            return future.result()
        except TimeoutError:
            return DocumentError(
                f"it took over {self._limits.document_seconds:g} s (limits.document_seconds)"
            )
        except ProcessExpired as death:
            if death.exitcode == WATCHDOG_EXIT:
                return DocumentError(
                    f"a page took over {self._limits.page_seconds:g} s (limits.page_seconds)"
                )
            if -death.exitcode in (signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE):
                return DocumentError(f"it crashed the reader ({signal.Signals(-death.exitcode).name})")
            return Unavailable(f"its process was ended (code {death.exitcode}), perhaps for lack of memory")


def expect_progress_within(seconds: float) -> None:
    """End this worker unless called again in time. It works even while C code holds the interpreter."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())


def _watched(function: Callable[[Any], Result], task: Any) -> Result:
    try:
        return function(task)
    finally:
        faulthandler.cancel_dump_traceback_later()


def _prepare() -> None:
    os.environ.update(TOKENIZERS_PARALLELISM="false", OMP_NUM_THREADS="1")
    sys.meta_path.insert(0, _NoTorch())
    threading.Thread(target=_follow_parent, daemon=True).start()


class _NoTorch:
    """spaCy imports PyTorch if it can, which would cost each worker seconds and 200 MB for nothing."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "torch":
            raise ModuleNotFoundError("document workers do not load PyTorch", name=name)


def _follow_parent() -> None:
    """A worker that outlived a killed run could write over the next run's tables."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


@cache
def _nowhere() -> IO[str]:
    return open(os.devnull, "w")  # noqa: PTH123
