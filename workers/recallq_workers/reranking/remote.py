"""A reranker behind the `/rerank` endpoint of Cohere, Jina, vLLM or Text Embeddings Inference (TEI)."""

import math
from collections.abc import Sequence
from functools import partial

import httpx
import msgspec

from recallq_shared.problems import ProblemError
from recallq_shared.rerankers import RemoteReranker
from recallq_workers.model_services import ReplyTooLargeError, authorization, post

MAX_REPLY_BYTES = 2**22
"""Jina and vLLM send the passages back."""
_NEAREST_TO_CERTAIN = 1e-5


class _Scored(msgspec.Struct):
    index: int
    score: float


class _Result(msgspec.Struct):
    index: int
    score: float = msgspec.field(name="relevance_score")


class _Results(msgspec.Struct):
    results: list[_Result]


def ask_service(reranker: RemoteReranker, query: str, passages: Sequence[str], seconds: float) -> list[float]:
    if reranker.api == "tei":
        body: dict[str, object] = {"query": query, "texts": passages, "truncate": True}
    else:
        body = {"query": query, "documents": passages} | ({"model": reranker.model} if reranker.model else {})
    try:
        reply = post(
            reranker.url,
            "/rerank",
            body,
            headers=_headers(reranker),
            seconds=seconds,
            max_bytes=MAX_REPLY_BYTES,
            check=partial(_check, reranker),
        )
    except ReplyTooLargeError:
        raise _bad_reply(reranker) from None
    except httpx.TimeoutException:
        raise TimeoutError from None
    except httpx.HTTPError as error:
        raise _problem(reranker, 503, "unavailable", f"could not be reached ({type(error).__name__})") from None
    return _log_odds(_scores(reranker, reply, len(passages)))


def _check(reranker: RemoteReranker, response: httpx.Response) -> None:
    if response.status_code in (408, 429) or response.status_code >= 500:
        raise _problem(reranker, 503, "unavailable", f"answered {response.status_code}. Try again shortly")
    if not response.is_success:
        advice = "Its operator should check `url`, `api`, `model` and the key"
        raise _problem(reranker, 424, "refused", f"answered {response.status_code}. {advice}")


def _headers(reranker: RemoteReranker) -> dict[str, str]:
    if (headers := authorization(reranker.key_env)) is None:
        raise _problem(reranker, 424, "refused", "has no usable key. Its operator should set the one in `key_env`")
    return headers


def _scores(reranker: RemoteReranker, reply: bytearray, count: int) -> list[float]:
    """In the order of the passages. Services list them best first."""
    try:
        listed = msgspec.json.decode(reply, type=list[_Scored] | _Results)
    except msgspec.DecodeError:
        raise _bad_reply(reranker) from None
    by_index = {each.index: each.score for each in (listed.results if isinstance(listed, _Results) else listed)}
    if by_index.keys() != set(range(count)):
        raise _bad_reply(reranker)
    return [by_index[index] for index in range(count)]


def _log_odds(scores: list[float]) -> list[float]:
    """Services give chances, unless they are set to give a model's raw output, which is log-odds already."""
    if not all(0 <= score <= 1 for score in scores):
        return scores
    chances = [min(max(score, _NEAREST_TO_CERTAIN), 1 - _NEAREST_TO_CERTAIN) for score in scores]
    return [math.log(chance / (1 - chance)) for chance in chances]


def _bad_reply(reranker: RemoteReranker) -> ProblemError:
    return _problem(
        reranker, 424, "bad_reply", "did not give a score for each passage. Its operator should check `api`"
    )


def _problem(reranker: RemoteReranker, status: int, code: str, what: str) -> ProblemError:
    return ProblemError(status, f"reranker_{code}", f"The reranking service of `{reranker.name}` {what}.")
