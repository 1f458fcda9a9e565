"""Asking: a recall and its follow-ups."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator
from pydantic_core import PydanticCustomError
from typing_extensions import Self

from recallq.wire.base import Count, Id, Label, Metadata, Moment, Request, at_most, not_blank
from recallq.wire.filters import IdList, Where
from recallq.wire.scope import ForAll, Scope
from recallq.wire.sources import Message

Channel = Literal["exact", "lexical", "semantic", "graph"]
Mode = Literal["investigation", "strict_accepted", "strict_operational", "history"]
GraphKind = Literal["knowledge", "repository", "combined"]
MAX_QUERY_BYTES = 65_536
Query = Annotated[str, AfterValidator(not_blank), AfterValidator(at_most(MAX_QUERY_BYTES))]

CHANNELS: tuple[Channel, ...] = ("exact", "lexical", "semantic", "graph")
MAX_FOLLOWUPS = 8
MAX_HISTORY = 200
MAX_EXPECTED = 100
MAX_CONTEXT_BYTES = 262_144


def _workable(channels: list[Channel]) -> list[Channel]:
    if set(channels) == {"graph"}:
        raise ValueError("`graph` needs another channel to give it anchors; add `lexical` or `semantic`")
    return [channel for channel in CHANNELS if channel in channels]


class Exact(Request):
    kind: Literal["source", "claim", "code"]
    id: Label


class GraphOptions(Request):
    kind: GraphKind | None = None
    """`knowledge`, or `combined` in a brain with code, if left out."""
    direction: Literal["in", "out", "both"] = "both"
    hops: Annotated[int, Field(ge=1, le=3)] = 2
    relations: Annotated[list[Id], Field(min_length=1, max_length=100)] | None = None


class InPrompt(Request):
    source_id: Id
    messages: Count
    """How many, from the conversation's end."""


class Iterative(Request):
    max_followups: Annotated[int, Field(ge=0, le=MAX_FOLLOWUPS)] = 3


class Filters(Request):
    """What may be seen. These apply before any channel ranks, and before the graph takes a step."""

    scope: Scope = Field(default_factory=Scope)
    all_projects: bool = False
    project_only: bool = False
    """Leave out the items that have no project."""
    for_all: ForAll = []
    """Dimensions that are left out on purpose. With `user_id`, every user's items are seen."""
    operation: Id | None = None
    """Use the scope that this operation froze."""
    collection: Id | None = None
    collections: IdList | None = None
    """Any of these. An empty list matches nothing."""
    source_ids: IdList | None = None
    """Any of these. An empty list matches nothing."""
    source_prefix: Id | None = None
    """What the source's ID must start with."""
    metadata: Metadata = {}
    """Each key must have exactly this value, or a list that holds it."""
    where: Where | None = None
    """A filter on metadata as in MongoDB, such as `{"sev": {"$gte": 3}}`. The operators are `$eq $ne $gt $gte $lt $lte
    $in $nin $contains $exists $and $or $not`, and a dot in a key steps into an object."""
    speaker: Label | None = None
    occurred_from: Moment | None = None
    occurred_before: Moment | None = None
    trusted_only: bool = False
    mode: Mode = "investigation"
    knowledge_at: Moment | None = None
    """What the brain knew then."""
    fact_at: Moment | None = None
    """What held then."""
    manifest: Id | None = None

    @model_validator(mode="after")
    def _a_range(self) -> Self:
        if self.occurred_from and self.occurred_before and self.occurred_from >= self.occurred_before:
            raise PydanticCustomError("invalid", "must be later than `occurred_from`", {"field": "occurred_before"})
        return self


class Recall(Filters):
    query: Query | None = None
    """Left out, with a scope or a filter: its claims, then its newest items."""
    history: Annotated[list[Message], Field(max_length=MAX_HISTORY)] = []
    """The conversation's earlier messages, oldest first, which the query may lean on. The last turn or two count."""
    in_prompt: InPrompt | None = None
    """Stored messages that the model reads anyway, and that are left out."""
    channels: Annotated[list[Channel], Field(min_length=1, max_length=100), AfterValidator(_workable)] = list(CHANNELS)
    limit: Annotated[int, Field(ge=1, le=50)] = 10
    context_bytes: Annotated[int, Field(ge=1024, le=MAX_CONTEXT_BYTES)] = 8192
    context_tokens: Annotated[int, Field(ge=256, le=65_536)] | None = None
    """A budget in tokens, by an estimate that errs on the high side. It replaces the default of `context_bytes`."""
    format: Literal["json", "text"] = "json"
    """With `text` the result gains `text`, ready for a prompt, and the budget counts that."""
    excerpts: bool = True
    """Where the best fragments do not fit whole, items may be runs of sentences, chosen for the question."""
    standing_share: Annotated[float, Field(ge=0, le=0.5)] = 0.25
    """The most of the budget that standing items may take. They do not count against `limit`."""
    profile: bool = False
    """Add what lasts about the user whom the scope names, in their own words. It takes the rest of `standing_share`
    and whatever the matches leave: with no query, the whole budget. It does not count against `limit`."""
    rerank: bool = False
    """The brain's reranker also scores the best candidates."""
    source_diversity: bool = True
    keep_duplicates: bool = False
    """Return each of the items that have the same text, and not only the best."""
    exact: Exact | None = None
    """Look one thing up, and pin it first."""
    semantic_min_similarity: Annotated[float, Field(ge=-1, le=1)] | None = None
    graph: GraphOptions = Field(default_factory=GraphOptions)
    include_metadata: Annotated[list[Id], Field(max_length=32)] = []
    """The metadata keys to show on each item."""
    reference_time: Moment | None = None
    """What "last week" is measured from. Now, if left out."""
    deadline_seconds: Annotated[float, Field(gt=0, le=90)] | None = None
    """Shortens the deadline; it cannot lengthen it."""
    on_channel_failure: Literal["refuse", "partial"] = "refuse"
    iterative: Iterative | None = None
    """Makes this the first phase of a two-phase recall."""
    explain: bool = False
    expect: Annotated[list[Id], Field(max_length=MAX_EXPECTED)] = []
    """IDs of sources or messages. The result's `expected` says what became of each."""


class Followups(Request):
    continuation: Annotated[str, Field(max_length=262_144)]
    followups: Annotated[list[Query], Field(min_length=1, max_length=64)]
