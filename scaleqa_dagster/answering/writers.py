"""Calling the language model for an answer, so that a slow one holds up few people and none for long."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel

from scaleqa_dagster.casebase.prompts import ANSWER, AnswerReply, Unanswered
from scaleqa_dagster.settings import Llm

if TYPE_CHECKING:
    from scaleqa_dagster.casebase.language_model import LanguageModel

MOST_AT_ONCE = 16  # Each holds one of the site's threads for slow work, and quoted answers need some.


class Writer(NamedTuple):
    """The language model that a person waits for: its settings, how to open it, and its task."""

    settings: Llm
    open: Callable[[], AbstractContextManager["LanguageModel"]]
    task: str = ANSWER
    shape: type[BaseModel] = AnswerReply

    def reply(self, data: Mapping[str, object], prepare: Callable[[], object]) -> Iterator[str]:
        """Yield the reply as it grows, or raise Unanswered: at once if the model is busy, or at the deadline.

        `prepare` is slow work that needs a turn too, and does not count against the deadline. The call has a
        thread of its own, so it ends and frees its turn even if its reader has gone.
        """
        turns = _turns(self.settings.base_url, min(self.settings.concurrency, MOST_AT_ONCE))
        if not turns.acquire(blocking=False):
            raise Unanswered("it is busy with other questions")
        replies: SimpleQueue[str | Exception | None] = SimpleQueue()

        def call() -> None:
            ending = None
            try:
                with self.open() as model:
                    for reply in model.stream(self.task, data, self.shape):
                        replies.put(reply)
            except Exception as error:
                ending = error
            turns.release()
            replies.put(ending)

        try:
            prepare()
            threading.Thread(target=call, daemon=True).start()
        except BaseException:
            turns.release()
            raise
        yield from _until(replies, self.settings.answer_seconds)


def _until(replies: SimpleQueue[str | Exception | None], seconds: float) -> Iterator[str]:
    deadline = time.monotonic() + seconds
    try:
        while reply := replies.get(timeout=max(deadline - time.monotonic(), 0)):
            if isinstance(reply, Exception):
                raise reply
            yield reply
    except Empty:
        raise Unanswered(f"it took longer than llm.answer_seconds ({seconds:g})") from None


@cache
def _turns(_server: str, count: int) -> threading.Semaphore:
    return threading.Semaphore(count)
