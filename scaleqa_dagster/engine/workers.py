"""A process pool in which one document can crash or hang without taking the others along."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, as_completed
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property, partial
from multiprocessing import resource_tracker
from pathlib import Path
from typing import IO, Any, Self, TypeVar

from pebble import ProcessExpired, ProcessPool

from scaleqa_dagster.devices import usable_cores
from scaleqa_dagster.engine.cluster import cluster_executor
from scaleqa_dagster.errors import DocumentError, Unavailable
from scaleqa_dagster.settings import Settings

Result = TypeVar("Result")

MOST_PROCESSES = 8  # Each holds its own spaCy and OCR models.
WATCHDOG_EXIT = 1

_own = threading.local()


class Workers:
    """Runs tasks in other processes. They start with the first task, so an idle run pays nothing."""

    def __init__(self, settings: Settings, most: int, shared: Path | None = None) -> None:
        """With `shared`, the folder that tasks work in, they go to the cluster if the settings name one."""
        self._settings, self._limits = settings, settings.limits
        self._count = min(settings.workers.processes or min(usable_cores(), MOST_PROCESSES), most)
        self._shared = shared if settings.workers.scheduler else None
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        if "_pool" in vars(self):
            self._pool.stop()
            self._pool.join()
        self._opened.__exit__(*error)

    def run(
        self, function: Callable[[Any], Result], tasks: Mapping[str, Any]
    ) -> Iterator[tuple[str, Result | DocumentError]]:
        """Yield each task's key and result as it finishes. A crash or a time-out is that task's error."""
        futures = {self._submit(function, task): key for key, task in tasks.items()}
        for future in as_completed(futures):
            yield futures.pop(future), self._outcome(future)

    def _submit(self, function: Callable[[Any], Result], task: Any) -> Future:
        if self._shared:
            return self._cluster.submit(_on_a_cluster_worker, self._settings, function, task)
        return self._pool.schedule(_watched, [function, task], timeout=self._limits.document_seconds)

    @cached_property
    def _cluster(self) -> Executor:
        assert self._shared
        return self._opened.enter_context(cluster_executor(self._settings.workers.scheduler, self._shared))

    @cached_property
    def _pool(self) -> ProcessPool:
        # Forking would copy the locks of Dagster's threads in whatever state they are.
        pool = ProcessPool(self._count, initializer=_prepare, context=multiprocessing.get_context("spawn"))
        with _sigint_blocked():
            pool.schedule(int)  # Starts the workers.
        return pool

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
    faulthandler.dump_traceback_later(seconds, exit=True, file=_null_device())


def page_watchdog(seconds: float) -> Callable[[], None]:
    """Start the time limit for a file's first page, and give the function that starts it for the next."""
    expect_progress_within(seconds)
    return partial(expect_progress_within, seconds)


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Block Ctrl-C, which workers inherit. They would else print tracebacks if it came as they started."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it lifts any block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _on_a_cluster_worker(settings: Settings, function: Callable[[Any], Result], task: Any) -> Any:
    """Each of Dask's threads hands its task to a process of its own, for the same limits and isolation."""
    if getattr(_own, "limits", None) != settings.limits:
        if earlier := getattr(_own, "workers", None):
            earlier.__exit__(None, None, None)
        multiprocessing.current_process().daemon = False  # Dask's workers may else have no children.
        _own.limits, _own.workers = settings.limits, Workers(settings, most=1)
    return dict(_own.workers.run(function, {"": task}))[""]


def _watched(function: Callable[[Any], Result], task: Any) -> Result:
    try:
        return function(task)
    finally:
        faulthandler.cancel_dump_traceback_later()


def _prepare() -> None:
    os.environ.update(TOKENIZERS_PARALLELISM="false", OMP_NUM_THREADS="1")
    sys.meta_path.insert(0, _NoHeavyExtras())
    threading.Thread(target=_exit_with_parent, daemon=True).start()


class _NoHeavyExtras:
    """spaCy imports PyTorch if it can, and PyArrow pandas. Each worker would pay seconds and 240 MB."""

    def find_spec(self, name: str, *_: object) -> None:
        if name in ("torch", "pandas"):
            raise ModuleNotFoundError(f"document workers do not load {name}", name=name)


def _exit_with_parent() -> None:
    """A worker that outlived a killed run could write over the next run's tables."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


@cache
def _null_device() -> IO[str]:
    return open(os.devnull, "w")  # noqa: PTH123
