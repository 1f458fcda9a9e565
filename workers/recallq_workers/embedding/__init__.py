"""Turning text into vectors with a space's model."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from recallq_shared.brains import Space

if TYPE_CHECKING:
    from recallq_workers.corpus import Vector
    from recallq_workers.embedding.local import LocalModel


@cache
def _local() -> "LocalModel":
    from recallq_workers.embedding.local import LocalModel

    # A query is too short to gain from a second thread. Ingestion, which runs at a lower priority, may use every core.
    return LocalModel(threads=(os.cpu_count() or 1) if os.nice(0) >= 10 else 1)


def fetch_default_model() -> None:
    _local()


def warm() -> None:
    _local().embed_query("ready")


def embed_query(space: Space, text: str, seconds: float) -> "Vector":
    return _local().embed_query(text)


def embed_passages(space: Space, texts: Sequence[str]) -> "Vector":
    return _local().embed(texts)
