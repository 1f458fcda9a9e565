"""Storing a memory, erasing it, and reading around a hit."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from recallq import ProblemError
from recallq.arguments import Narrowing
from recallq.wire.base import Count, Id, Label, Moment, not_blank
from recallq.wire.results import INSTRUCTION, Attribution
from recallq.wire.sources import Evidence, Text, Written
from recallq_api.mcp.tool import Link, Output, ScopedArguments, tool
from recallq_shared.claims.stating import PREFIX as CLAIM_PREFIX


class Memory(ScopedArguments):
    text: Annotated[Text, AfterValidator(not_blank)]
    """What to remember, written so that it makes sense alone: with names, not pronouns."""
    id: Id | None = None
    """Give the ID of an earlier memory to replace it. Left out, one is made from the text."""
    title: Label | None = None
    occurred_at: Moment | None = None
    """When it happened or became true. Now, if left out."""
    collection: Id | None = None
    standing: bool | None = None
    """Bring it with every recall: an allergy, a name, how to answer."""


class Forgetting(ScopedArguments):
    id: Id
    """The `source.id` of a hit, or the `id` that `remember` returned. It is not the hit's own `id`."""


class Marking(ScopedArguments):
    id: Id
    """A hit's `claim.id` if it is a claim, else its `source.id`."""
    standing: bool


class Marked(Output):
    id: str
    standing: bool


class Forgotten(Output):
    id: str
    erased: bool


class Place(ScopedArguments):
    source_id: Id
    """The hit's `source.id`."""
    bytes: Annotated[list[Count], Field(min_length=2, max_length=2)]
    """The hit's `source.bytes`."""
    version: Count | None = None
    """The hit's `source.version`."""
    message_id: Id | None = None
    """The hit's `source.message_id`, if it has one."""
    revision: Id | None = None
    """The hit's `source.revision`, if it is code."""
    around_bytes: Annotated[int, Field(ge=0, le=65_536)] = 2048
    """How much to read on each side."""
    all_projects: bool = False
    """Set it if the hit came from a recall with `all_projects`."""


class Surroundings(Evidence):
    instruction: str


def _made_up_id(text: str, scope: Narrowing) -> str:
    """An ID made from the text and the scope, so that a memory that is stored twice is kept once."""
    return "memory-" + hashlib.sha256(json.dumps([text, scope], sort_keys=True).encode()).hexdigest()[:20]


# It can replace a memory, and each call dates the memory anew.
@tool("Remember", "destroys", idempotent=False)
async def remember(link: Link, arguments: Memory) -> Written:
    """Store a fact, decision, preference or note, so that later sessions can recall it.

    Use it when you learn something that will matter beyond this conversation. Store one subject a call, and no secrets.
    To correct a memory, give its `id`: the earlier text leaves recall, and stays in history.
    """
    scope = await link.scope(arguments)
    source = {
        **arguments.model_dump(include={"text", "title", "collection", "standing"}),
        "id": arguments.id or _made_up_id(arguments.text, scope),
        "occurred_at": arguments.occurred_at or datetime.now(UTC),
        "for_all": link.address.for_all,
    }
    try:
        [written] = await link.client.add_many([source], **scope)
    except ProblemError as error:
        if error.code != "brain_not_found":
            raise
        await link.client.create_brain()
        [written] = await link.client.add_many([source], **scope)
    return written


@tool("Mark as standing", "adds")
async def set_standing(link: Link, arguments: Marking) -> Marked:
    """Make a stored memory or claim come with every recall, or stop that. Use it for what must never be overlooked."""
    scope = await link.scope(arguments)
    try:
        await link.client.set_standing(arguments.id, arguments.standing, **scope)
    except ProblemError as error:
        if error.code != "source_not_found" or not arguments.id.startswith(CLAIM_PREFIX):
            raise
        claim = await link.client.claim(arguments.id, **scope)
        if claim.standing != arguments.standing:
            await link.client.revise(claim.id, revision=claim.revision, standing=arguments.standing, within=scope)
    return Marked(id=arguments.id, standing=arguments.standing)


@tool("Forget", "destroys")
async def forget(link: Link, arguments: Forgetting) -> Forgotten:
    """Erase one source for good: the whole document, conversation or memory, with its history. It cannot be undone.

    Use it only when the user asks for something to be forgotten. To correct a memory, use `remember` with its `id`.
    """
    await link.client.erase_source(arguments.id, **await link.scope(arguments))
    return Forgotten(id=arguments.id, erased=True)


@tool("Open a hit's evidence", "reads")
async def open_evidence(link: Link, arguments: Place) -> Surroundings:
    """Read a hit in its surroundings: the text before and after it, or the messages around it.

    Use it when a hit is cut short, refers to something that it does not hold, or must be checked before you rely on it.
    """
    span = arguments.model_dump(include={"version", "message_id", "revision", "bytes"})
    cited = Attribution.model_validate({"id": arguments.source_id, "lines": (1, 1), **span})
    scope = await link.scope(arguments, all_projects=arguments.all_projects)
    evidence = await link.client.evidence(cited, around_bytes=arguments.around_bytes, **scope)
    return Surroundings(instruction=INSTRUCTION, **evidence.model_dump(exclude_defaults=True))
