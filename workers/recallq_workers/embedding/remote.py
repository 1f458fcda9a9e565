"""A model behind an endpoint like OpenAI's `/embeddings`: OpenAI itself, Ollama, vLLM or TEI.

No error quotes the endpoint or its reply, which may repeat the key or the text.
"""

import math
import time
from collections.abc import Iterator, Sequence

import httpx
import msgspec
import numpy as np

from recallq_shared.models import Remote, wrong_dimension
from recallq_shared.problems import ProblemError
from recallq_workers.embedding.failures import InternalServerError, ModelOutageError
from recallq_workers.model_services import ReplyTooLargeError, authorization, post, retry_after
from recallq_workers.ranking.corpus import Vector

QUOTA_PAUSE_SECONDS = 60
_ERROR_BYTES = 16_384
_SPECIAL_TOKENS = 8
_REPLY_BYTES_A_NUMBER = 48
_ADVICE = {401: "the key", 403: "the key", 404: "`url` and `model`", 413: "`max_batch` and `max_tokens`"}


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int | None = None


class _Reply(msgspec.Struct):
    data: list[_Embedding]


class RemoteModel:
    def __init__(self, model: Remote, dimension: int) -> None:
        self._model, self._dimension = model, dimension

    def embed_queries(self, texts: Sequence[str], seconds: float) -> Vector:
        """Never tried again: it may have been paid for, and somebody is waiting."""
        return self._embed(self._model.query_prefix, texts, time.monotonic() + seconds)

    def embed(self, texts: Sequence[str]) -> Vector:
        """One unit vector for each text."""
        return self._embed(self._model.passage_prefix, texts, math.inf)

    def _embed(self, prefix: str, texts: Sequence[str], deadline: float) -> Vector:
        split = [self._parts(prefix, text) for text in texts]
        batches = self._batches([part for parts in split for part in parts])
        vectors = np.concatenate([self._ask(batch, deadline) for batch in batches])
        rows = np.split(vectors, np.cumsum([len(parts) for parts in split])[:-1])
        return np.stack([_pooled(parts, own) for parts, own in zip(split, rows, strict=True)])

    def calls_for(self, texts: Sequence[str]) -> Iterator[slice]:
        """A text that is too long for one call has a run to itself."""
        return self._runs([self._parts(self._model.passage_prefix, text) for text in texts])

    def _parts(self, prefix: str, text: str) -> list[str]:
        """The service's tokenizer is unknown, but none makes more tokens than there are bytes."""
        limit = min(self._model.max_tokens, self._model.max_batch_tokens)
        room, rest, parts = max(limit - _SPECIAL_TOKENS - len(prefix.encode()), 16), text.encode(), []
        while len(rest) > room:
            part = rest[:room].decode(errors="ignore")
            if (space := part.rfind(" ")) > len(part) // 2:
                part = part[: space + 1]
            parts.append(prefix + part)
            rest = rest[len(part.encode()) :]
        return [*parts, prefix + rest.decode()]

    def _batches(self, parts: list[str]) -> Iterator[list[str]]:
        return (parts[run] for run in self._runs([[part] for part in parts]))

    def _runs(self, groups: list[list[str]]) -> Iterator[slice]:
        """Runs of whole groups of parts, each run within the limits of a call."""
        start = inputs = tokens = 0
        for place, parts in enumerate(groups):
            size = sum(len(part.encode()) + _SPECIAL_TOKENS for part in parts)
            if inputs and (inputs + len(parts) > self._model.max_batch or tokens + size > self._model.max_batch_tokens):
                yield slice(start, place)
                start, inputs, tokens = place, 0, 0
            inputs, tokens = inputs + len(parts), tokens + size
        yield slice(start, len(groups))

    def _ask(self, texts: list[str], deadline: float) -> Vector:
        try:
            reply = self._post(texts, min(deadline, time.monotonic() + self._model.timeout_seconds))
        except (httpx.TimeoutException, TimeoutError):
            raise self._outage(504, "embedding_timeout", "did not answer in time. Try again shortly") from None
        except ReplyTooLargeError:
            raise self._bad_reply() from None
        except httpx.HTTPError as error:
            detail = f"could not be reached ({type(error).__name__}). Try again shortly"
            raise self._outage(503, "embedding_unavailable", detail) from None
        return self._vectors(reply, len(texts))

    def _post(self, texts: list[str], deadline: float) -> bytearray:
        body: dict[str, object] = {"model": self._model.model, "input": texts, "encoding_format": "float"}
        if self._model.send_dimension:
            body["dimensions"] = self._dimension
        return post(
            self._model.url,
            "/embeddings",
            body,
            headers=self._headers(),
            seconds=max(deadline - time.monotonic(), 0.001),
            # Room for the largest model, so that a wrong dimension is reported as that.
            max_bytes=len(texts) * 16_000 * _REPLY_BYTES_A_NUMBER,
            check=self._check,
        )

    def _headers(self) -> dict[str, str]:
        if (headers := authorization(self._model.key_env)) is None:
            raise self._problem(
                424, "embedding_refused", "has no usable key. Its operator should set the one in `key_env`"
            )
        return headers

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        if status == 402 or (status == 429 and b"insufficient_quota" in _start_of(response)):
            what = "says that the account's quota or credit is used up. Its operator should check the plan and billing"
            raise self._outage(424, "embedding_quota", what, QUOTA_PAUSE_SECONDS)
        if status in (408, 409, 429) or status >= 500:
            pause = retry_after(response.headers.get("retry-after", ""))
            kind = InternalServerError if status == 500 else ModelOutageError
            raise self._outage(503, "embedding_unavailable", f"answered {status}. Try again shortly", pause, kind)
        if not response.is_success:
            advice = _ADVICE.get(status, "`url`, `model`, `send_dimension` and the limits")
            raise self._problem(424, "embedding_refused", f"answered {status}. Its operator should check {advice}")

    def _vectors(self, reply: bytearray, count: int) -> Vector:
        try:
            data = msgspec.json.decode(reply, type=_Reply).data
        except msgspec.DecodeError:
            raise self._bad_reply() from None
        by_index = {place if entry.index is None else entry.index: entry.embedding for place, entry in enumerate(data)}
        if len(data) != count or by_index.keys() != set(range(count)):
            raise self._bad_reply()
        for numbers in by_index.values():
            if len(numbers) != self._dimension:
                raise wrong_dimension(self._model.name, len(numbers), self._dimension)
        vectors = np.array([by_index[index] for index in range(count)])
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise self._bad_reply()
        return np.asarray(vectors / lengths, np.float32)

    def _bad_reply(self) -> ProblemError:
        return self._problem(
            424, "embedding_bad_reply", "did not answer with a vector for each text. Its operator should check `url`"
        )

    def _problem(self, status: int, code: str, what: str) -> ProblemError:
        return ProblemError(status, code, f"The embedding service of `{self._model.name}` {what}.")

    def _outage(
        self,
        status: int,
        code: str,
        what: str,
        retry_after: int | None = None,
        kind: type[ModelOutageError] = ModelOutageError,
    ) -> ModelOutageError:
        return kind(self._model.name, status, code, self._problem(status, code, what).detail, retry_after)


def _start_of(response: httpx.Response) -> bytes:
    return next(response.iter_bytes(_ERROR_BYTES), b"")


def _pooled(parts: list[str], vectors: Vector) -> Vector:
    total = np.array([len(part) or 1 for part in parts], np.float32) @ vectors
    return np.asarray(total / max(float(np.linalg.norm(total)), 1e-12), np.float32)
