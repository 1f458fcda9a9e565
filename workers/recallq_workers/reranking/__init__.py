"""Scoring passages against a query with a reranker. A score is the log-odds that the passage answers it."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from recallq_shared.problems import ProblemError
from recallq_shared.rerankers import LocalReranker, Reranker

if TYPE_CHECKING:
    from recallq_workers.reranking.local import CrossEncoder

log = logging.getLogger(__name__)
_loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def score(reranker: Reranker, query: str, passages: Sequence[str], seconds: float) -> list[float]:
    """One attempt. Raises TimeoutError if it takes more than `seconds`."""
    if isinstance(reranker, LocalReranker):
        with _loading[reranker.name]:
            model = _loaded(reranker)
        return model.score(query, passages, seconds)
    from recallq_workers.reranking.remote import ask_service

    return ask_service(reranker, query, passages, seconds)


@cache
def _loaded(reranker: LocalReranker) -> "CrossEncoder":
    from recallq_workers.reranking.local import CrossEncoder

    try:
        return CrossEncoder(reranker.onnx, reranker.file, reranker.max_tokens)
    except Exception as error:  # the Hub, the tokenizer and ONNX Runtime share no base class
        log.exception("a reranker could not be loaded", extra={"model": reranker.name})
        detail = f"The reranker `{reranker.name}` could not be loaded. Its operator should check `onnx` and `file`."
        raise ProblemError(503, "reranker_unavailable", detail) from error
