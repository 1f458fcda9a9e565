"""A reranker behind the `/rerank` endpoint of Cohere, Jina, Voyage, vLLM or Text Embeddings Inference (TEI)."""

import math
import time
from collections.abc import Sequence

import msgspec

from recallq_shared.problems import ProblemError
from recallq_shared.rerankers import RemoteReranker
from recallq_workers.model_services import ServiceError, post

MAX_REPLY_BYTES = 2**22
"""Jina and vLLM send the passages back."""
_NEAREST_TO_CERTAIN = 1e-5
_giving_log_odds: set[RemoteReranker] = set()
"""The services that have given a score which can be neither a probability nor a cosine."""


class _Scored(msgspec.Struct):
    index: int
    score: float


class _Result(msgspec.Struct):
    index: int
    score: float = msgspec.field(name="relevance_score")


class _Results(msgspec.Struct):
    results: list[_Result] = []
    data: list[_Result] = []
    """Voyage's name for them."""


def ask_service(reranker: RemoteReranker, query: str, passages: Sequence[str], seconds: float) -> list[float]:
    try:
        return _log_odds(reranker, _scores(_post(reranker, query, passages, seconds), len(passages)))
    except ServiceError as error:
        if error.kind == "timeout":
            raise TimeoutError from None
        code = "refused" if error.kind in ("invalid", "too_long") else error.kind
        detail = f"The reranking service of `{reranker.name}` {error.what}."
        raise ProblemError(503 if code == "unavailable" else 424, f"reranker_{code}", detail) from None


def _post(reranker: RemoteReranker, query: str, passages: Sequence[str], seconds: float) -> bytearray:
    deadline = time.monotonic() + seconds
    if reranker.api == "tei":
        body: dict[str, object] = {"query": query, "texts": passages, "truncate": True}
    else:
        body = {"query": query, "documents": passages} | ({"model": reranker.model} if reranker.model else {})
    try:
        return post(reranker, "/rerank", body, seconds=seconds, max_bytes=MAX_REPLY_BYTES)
    except ServiceError as error:
        if error.kind != "too_long" or reranker.api == "tei":
            raise
    # Only vLLM must be asked to truncate. The others do it unasked, and may refuse its parameter.
    body["truncate_prompt_tokens"] = -1
    return post(reranker, "/rerank", body, seconds=max(deadline - time.monotonic(), 0.001), max_bytes=MAX_REPLY_BYTES)


def _scores(reply: bytearray, count: int) -> list[float]:
    """In the order of the passages. Services list them best first."""
    bad_reply = ServiceError("bad_reply", "did not give a score for each passage. Its operator should check `api`")
    try:
        listed = msgspec.json.decode(reply, type=list[_Scored] | _Results)
    except msgspec.DecodeError:
        raise bad_reply from None
    scored = listed.results + listed.data if isinstance(listed, _Results) else listed
    by_index = {each.index: each.score for each in scored}
    if by_index.keys() != set(range(count)):
        raise bad_reply
    return [by_index[index] for index in range(count)]


def _log_odds(reranker: RemoteReranker, scores: list[float]) -> list[float]:
    """Most services give probabilities, and some log-odds. Jina's cosines are read as probabilities, none below 0."""
    if any(round(abs(score), 2) > 1 for score in scores):
        _giving_log_odds.add(reranker)
    if reranker in _giving_log_odds:
        return scores
    chances = [min(max(score, _NEAREST_TO_CERTAIN), 1 - _NEAREST_TO_CERTAIN) for score in scores]
    return [math.log(chance / (1 - chance)) for chance in chances]
