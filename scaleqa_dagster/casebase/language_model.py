"""Asking any OpenAI-compatible server for JSON. Nothing is asked twice, and the key is never repeated."""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import openai
from pydantic import BaseModel, ValidationError

from scaleqa_dagster.casebase.deadlines import enforce_deadline, set_deadline
from scaleqa_dagster.casebase.prompts import DATA_IS_NOT_INSTRUCTION, Unanswered, estimate_tokens
from scaleqa_dagster.casebase.replies import Replies
from scaleqa_dagster.casebase.truncation import was_truncated
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Llm

Shape = TypeVar("Shape", bound=BaseModel)
Item = TypeVar("Item")
Result = TypeVar("Result")

FAULTS_IN_A_ROW = 10
TEXTS_PER_EMBEDDING_CALL = 64
NO_QUOTA = "insufficient_quota"
FILTERED = "content_filter"
FILTER_CODES = (FILTERED, "content_policy_violation", "invalid_prompt")
ITEM_STATUSES = (400, 408, 413, 422)  # These and a 5xx can be one request's fault.


class Reply(BaseModel, frozen=True):
    """One chat completion, as it is cached."""

    content: str | None
    refusal: str | None
    finish_reason: str | None
    token_limit: int

    def require_whole(self) -> None:
        """Raise Unanswered if the model refused or was cut off."""
        if self.refusal or self.finish_reason == FILTERED:
            raise Unanswered("the model refused")
        if self.finish_reason == "length":
            raise Unanswered("the reply was cut off at llm.reply_tokens")


class _Fault(Exception):
    """One request failed, which may be its own fault or the server's."""


class _Truncated(_Fault):
    """The server's count of tokens suggests that it cut the prompt."""


class LanguageModel:
    """A client of the configured model, with a cache and a budget. Threads may share it."""

    def __init__(self, settings: Llm, replies: Replies) -> None:
        self.name, self.settings, self.replies = settings.model, settings, replies
        self.complete = True  # False once an item has failed in a way that another run may mend.
        self._key = os.environ.get(settings.key_variable, "").strip()
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=settings.base_url or None,
            max_retries=settings.retries,
            timeout=settings.timeout_seconds,
            http_client=openai.DefaultHttpxClient(
                event_hooks={
                    "request": [set_deadline],
                    "response": [enforce_deadline, _never_retry_an_empty_quota],
                }
            ),
        )
        self.host = self._client.base_url.host
        if self.host == "api.openai.com" and not self._key:
            raise UserError(f"llm.model is set, so set {settings.key_variable} too, or llm.base_url.")
        self._options: dict[str, Any] = {
            "temperature": 0,
            "max_tokens": settings.reply_tokens,
            "stream_options": {"include_usage": True},
        }
        self._slots = threading.Semaphore(settings.concurrency)
        self._requests: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()
        self._faults = 0
        self._stopped: BaseException | None = None

    def ask(self, task: str, data: Mapping[str, object], shape: type[Shape]) -> Shape:
        """Give the model's reply in the shape asked for, from the cache if it can, or raise Unanswered."""
        messages, schema = _request(task, data, shape)
        request = fingerprint(self.name, messages, schema)
        with self._lock:
            same_request = self._requests[request]
        with same_request:
            known = self.replies.find(request)
            reply = Reply.model_validate_json(known) if known else None
            if not reply or (
                reply.finish_reason == "length" and reply.token_limit < self.settings.reply_tokens
            ):
                try:
                    reply = self._chat(request, messages, schema)
                except _Truncated:
                    # A prompt can have a context's length by chance. A longer one then has another count.
                    longer, _ = _request(task, {**data, "padding": "0 0 0 0"}, shape)
                    reply = self._chat(request, longer, schema, is_repeat=True)
        reply.require_whole()
        try:
            return shape.model_validate_json(reply.content or "")
        except ValidationError:
            raise Unanswered("the reply was not the JSON asked for") from None

    def stream(self, task: str, data: Mapping[str, object], shape: type[BaseModel]) -> Iterator[str]:
        """Yield the reply so far, each time it grows. It is not kept: it would hold a lawyer's question.

        A person is waiting, so the call is not retried. It costs the most that it could, unless the server
        counts its tokens or turns it down.
        """
        messages, schema = _request(task, data, shape)
        entry = self.replies.prepay(self._most_tokens(messages, schema))
        seconds, setting = min(
            (self.settings.answer_seconds, "llm.answer_seconds"),
            (self.settings.timeout_seconds, "llm.timeout_seconds"),
        )
        client = self._client.with_options(max_retries=0, timeout=seconds)
        text, refusal, finish_reason, usage, chunks = "", "", "", None, None
        try:
            with self._create(client, messages, schema, stream=True) as chunks:
                for chunk in chunks:
                    usage = getattr(chunk, "usage", None) or usage
                    for choice in getattr(chunk, "choices", None) or []:
                        delta = getattr(choice, "delta", None)
                        refusal += _text(delta, "refusal")
                        finish_reason = _text(choice, "finish_reason") or finish_reason
                        if piece := _text(delta, "content"):
                            yield self._hide_key(text := text + piece)
        except openai.APITimeoutError:
            raise Unanswered(f"it took longer than {setting} ({seconds:g})", lasting=False) from None
        except (openai.APIError, ValueError) as error:
            if chunks is None:
                self.replies.settle(entry, 0)
            raise Unanswered(self._describe(error), lasting=False) from None
        if tokens := _tokens(usage, "total_tokens"):
            self.replies.settle(entry, tokens)
        if cut := _truncation(messages, usage):
            raise Unanswered(cut, lasting=False)
        self._reply(text, refusal, finish_reason).require_whole()

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Give each text's unit vector by the server's embedding model, from the cache if it can."""
        model = self.settings.embedding_model
        requests = {text: fingerprint("embedding", model, text) for text in texts}
        missing = [text for text, request in requests.items() if not self.replies.find(request)]
        for start in range(0, len(missing), TEXTS_PER_EMBEDDING_CALL):
            batch = missing[start : start + TEXTS_PER_EMBEDDING_CALL]
            most = sum(map(estimate_tokens, batch))
            with self.replies.reserving(most):
                try:
                    answer = self._client.embeddings.create(model=model, input=batch, encoding_format="float")
                except openai.APIError as error:
                    raise UserError(f"The embedding model failed: {self._describe(error)}") from None
                each = (_tokens(answer.usage, "total_tokens") or most) // len(batch)
                if len(answer.data or []) != len(batch):
                    raise UserError("The embedding model did not give one vector for each text.")
                # Gemini leaves out an index of 0.
                for text, item in zip(
                    batch, sorted(answer.data, key=lambda item: item.index or 0), strict=True
                ):
                    self.replies.keep(requests[text], json.dumps(item.embedding), each)
        vectors = np.array([json.loads(self.replies.find(requests[text]) or "[]") for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def each(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Work on the items concurrently. After an error no call starts, and those in flight are kept."""
        with ThreadPoolExecutor(self.settings.concurrency) as threads:
            try:
                yield from threads.map(function, items)
            except BaseException as error:
                self._stopped = self._stopped or error
                raise

    def _chat(self, request: str, messages: Any, schema: Any, is_repeat: bool = False) -> Reply:
        most = self._most_tokens(messages, schema)
        with self._slots, self.replies.reserving(most):
            if self._stopped:
                raise self._stopped
            try:
                reply, tokens = self._complete(messages, schema)
            except _Fault as fault:
                if isinstance(fault, _Truncated) and not is_repeat:
                    raise
                raise self._blame(str(fault), messages, schema) from None
            self.replies.keep(request, reply.model_dump_json(), tokens)
        self._faults = 0
        return reply

    def _complete(self, messages: Any, schema: Any) -> tuple[Reply, int]:
        """Make one call, and give its reply with the tokens that it cost."""
        try:
            completion = self._create(self._client, messages, schema)
        except openai.APITimeoutError:
            raise _Fault("it took longer than llm.timeout_seconds") from None
        except (openai.APIError, ValueError) as error:
            status = getattr(error, "status_code", 0)
            if status == 400 and getattr(error, "code", None) in FILTER_CODES:
                return self._reply("", "", FILTERED), 0
            if status in ITEM_STATUSES or status >= 500 or isinstance(error, ValueError):
                raise _Fault(self._describe(error)) from None
            self._stopped = UserError(f"The language model at {self.host} failed: {self._describe(error)}")
            raise self._stopped from None
        if not getattr(completion, "choices", None):
            raise _Fault("the server's answer was no chat completion")
        tokens = _tokens(completion.usage, "total_tokens") or self._most_tokens(messages, schema)
        if cut := _truncation(messages, completion.usage):
            self.replies.keep("", "", tokens)
            raise _Truncated(cut)
        choice = completion.choices[0]
        message = getattr(choice, "message", None)
        parts = _text(message, "content"), _text(message, "refusal"), _text(choice, "finish_reason")
        return self._reply(*parts), tokens

    def _reply(self, content: str, refusal: str, finish_reason: str) -> Reply:
        return Reply(
            content=self._hide_key(content),
            refusal=self._hide_key(refusal),
            finish_reason=finish_reason,
            token_limit=self.settings.reply_tokens,
        )

    def _most_tokens(self, messages: Any, schema: Any) -> int:
        return (
            estimate_tokens(json.dumps([messages, schema], ensure_ascii=False)) + self.settings.reply_tokens
        )

    def _create(self, client: openai.OpenAI, messages: Any, schema: Any, stream: bool = False) -> Any:
        options = {name: value for name, value in self._options.items() if stream or name != "stream_options"}
        try:
            return client.chat.completions.create(
                model=self.name,
                messages=messages,
                response_format={"type": "json_schema", "json_schema": schema},
                stream=stream,
                **options,
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if (mended := _without_rejected_option(options, error)) is None:
                raise
            self._options = mended
            return self._create(client, messages, schema, stream)

    def _blame(self, reason: str, messages: Any, schema: Any) -> Exception:
        """Fail the item, or stop the run if the server is at fault.

        A run of faults does not prove that, since a later run asks only for the items that failed before.
        So the same task is sent with no data.
        """
        with self._lock:
            self.complete = False
            self._faults += 1
            is_suspect = self._faults >= FAULTS_IN_A_ROW
        if is_suspect:
            try:
                _, tokens = self._complete([messages[0], {"role": "user", "content": "{}"}], schema)
            except _Fault:
                self._stopped = UserError(f"The language model at {self.host} fails every request: {reason}")
                return self._stopped
            self.replies.keep("", "", tokens)
            self._faults = 0
        return Unanswered(reason, lasting=False)

    def _describe(self, error: Exception) -> str:
        return self._hide_key(" ".join(str(error).split()))[:300]

    def _hide_key(self, text: str) -> str:
        # Local servers are often given a stand-in such as "x", which must not be cut out of replies.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _request(task: str, data: Mapping[str, object], shape: type[BaseModel]) -> tuple[Any, Any]:
    """The data goes as JSON in a message of its own, where a judgment's words cannot pass for ours."""
    messages = [
        {"role": "system", "content": f"{task}\n{DATA_IS_NOT_INSTRUCTION}"},
        {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
    ]
    return messages, {"name": shape.__name__, "strict": True, "schema": shape.model_json_schema()}


def _without_rejected_option(options: dict[str, Any], error: openai.APIStatusError) -> dict[str, Any] | None:
    """Reasoning models take no temperature, and have another name for the token limit."""
    for rejected in ("temperature", "stream_options"):
        if rejected in options and rejected in error.message:
            return {name: value for name, value in options.items() if name != rejected}
    if "max_tokens" in options and "max_completion_tokens" in error.message:
        return {name.replace("max_", "max_completion_"): value for name, value in options.items()}
    return None


def _tokens(usage: object, kind: str) -> int:
    """Read one count of a reply's usage, or 0 where the server gave none."""
    count = getattr(usage, kind, None)
    return count if isinstance(count, int) and count > 0 else 0


def _text(part: object, field: str) -> str:
    """Read a field of a reply. Servers leave out any part, and the client does not validate them."""
    value = getattr(part, field, None)
    return value if isinstance(value, str) else ""


def _truncation(messages: Any, usage: object) -> str | None:
    """Describe how the server cut the prompt, if its count of tokens shows that it did."""
    read = _tokens(usage, "prompt_tokens")
    if not was_truncated(messages[-1]["content"], read):
        return None
    return (
        f"the server read only {read:,} tokens of the prompt: raise its context (in Ollama, "
        "OLLAMA_CONTEXT_LENGTH) to llm.context_tokens, or lower that setting"
    )


def _never_retry_an_empty_quota(response: Any) -> None:
    if response.status_code == 429 and NO_QUOTA.encode() in response.read():
        response.headers["x-should-retry"] = "false"
