"""Asking, in one phase or in two."""

from datetime import datetime
from typing import Annotated, Unpack, cast

from pydantic import AfterValidator, Field

from recallq.arguments import RecallArguments
from recallq.wire.base import Count, Id, Moment
from recallq.wire.filters import IdList, Where
from recallq.wire.recall import MAX_FOLLOWUPS, Filters, Mode, Query, Recall
from recallq.wire.results import Result, Round
from recallq.wire.scope import IdSet
from recallq_api.mcp import handles
from recallq_api.mcp.empty import empty_result
from recallq_api.mcp.hits import Hit, Recalled, hits_of, summary_of, text_of
from recallq_api.mcp.link import Link
from recallq_api.mcp.texts import round_text
from recallq_api.mcp.tool import Arguments, Output, ScopedArguments, tool

BYTES_FOR_EACH_HIT = 2048
ASK = (
    "If these hits answer the question, stop. If not, name what is missing: call `recall_followup` with up to {n} short"
    " queries, each naming a bridge that the hits revealed (see `leads`), and with `prior_ids` unchanged."
)


def _clamped(least: int, most: int) -> AfterValidator:
    return AfterValidator(lambda number: min(max(number, least), most))


class Asking(ScopedArguments):
    k: Annotated[int, _clamped(1, 50)] = 6
    """Hits"""
    history: list[str] | None = None
    """The user's last turns"""
    snippet_chars: Count = 0
    full: bool = False
    """All fields, as JSON"""
    trusted_only: bool = False
    all_projects: bool = False
    where: Where | None = None
    """On metadata: {"sev":{"$gte":3}}"""


class Question(Asking):
    query: Query | None = None
    """Omit for the newest"""
    profile: bool = False
    """Add what lasts about the user; needs no query"""
    project: Id | None = None
    environment: Id | None = None
    repositories: IdSet | None = None
    collection: Id | None = None
    collections: IdList | None = None
    source_ids: IdList | None = None
    source_prefix: Id | None = None
    occurred_from: Moment | None = None
    occurred_before: Moment | None = None
    mode: Mode = "investigation"
    knowledge_at: Moment | None = None
    """As stored then"""
    fact_at: Moment | None = None
    """As true then"""


class Answer(Recalled):
    hits: list[Hit]


class FirstPhase(Asking):
    query: Query
    max_followups: Annotated[int, _clamped(0, MAX_FOLLOWUPS)] = 3


class SecondPhase(Arguments):
    followups: Annotated[list[Query], Field(min_length=1, max_length=64)]
    prior_ids: list[str]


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
        "scope": await link.scope(asking),
        "for_all": link.address.for_all,
        "operation": link.address.operation,
        "limit": asking.k,
        "format": "text",
        "history": [{"role": "user", "text": text} for text in asking.history or ()],
        "context_bytes": (asking.k + 1) * BYTES_FOR_EACH_HIT,
    }
    filters = cast(RecallArguments, asking.model_dump(include=set(Filters.model_fields)))
    asked = filters | common | options
    if link.caller.role and link.caller.brain is None:
        return empty_result(Recall.model_validate(asked))
    return await link.client.recall(query, **asked)


async def _continuing(link: Link, result: Result, state: Round, snippet_chars: int, *, full: bool) -> Continued:
    bounds = state.bounds
    handle = await handles.keep(link.address, handles.Kept(state.continuation, snippet_chars, full))
    return Continued(
        **dict(summary_of(result)),
        round=state.round,
        prior_ids=[*state.prior_ids, handle],
        leads=state.leads,
        ask=ASK.format(n=bounds.max_followups) if bounds.rounds_left else state.ask,
        next_call=NextCall(tool="recall_followup", arguments=["followups", "prior_ids"]),
        bounds=Bounds(k=bounds.limit, **bounds.model_dump(exclude={"limit"})),
    )


def _round_text(result: Result, continued: Continued, snippet_chars: int, query: str) -> str:
    """The last entry of `prior_ids` is all that the next round needs, so the model is spared copying the rest."""
    dropped = len(result.iterative.followups_dropped) if result.iterative else 0
    return text_of(result, snippet_chars, query) + round_text(
        continued.ask, continued.leads, continued.prior_ids[-1], dropped
    )


@tool("Recall", "reads")
async def recall(link: Link, arguments: Question) -> Answer:
    """Search stored documents, chats, claims and code. Use it before answering about this user, team or codebase."""
    result = await _ask(link, arguments.query, arguments, profile=arguments.profile)
    answer = Answer(**dict(summary_of(result)), hits=hits_of(result, arguments.snippet_chars, full=arguments.full))
    return answer.with_text(None if arguments.full else text_of(result, arguments.snippet_chars, arguments.query))


@tool("Recall, with follow-ups", "reads")
async def recall_iterative(link: Link, arguments: FirstPhase) -> FirstRound:
    """Search in rounds. Use it when another fact must be found first."""
    result = await _ask(link, arguments.query, arguments, iterative={"max_followups": arguments.max_followups})
    assert result.iterative is not None
    first = FirstRound(
        **dict(await _continuing(link, result, result.iterative, arguments.snippet_chars, full=arguments.full)),
        k=arguments.k,
        max_followups=arguments.max_followups,
        hits=hits_of(result, arguments.snippet_chars, full=arguments.full),
    )
    return first.with_text(
        None if arguments.full else _round_text(result, first, arguments.snippet_chars, arguments.query)
    )


@tool("Follow up a recall", "reads")
async def recall_followup(link: Link, arguments: SecondPhase) -> LaterRound:
    """Get new hits. Use it after `recall_iterative`, for what is missing."""
    kept = await handles.fetch(link.address, arguments.prior_ids)
    result = await link.client.followup(kept.continuation, arguments.followups)
    state = result.iterative
    assert state is not None
    later = LaterRound(
        **dict(await _continuing(link, result, state, kept.snippet_chars, full=kept.full)),
        followups_used=state.followups_used,
        followups_dropped=state.followups_dropped,
        new_hits=hits_of(result, kept.snippet_chars, full=kept.full),
        bridged=bool(result.context.items),
        merged_ids=state.merged_ids,
        recall_calls=state.recall_calls,
    )
    return later.with_text(
        None if kept.full else _round_text(result, later, kept.snippet_chars, " ".join(arguments.followups))
    )
