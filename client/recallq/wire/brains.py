"""Brains: their settings and their state."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from recallq.wire.access import Role
from recallq.wire.base import Count, Id, Reply, Request
from recallq.wire.jobs import Waiting
from recallq.wire.scope import Dimension


class Retention(Request):
    """Limits on each source's old versions. One that passes either is deleted, unless a claim cites it."""

    versions: Count | None = None
    """How many to keep, besides the newest."""
    days: Annotated[float, Field(ge=0, le=36_500)] | None = None
    """How long to keep one after it was replaced."""


class BrainSettings(Request):
    """A setting that is left out keeps its value, or its default in a new brain."""

    require_scope: Annotated[list[Dimension], Field(max_length=100)] | None = None
    """Dimensions that every write and recall must name."""
    language: Id | None = None
    """Of its words, such as `english`, `german+english` or `none`. Until it is set, it follows the brain's text."""
    embedding: Id | None = None
    """`default`, `multilingual`, or a model that the operator lists. Until it is set, it follows the brain's text."""
    retention: Retention | None = None
    """Replaces both limits: `{}` keeps every version, as a new brain does."""
    reranker: Id | None = None
    """One of the rerankers that the operator lists, for recalls that ask for `rerank`. `default` undoes a choice."""


class Brain(Reply):
    name: str
    role: Role
    """The caller's."""
    epoch: int
    """Rises with every change to what the brain would answer."""
    erased_epoch: int
    """The epoch of the last erasure. A result from before it must not be shown."""
    require_scope: list[Dimension]
    has_users: bool = False
    """It holds some user's items, so a write must name its user or be `for_all`."""
    language: str
    embedding: str
    retention: dict[str, int | float] = {}
    """The limits of `Retention` that are set."""
    reranker: str = "default"
    created_at: datetime


class BrainStatus(Reply):
    """Counts of what the caller may see."""

    name: str
    epoch: int
    erased_epoch: int
    sources: int
    retired_sources: int
    fragments: int
    claims: int
    code_facts: int
    not_indexed: int
    indexing_lag_seconds: float
    """The age of the oldest source that is not yet searchable."""
    background: dict[str, int]
    """Unfinished background work by kind, such as `purge`, `reembed` or `detect_languages`."""
    waiting: list[Waiting] = []
    """Why those jobs, or the sources that are not indexed, do not go on."""
    embedding_reason: str | None = None
    """Why the brain changed its model, if it did so by itself."""
