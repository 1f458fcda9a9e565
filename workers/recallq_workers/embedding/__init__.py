"""Turning text into vectors with a space's model."""

import logging
import math
import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from recallq_shared.jobs.queues import INGEST_NICENESS
from recallq_shared.models import (
    BUILT_IN,
    DEFAULT_MODEL,
    Local,
    Remote,
    is_usable,
    listed_models,
    unlisted,
    wrong_dimension,
)
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import Space
from recallq_shared.storage.floors import known_floor, store_floor
from recallq_workers.embedding.failures import ModelOutageError

if TYPE_CHECKING:
    from recallq_workers.embedding.local import LocalModel
    from recallq_workers.embedding.remote import RemoteModel
    from recallq_workers.ranking.corpus import Vector

log = logging.getLogger(__name__)
_loaded: dict[Local, "LocalModel"] = {}
_loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


def warm(name: str = DEFAULT_MODEL) -> None:
    """Fetch and load a model, which would otherwise wait until a brain needs it."""
    if isinstance(model := listed_models()[name], Local):
        _load(model)


def embed_queries(space: Space, texts: Sequence[str], seconds: float) -> "list[Vector]":
    """One attempt for them all, of at most `seconds` if it is a call to a service."""
    model = _model(space)
    if isinstance(model, Local):
        return list(map(_local(model, space).embed_query, texts))
    return list(_remote(model, space).embed_queries(texts, seconds))


def embed_passages(space: Space, texts: Sequence[str]) -> "Vector":
    model = _model(space)
    return (_local(model, space) if isinstance(model, Local) else _remote(model, space)).embed(texts)


def calibrate(space: Space) -> None:
    """Measure the model's similarity floor, unless the operator gave one or a worker has measured it."""
    model = _model(space)
    if known_floor(model) is None:
        from recallq_workers.embedding.calibration import measure_floor

        queries = partial(embed_queries, space, seconds=math.inf)
        store_floor(model, measure_floor(queries, partial(embed_passages, space)))


def with_threads_to_spare(space: Space) -> "LocalModel | None":
    """The space's model, if it is local, is ready at once, and may use several cores."""
    with suppress(ProblemError):
        model = _model(space)
        if isinstance(model, Local) and model in _loaded and threads() > 1 and known_floor(model) is not None:
            return _local(model, space)
    return None


def threads() -> int:
    """A query is too short to gain from a second thread. Ingestion, at its lower priority, may use every core."""
    return (os.cpu_count() or 1) if os.nice(0) >= INGEST_NICENESS else 1


def calls_for(space: Space, texts: Sequence[str]) -> list[slice]:
    """The texts in runs that each take one call."""
    if not texts:
        return []
    model = _model(space)
    return [slice(len(texts))] if isinstance(model, Local) else list(_remote(model, space).calls_for(texts))


def _model(space: Space) -> Local | Remote:
    model = listed_models().get(space.model)
    if not is_usable(model, space.needs_entry):
        raise unlisted(space.model)
    if space.always_mean and isinstance(model, Local) and model.name != DEFAULT_MODEL:
        return model.model_copy(update={"pooling": model.pooling or "mean", "window": model.window or 256})
    return model


def _remote(model: Remote, space: Space) -> "RemoteModel":
    from recallq_workers.embedding.remote import RemoteModel

    return RemoteModel(model, space.dimension)


def _local(model: Local, space: Space) -> "LocalModel":
    try:
        loaded = _load(model)
    except Exception as error:  # the Hub, the tokenizer and ONNX Runtime share no base class
        log.exception("a model could not be loaded", extra={"model": model.name})
        advice = "Its operator should check `onnx` and `file`, and find the cause in the worker's log."
        if model in BUILT_IN.values():
            advice = (
                f"A worker must reach huggingface.co once, to download {model.onnx}, or find a copy of it under"
                " HF_HOME. It goes on trying, and its log has the cause."
            )
        detail = f"The model `{model.name}` could not be loaded. {advice}"
        raise ModelOutageError(model.name, 503, "embedding_unavailable", detail, retry_after=10) from error
    if loaded.dimension != space.dimension:
        raise wrong_dimension(model.name, loaded.dimension, space.dimension)
    return loaded


def _load(model: Local) -> "LocalModel":
    with _loading[model.name]:
        if model not in _loaded:
            from recallq_workers.embedding.local import LocalModel

            _loaded[model] = LocalModel.listed_as(model, threads())
        return _loaded[model]
