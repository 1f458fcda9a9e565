"""Proposing a claim. Review is for people, so it has no tool."""

from typing import Annotated

from pydantic import AfterValidator, Field

from recallq.wire.base import Count, Id, Label, Moment, not_blank
from recallq.wire.claims import MAX_SUPPORTS, Freshness, ReviewState
from recallq_api.mcp.link import Link
from recallq_api.mcp.tool import Arguments, Output, ScopedArguments, tool


class Cited(Arguments):
    source_id: Id | None = None
    version: Count | None = None
    message_id: Id | None = None
    bytes: Annotated[list[Count], Field(min_length=2, max_length=2)] | None = None
    code: Label | None = None
    """Or source_id#symbol"""


class Proposal(ScopedArguments):
    subject: Id
    predicate: Id
    """e.g. is owned by"""
    value: Annotated[Label, AfterValidator(not_blank)]
    supports: Annotated[list[Cited], Field(min_length=1, max_length=MAX_SUPPORTS)]
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    standing: bool = False


class Proposed(Output):
    id: str
    revision: int
    review: ReviewState
    freshness: Freshness
    conflicts: list[str]
    """Claims that give this subject and predicate another value."""


@tool("Propose a claim", "adds")
async def propose_claim(link: Link, arguments: Proposal) -> Proposed:
    """State a fact for review, citing stored text. Use it for what others will rely on."""
    scope = await link.scope(arguments)
    if arguments.standing:
        link.check_standing(scope)
    claim = await link.client.propose(
        arguments.subject,
        arguments.predicate,
        arguments.value,
        [cited.model_dump(exclude_none=True) for cited in arguments.supports],
        for_all=link.address.for_all,
        valid_from=arguments.valid_from,
        valid_until=arguments.valid_until,
        standing=arguments.standing,
        within=link.storing(scope),
    )
    return Proposed.model_validate(claim, from_attributes=True)
