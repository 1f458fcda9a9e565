"""The keyword arguments of the client's methods. Each mirrors a wire model, where its meaning is given."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypeAlias, TypedDict

from recallq.wire.brains import Retention
from recallq.wire.recall import Channel, Exact, GraphOptions, InPrompt, Iterative, Mode
from recallq.wire.scope import Dimension, Scope
from recallq.wire.sources import Location, Message, Relation

Fields: TypeAlias = Mapping[str, Any]
"""A wire model's fields, in place of the model."""
Time: TypeAlias = datetime | str


class Dimensions(TypedDict, total=False):
    """Any of these may stand beside `scope`, or in its place."""

    project: str
    user_id: str
    agent_id: str
    session_id: str
    environment: str
    repositories: list[str]
    areas: list[str]


class ScopeArguments(Dimensions, total=False):
    scope: Scope | Fields
    for_all: Sequence[Dimension]


class FilterArguments(ScopeArguments, total=False):
    all_projects: bool
    project_only: bool
    operation: str | None
    collection: str | None
    collections: Sequence[str] | None
    source_ids: Sequence[str] | None
    source_prefix: str | None
    metadata: Fields
    where: Fields | None
    speaker: str | None
    occurred_from: Time | None
    occurred_before: Time | None
    trusted_only: bool
    mode: Mode
    knowledge_at: Time | None
    fact_at: Time | None
    manifest: str | None


class RecallArguments(FilterArguments, total=False):
    history: Sequence[Message | Fields]
    in_prompt: InPrompt | Fields | None
    channels: Sequence[Channel]
    limit: int
    context_bytes: int
    context_tokens: int | None
    format: Literal["json", "text"]
    excerpts: bool
    standing_share: float
    profile: bool
    rerank: bool
    source_diversity: bool
    keep_duplicates: bool
    exact: Exact | Fields | None
    semantic_min_similarity: float | None
    graph: GraphOptions | Fields
    include_metadata: Sequence[str]
    reference_time: Time | None
    deadline_seconds: float | None
    on_channel_failure: Literal["refuse", "partial"]
    iterative: Iterative | Fields | None
    explain: bool
    expect: Sequence[str]


class LabelArguments(ScopeArguments, total=False):
    title: str | None
    occurred_at: Time | None
    collection: str | None
    metadata: Fields
    origin: str | None
    expires_at: Time | None
    standing: bool | None
    revive: bool


class DocumentArguments(LabelArguments, total=False):
    id: str | None
    aliases: Sequence[str]
    relations: Sequence[Relation | Fields]
    locations: Sequence[Location | Fields]


class Narrowing(ScopeArguments, total=False):
    """Holds one call to a scope, as a pinned token would be held."""

    unowned: bool


class SourceFilters(Narrowing, total=False):
    prefix: str | None
    collection: str | None
    collections: Sequence[str] | None
    source_ids: Sequence[str] | None
    where: Fields | None
    kind: Literal["document", "conversation"] | None
    state: Literal["indexing", "searchable", "retired"] | None
    standing: bool | None
    shared: bool | None


class BrainArguments(TypedDict, total=False):
    require_scope: Sequence[Dimension] | None
    language: str | None
    embedding: str | None
    retention: Retention | Fields | None
    reranker: str | None


class TokenArguments(Dimensions, total=False):
    fleet_admin: bool
    scope: Scope | Fields | None
    trusted: bool
    history: bool
    expires_at: Time | None
    requests_per_minute: int | None
