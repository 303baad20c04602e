"""A Dask cluster as a `concurrent.futures` executor. Dask is an optional extra, and so is imported late."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

from scaleqa_dagster.engine.code_versions import release_version
from scaleqa_dagster.errors import UserError, first_line

SECONDS_TO_CONNECT = 15


@contextmanager
def cluster_executor(scheduler: str, shared: Path) -> Iterator[Executor]:
    """Connect to a Dask cluster whose workers all see `shared`, where tasks read and write."""
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError:
        raise UserError("workers.scheduler needs Dask. Install SCaLe-QA with its extra `cluster`.") from None
    try:
        client = Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach the Dask scheduler {scheduler}: {first_line(error)}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
        except TimeoutError:
            raise UserError(f"The Dask scheduler {scheduler} has no workers.") from None
        for worker, problem in client.run(_unfitness, shared, release_version(), on_error="return").items():
            if problem and not isinstance(problem, OSError):  # One that has just died is Dask's to replace.
                raise UserError(f"The Dask worker {worker} cannot be used: {problem}.")
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, FutureCancelledError) as error:
            raise UserError(f"The Dask cluster lost its work: {first_line(error)}") from None


def _unfitness(shared: Path, release: str) -> str | None:
    """Say why this worker cannot be used. Its work is recorded under the client's code versions."""
    if not shared.exists():
        return f"it does not see {shared}, which must be on shared storage"
    return "it has another release of SCaLe-QA" if release_version() != release else None
