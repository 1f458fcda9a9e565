"""Embedding models."""

from typing import Literal

from recallq.wire.base import Problem, Reply
from recallq.wire.jobs import Progress


class EmbeddingModel(Reply):
    """One that is built in, or that the fleet's operator lists. A brain's `embedding` setting takes its name."""

    name: str
    kind: Literal["local", "remote"]
    """A remote model is sent the brain's text and its queries."""
    model: str
    dimension: int
    min_similarity: float


class Reembedding(Reply):
    name: str
    dimension: int
    progress: Progress | None
    error: Problem | None
    """What it waits for, or why it has stopped. Choosing the model again takes up one that has stopped."""


class BrainEmbedding(Reply):
    """The model that serves, and any that is to take over."""

    name: str
    dimension: int
    next: Reembedding | None
    reason: str | None = None
    """Why the brain changed its model, if it did so by itself."""
