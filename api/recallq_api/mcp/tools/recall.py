"""Asking, in one phase or in two."""

from datetime import datetime
from typing import Annotated, TypedDict, Unpack, cast

from pydantic import AfterValidator, Field

from recallq.arguments import RecallArguments
from recallq.wire.base import Count, Id, Moment
from recallq.wire.filters import IdList, Where
from recallq.wire.recall import MAX_FOLLOWUPS, Filters, Mode, Query
from recallq.wire.results import Result, Round
from recallq.wire.scope import IdSet
from recallq_api.mcp import handles
from recallq_api.mcp.hits import Hit, Recalled, hits_of, summary_of
from recallq_api.mcp.tool import Arguments, Link, Output, ScopedArguments, tool

BYTES_FOR_EACH_HIT = 2048
ASK = (
    "If these hits answer the question, stop. If not, name what is missing: call `recall_followup` with up to {n} short"
    " queries, each naming a bridge that the hits revealed (see `leads`), and with `prior_ids` unchanged."
)


def _clamped(least: int, most: int) -> AfterValidator:
    return AfterValidator(lambda number: min(max(number, least), most))


class Asking(ScopedArguments):
    k: Annotated[int, _clamped(1, 50)] = 6
    """How many hits, from 1 to 50."""
    snippet_chars: Count = 0
    """Cut each text to this many characters. 0 keeps whole texts."""
    full: bool = False
    """Give all of each hit's fields, such as the channels and the graph path that found it."""
    trusted_only: bool = False
    """Keep only what trusted writers stored, and accepted claims."""
    all_projects: bool = False
    """Look beyond this connection's project."""
    where: Where | None = None
    """MongoDB-style metadata filter, e.g. {"sev":{"$gte":3}}."""


class Question(Asking):
    query: Query | None = None
    """A question or keywords. Leave it out to get what is known in the scope, newest first."""
    project: Id | None = None
    """Narrow the call to this project."""
    environment: Id | None = None
    """Narrow the call to this environment."""
    repositories: IdSet | None = None
    """Narrow the call to these repositories."""
    collection: Id | None = None
    """Search only this collection."""
    collections: IdList | None = None
    """Or only these."""
    source_ids: IdList | None = None
    """Only these sources."""
    source_prefix: Id | None = None
    """Only source IDs that start so."""
    occurred_from: Moment | None = None
    """Only what dates from this time or later."""
    occurred_before: Moment | None = None
    """Only what dates from before this time."""
    mode: Mode = "investigation"
    """`strict_accepted` gives only reviewed claims; `history` adds earlier versions and rejected claims."""
    knowledge_at: Moment | None = None
    """Answer from what was stored by this time."""
    fact_at: Moment | None = None
    """Answer with what held at this time."""


class Answer(Recalled):
    hits: list[Hit]


class FirstPhase(Asking):
    query: Query
    """The whole question."""
    max_followups: Annotated[int, _clamped(0, MAX_FOLLOWUPS)] = 3
    """How many follow-up queries each later round may run, from 0 to 8."""


class SecondPhase(Arguments):
    followups: Annotated[list[Query], Field(min_length=1, max_length=64)]
    """Short queries, each naming a bridge from the hits and what you need to know about it."""
    prior_ids: list[str]
    """From the last round, unchanged."""


class NextCall(Output):
    tool: str
    arguments: list[str]


class Bounds(Output):
    k: int
    max_followups: int
    context_bytes: int
    rounds_left: int
    expires_at: datetime


class Continued(Recalled):
    round: int
    prior_ids: list[str]
    """The hits so far, then the continuation. Hand the whole list to `recall_followup`."""
    leads: list[str]
    """Rare names in the hits that the query lacks: likely bridges."""
    ask: str
    next_call: NextCall
    bounds: Bounds


class _Continuing(TypedDict):
    round: int
    prior_ids: list[str]
    leads: list[str]
    ask: str
    next_call: NextCall
    bounds: Bounds


class FirstRound(Continued):
    k: int
    max_followups: int
    hits: list[Hit]


class LaterRound(Continued):
    followups_used: list[int]
    """Positions in `followups`, from 0."""
    followups_dropped: list[int]
    """Those beyond `max_followups`, which were not run."""
    new_hits: list[Hit]
    bridged: bool
    """Whether the follow-ups reached anything new."""
    merged_ids: list[str]
    """The hits of all rounds."""
    recall_calls: int


async def _ask(link: Link, query: str | None, asking: Asking, **options: Unpack[RecallArguments]) -> Result:
    common: RecallArguments = {
        "scope": await link.scope(asking, all_projects=asking.all_projects),
        "for_all": link.address.for_all,
        "operation": link.address.operation,
        "limit": asking.k,
        "context_bytes": (asking.k + 1) * BYTES_FOR_EACH_HIT,
    }
    filters = cast(RecallArguments, asking.model_dump(include=set(Filters.model_fields)))
    return await link.client.recall(query, **(filters | common | options))


async def _continuing(link: Link, state: Round, snippet_chars: int, *, full: bool) -> _Continuing:
    bounds = state.bounds
    handle = await handles.keep(link.address, handles.Kept(state.continuation, snippet_chars, full))
    return {
        "round": state.round,
        "prior_ids": [*state.prior_ids, handle],
        "leads": state.leads,
        "ask": ASK.format(n=bounds.max_followups) if bounds.rounds_left else state.ask,
        "next_call": NextCall(tool="recall_followup", arguments=["followups", "prior_ids"]),
        "bounds": Bounds(k=bounds.limit, **bounds.model_dump(exclude={"limit"})),
    }


@tool("Recall", "reads")
async def recall(link: Link, arguments: Question) -> Answer:
    """Search stored documents, conversations, claims and code, and get the passages that bear on a question.

    Use it before you answer anything about this user, team or codebase that you cannot know by yourself. Each hit
    quotes its source exactly. If the answer depends on a fact that you must find first, use `recall_iterative`.
    """
    result = await _ask(link, arguments.query, arguments)
    return Answer(**summary_of(result), hits=hits_of(result, arguments.snippet_chars, full=arguments.full))


@tool("Recall, with follow-ups", "reads")
async def recall_iterative(link: Link, arguments: FirstPhase) -> FirstRound:
    """Begin a search for an answer that can be reached only through another fact.

    Use it for questions such as "who manages the team that owns billing?". It makes one recall. Read the hits: if they
    answer the question, stop. If they only reveal a bridge, such as the team's name, call `recall_followup` with it.
    """
    result = await _ask(link, arguments.query, arguments, iterative={"max_followups": arguments.max_followups})
    assert result.iterative is not None
    return FirstRound(
        **summary_of(result),
        **await _continuing(link, result.iterative, arguments.snippet_chars, full=arguments.full),
        k=arguments.k,
        max_followups=arguments.max_followups,
        hits=hits_of(result, arguments.snippet_chars, full=arguments.full),
    )


@tool("Follow up a recall", "reads")
async def recall_followup(link: Link, arguments: SecondPhase) -> LaterRound:
    """Go on from `recall_iterative`, or from an earlier follow-up, and get only hits that you have not seen.

    Use it when the hits so far name a bridge but not the answer. It keeps the first call's scope and options.
    """
    kept = await handles.fetch(link.address, arguments.prior_ids)
    result = await link.client.followup(kept.continuation, arguments.followups)
    state = result.iterative
    assert state is not None
    return LaterRound(
        **summary_of(result),
        **await _continuing(link, state, kept.snippet_chars, full=kept.full),
        followups_used=state.followups_used,
        followups_dropped=state.followups_dropped,
        new_hits=hits_of(result, kept.snippet_chars, full=kept.full),
        bridged=bool(result.context.items),
        merged_ids=state.merged_ids,
        recall_calls=state.recall_calls,
    )
