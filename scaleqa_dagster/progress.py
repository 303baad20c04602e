"""Progress as log lines, which reach the terminal and the Dagster UI alike."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 10

log = logging.getLogger(__name__)


def reporting(
    items: Iterable[Item], total: int, what: str, detail: Callable[[], str] | None = None
) -> Iterator[Item]:
    """Yield the items, and every ten seconds log how many are done, with any detail."""
    last_line = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if done < total and time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            log.info("  %s: %d of %d%s", what, done, total, f", {detail()}" if detail else "")
            last_line = time.monotonic()
