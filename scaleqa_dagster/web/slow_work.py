"""Threads of their own for answers and draft checks, so that they never use up those of searches."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import partial, wraps
from typing import ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread

MOST_AT_ONCE = 32  # More than a language model may write at once, so that quoted answers still get a turn.

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_threads = CapacityLimiter(MOST_AT_ONCE)


def slow(route: Callable[Parameters, Result]) -> Callable[Parameters, Awaitable[Result]]:
    """Make a route run on those threads. A request that waits for one holds no other."""

    @wraps(route)
    async def in_turn(*arguments: Parameters.args, **named: Parameters.kwargs) -> Result:
        return await to_thread.run_sync(partial(route, *arguments, **named), limiter=_threads)

    return in_turn


async def slowly(pieces: Iterator[str | bytes]) -> AsyncIterator[str | bytes]:
    """Make each piece of a streamed response on those threads."""
    while (piece := await to_thread.run_sync(lambda: next(pieces, None), limiter=_threads)) is not None:
        yield piece
