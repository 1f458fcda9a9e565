"""A model behind an endpoint like OpenAI's `/embeddings`: OpenAI itself, Voyage, Ollama, vLLM or TEI."""

import math
import time
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from recallq_shared.models import Remote, wrong_dimension
from recallq_shared.problems import ProblemError
from recallq_workers.embedding.failures import InternalServerError, ModelOutageError
from recallq_workers.model_services import ServiceError, post
from recallq_workers.ranking.corpus import Vector

_SPECIAL_TOKENS = 8
_REPLY_BYTES_A_NUMBER = 48
_SHORTEST_PART_CHARS = 64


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
        vectors = np.concatenate([self._ask(prefix, batch, deadline) for batch in batches])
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

    def _ask(self, prefix: str, texts: list[str], deadline: float) -> Vector:
        """What the service finds too long is halved, since the model's window may be less than `max_tokens`."""
        try:
            return self._vectors(self._post(texts, deadline), len(texts))
        except ServiceError as error:
            text = texts[0].removeprefix(prefix)
            if error.kind != "too_long" or (len(texts) == 1 and len(text) < 2 * _SHORTEST_PART_CHARS):
                raise self._problem(error) from None
        if half := len(texts) // 2:
            return np.concatenate([self._ask(prefix, some, deadline) for some in (texts[:half], texts[half:])])
        cut = text.rfind(" ", len(text) // 3, len(text) // 2) + 1 or len(text) // 2
        parts = [prefix + text[:cut], prefix + text[cut:]]
        return _pooled(parts, self._ask(prefix, parts, deadline))[np.newaxis]

    def _post(self, texts: list[str], deadline: float) -> bytearray:
        body: dict[str, object] = {"model": self._model.model, "input": texts}
        if name := self._model.send_dimension:
            body["dimensions" if name is True else name] = self._dimension
        seconds = min(max(deadline - time.monotonic(), 0.001), self._model.timeout_seconds)
        # Room for the largest model, so that a wrong dimension is reported as that.
        max_bytes = len(texts) * 16_000 * _REPLY_BYTES_A_NUMBER
        return post(self._model, "/embeddings", body, seconds=seconds, max_bytes=max_bytes)

    def _vectors(self, reply: bytearray, count: int) -> Vector:
        try:
            data = msgspec.json.decode(reply, type=_Reply).data
        except msgspec.DecodeError:
            raise _bad_reply() from None
        by_index = {place if entry.index is None else entry.index: entry.embedding for place, entry in enumerate(data)}
        if len(data) != count or by_index.keys() != set(range(count)):
            raise _bad_reply()
        for numbers in by_index.values():
            if len(numbers) != self._dimension:
                raise wrong_dimension(self._model.name, len(numbers), self._dimension)
        vectors = np.array([by_index[index] for index in range(count)])
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise _bad_reply()
        return np.asarray(vectors / lengths, np.float32)

    def _problem(self, error: ServiceError) -> ProblemError:
        detail = f"The embedding service of `{self._model.name}` {error.what}."
        if status := {"unavailable": 503, "timeout": 504, "quota": 424}.get(error.kind):
            outage = InternalServerError if error.status == 500 else ModelOutageError
            return outage(self._model.name, status, f"embedding_{error.kind}", detail, error.retry_after)
        return ProblemError(424, "embedding_bad_reply" if error.kind == "bad_reply" else "embedding_refused", detail)


def _bad_reply() -> ServiceError:
    return ServiceError("bad_reply", "did not answer with a vector for each text. Its operator should check `url`")


def _pooled(parts: list[str], vectors: Vector) -> Vector:
    total = np.array([len(part) or 1 for part in parts], np.float32) @ vectors
    return np.asarray(total / max(float(np.linalg.norm(total)), 1e-12), np.float32)
