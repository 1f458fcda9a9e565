"""Proposing a claim. Review is for people, so it has no tool."""

from typing import Annotated

from pydantic import AfterValidator, Field

from recallq.wire.base import Count, Id, Label, Moment, not_blank
from recallq.wire.claims import MAX_SUPPORTS, Freshness, ReviewState
from recallq_api.mcp.tool import Arguments, Link, Output, ScopedArguments, tool


class Cited(Arguments):
    source_id: Id | None = None
    """A hit's `source.id`, or the `id` that `remember` returned."""
    version: Count | None = None
    """The hit's `source.version`."""
    message_id: Id | None = None
    """The hit's `source.message_id`, if it has one."""
    bytes: Annotated[list[Count], Field(min_length=2, max_length=2)] | None = None
    """The hit's `source.bytes`. Left out, the whole source or message is cited."""
    code: Label | None = None
    """For a hit of the kind `code`, in place of all the above: its `source.id`, with `#` and any `source.symbol`."""


class Proposal(ScopedArguments):
    subject: Id
    """What the claim is about, by its name."""
    predicate: Id
    """Such as `is owned by`. Use the words of earlier claims about the same thing, so that a conflict is noticed."""
    value: Annotated[Label, AfterValidator(not_blank)]
    supports: Annotated[list[Cited], Field(min_length=1, max_length=MAX_SUPPORTS)]
    """The stored text that says so."""
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    standing: bool = False
    """Bring it with every recall."""


class Proposed(Output):
    id: str
    revision: int
    review: ReviewState
    freshness: Freshness
    conflicts: list[str]
    """Claims that give this subject and predicate another value."""


@tool("Propose a claim", "adds")
async def propose_claim(link: Link, arguments: Proposal) -> Proposed:
    """State one fact as a subject, a predicate and a value, citing the stored text that supports it.

    Use it for a conclusion that others should be able to check and rely on. An admin then accepts or rejects it, and
    the strict modes return only what is accepted. If nothing stored says it yet, use `remember` first.
    """
    claim = await link.client.propose(
        arguments.subject,
        arguments.predicate,
        arguments.value,
        [cited.model_dump(exclude_none=True) for cited in arguments.supports],
        for_all=link.address.for_all,
        valid_from=arguments.valid_from,
        valid_until=arguments.valid_until,
        standing=arguments.standing,
        within=await link.scope(arguments),
    )
    return Proposed.model_validate(claim, from_attributes=True)
