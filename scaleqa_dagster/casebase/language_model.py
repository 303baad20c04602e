"""Asking any OpenAI-compatible server for JSON. Nothing is asked twice, and the key is never repeated."""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import httpx
import numpy as np
import openai
from pydantic import BaseModel, ValidationError

from scaleqa_dagster.casebase.prompts import DATA_IS_NOT_INSTRUCTION, Unanswered, estimate_tokens
from scaleqa_dagster.casebase.replies import Replies
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Llm

Shape = TypeVar("Shape", bound=BaseModel)
Item = TypeVar("Item")
Result = TypeVar("Result")

FAULTS_IN_A_ROW = 10
TEXTS_PER_EMBEDDING_CALL = 64
NO_QUOTA = "insufficient_quota"


class Reply(BaseModel, frozen=True):
    """One chat completion, as it is cached."""

    content: str | None
    refusal: str | None
    finish_reason: str | None
    token_limit: int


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
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [_never_retry_an_empty_quota]}),
        )
        self.host = self._client.base_url.host
        if self.host == "api.openai.com" and not self._key:
            raise UserError(f"llm.model is set, so set {settings.key_variable} too, or llm.base_url.")
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": settings.reply_tokens}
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
                reply = self._chat(request, messages, schema)
        if reply.refusal or reply.finish_reason == "content_filter":
            raise Unanswered("the model refused")
        if reply.finish_reason == "length":
            raise Unanswered("the reply was cut off at llm.reply_tokens")
        try:
            return shape.model_validate_json(reply.content or "")
        except ValidationError:
            raise Unanswered("the reply was not the JSON asked for") from None

    def stream(self, task: str, data: Mapping[str, object], shape: type[BaseModel]) -> Iterator[str]:
        """Yield the reply so far, each time it grows. It is not kept: it would hold a lawyer's question."""
        messages, schema = _request(task, data, shape)
        most, reply = self._most_tokens(messages, schema), ""
        with self.replies.reserving(most):
            try:
                with self._create(messages, schema, stream=True) as chunks:
                    for choice in (choice for chunk in chunks for choice in chunk.choices):
                        reply += choice.delta.content or ""
                        yield self._hide_key(reply)
            except (openai.APIError, httpx.TransportError, json.JSONDecodeError) as error:
                raise Unanswered(self._describe(error), lasting=False) from None
            finally:
                self.replies.keep("", "", most - self.settings.reply_tokens + estimate_tokens(reply))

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
                each = (answer.usage.total_tokens if answer.usage else most) // len(batch)
                for item in answer.data:
                    self.replies.keep(requests[batch[item.index]], json.dumps(item.embedding), each)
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

    def _chat(self, request: str, messages: Any, schema: Any) -> Reply:
        most = self._most_tokens(messages, schema)
        with self._slots, self.replies.reserving(most):
            if self._stopped:
                raise self._stopped
            completion = self._create(messages, schema)
            choice = completion.choices[0]
            reply = Reply(
                content=choice.message.content and self._hide_key(choice.message.content),
                refusal=choice.message.refusal and self._hide_key(choice.message.refusal),
                finish_reason=choice.finish_reason,
                token_limit=self.settings.reply_tokens,
            )
            self.replies.keep(
                request, reply.model_dump_json(), completion.usage.total_tokens if completion.usage else most
            )
        self._faults = 0
        return reply

    def _most_tokens(self, messages: Any, schema: Any) -> int:
        return (
            estimate_tokens(json.dumps([messages, schema], ensure_ascii=False)) + self.settings.reply_tokens
        )

    def _create(self, messages: Any, schema: Any, stream: bool = False) -> Any:
        options = self._options
        try:
            completion = self._client.chat.completions.create(
                model=self.name,
                messages=messages,
                response_format={"type": "json_schema", "json_schema": schema},
                stream=stream,
                **options,
            )
        except openai.BadRequestError as error:
            if (mended := _without_rejected_option(options, error)) is None:
                raise self._fault(self._describe(error)) from None
            self._options = mended
            return self._create(messages, schema, stream)
        except (openai.InternalServerError, openai.APITimeoutError, json.JSONDecodeError) as error:
            raise self._fault(self._describe(error)) from None
        except openai.APIError as error:
            self._stopped = UserError(f"The language model at {self.host} failed: {self._describe(error)}")
            raise self._stopped from None
        if not stream and not getattr(completion, "choices", None):
            raise self._fault("the server's answer was no chat completion")
        return completion

    def _fault(self, reason: str) -> Exception:
        """One item may be at fault, but a run of faults means that the server is."""
        with self._lock:
            self.complete = False
            self._faults += 1
            if self._faults < FAULTS_IN_A_ROW:
                return Unanswered(reason, lasting=False)
            self._stopped = UserError(f"The language model at {self.host} fails every request: {reason}")
            return self._stopped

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


def _without_rejected_option(options: dict[str, Any], error: openai.BadRequestError) -> dict[str, Any] | None:
    """Reasoning models take no temperature, and have another name for the token limit."""
    if "temperature" in options and "temperature" in error.message:
        return {name: value for name, value in options.items() if name != "temperature"}
    if "max_tokens" in options and "max_completion_tokens" in error.message:
        return {name.replace("max_", "max_completion_"): value for name, value in options.items()}
    return None


def _never_retry_an_empty_quota(response: Any) -> None:
    if response.status_code == 429 and NO_QUOTA.encode() in response.read():
        response.headers["x-should-retry"] = "false"
