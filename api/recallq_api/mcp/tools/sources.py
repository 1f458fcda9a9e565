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
from recallq.wire.sources import Evidence, SourceSummary, Text, Written
from recallq_api.mcp.link import Link
from recallq_api.mcp.texts import evidence_text
from recallq_api.mcp.tool import Output, ScopedArguments, tool
from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims.stating import PREFIX as CLAIM_PREFIX


class Memory(ScopedArguments):
    text: Annotated[Text, AfterValidator(not_blank)]
    id: Id | None = None
    """To replace a memory"""
    title: Label | None = None
    occurred_at: Moment | None = None
    collection: Id | None = None
    standing: bool | None = None
    """Bring with every recall"""
    revive: bool | None = None
    """Only if the user asks to undo a forget"""


class Forgetting(ScopedArguments):
    id: Id
    """A source ID"""


class Marking(ScopedArguments):
    id: Id
    """A source or claim ID"""
    standing: bool


class Marked(Output):
    id: str
    standing: bool


class Forgotten(Output):
    id: str
    erased: bool


class EvidenceArguments(ScopedArguments):
    source_id: Id
    bytes: Annotated[list[Count], Field(min_length=2, max_length=2)]
    """[start, end]"""
    version: Count | None = None
    message_id: Id | None = None
    revision: Id | None = None
    around_bytes: Annotated[int, Field(ge=0, le=65_536)] = 2048
    all_projects: bool = False


class Surroundings(Evidence, Output):
    instruction: str


def _made_up_id(text: str, scope: NamedScope) -> str:
    """An ID made from the text and the scope, so that a memory that is stored twice is kept once."""
    return "memory-" + hashlib.sha256(json.dumps([text, scope], sort_keys=True).encode()).hexdigest()[:20]


async def _stored(link: Link, id: str, within: Narrowing) -> SourceSummary | None:
    return await anext(aiter(link.client.sources(source_ids=[id], **within)), None)


# It can replace a memory, and a text that is remembered again is dated anew.
@tool("Remember", "destroys", idempotent=False)
async def remember(link: Link, arguments: Memory) -> Written:
    """Store one fact or note, with names for pronouns and no secrets. Use it for what will matter later."""
    scope = await link.scope(arguments)
    if link.caller.brain is None:
        await link.client.create_brain()
    earlier = await _stored(link, arguments.id, link.changing(scope)) if arguments.id else None
    if arguments.standing or (arguments.standing is None and earlier and earlier.standing):
        link.check_standing(scope)
    source = {
        "id": _made_up_id(arguments.text, scope),
        **({} if earlier else {"occurred_at": datetime.now(UTC)}),
        # A null would clear the label that an earlier version has.
        **arguments.model_dump(exclude={*ScopedArguments.model_fields}, exclude_none=True),
        # So would `for_all` a dimension of its scope.
        "for_all": [name for name in link.address.for_all if not (earlier and getattr(earlier.scope, name))],
    }
    [written] = await link.client.add_many([source], **link.storing(scope))
    return written


@tool("Mark as standing", "adds")
async def set_standing(link: Link, arguments: Marking) -> Marked:
    """Bring a memory or claim with every recall. Use it for e.g. allergies."""
    scope = await link.scope(arguments)
    within = link.changing(scope)
    if arguments.standing:
        link.check_standing(scope)
    try:
        await link.client.set_standing(arguments.id, arguments.standing, **within)
    except ProblemError as error:
        if error.code != "source_not_found" or not arguments.id.startswith(CLAIM_PREFIX):
            raise
        claim = await link.client.claim(arguments.id, **within)
        if claim.standing != arguments.standing:
            await link.client.revise(claim.id, revision=claim.revision, standing=arguments.standing, within=within)
    return Marked(id=arguments.id, standing=arguments.standing)


@tool("Forget", "destroys")
async def forget(link: Link, arguments: Forgetting) -> Forgotten:
    """Erase a whole source for good. Use it only when the user asks."""
    await link.client.erase_source(arguments.id, **link.changing(await link.scope(arguments)))
    return Forgotten(id=arguments.id, erased=True)


@tool("Open a hit's evidence", "reads")
async def open_evidence(link: Link, arguments: EvidenceArguments) -> Surroundings:
    """Read around a hit. Use it when one is unclear."""
    span = arguments.model_dump(include={"version", "message_id", "revision", "bytes"})
    cited = Attribution.model_validate({"id": arguments.source_id, "lines": (1, 1), **span})
    within = link.reading(await link.scope(arguments))
    evidence = await link.client.evidence(cited, around_bytes=arguments.around_bytes, **within)
    fields = evidence.model_dump(exclude_defaults=True)
    return Surroundings(instruction=INSTRUCTION, **fields).with_text(evidence_text(evidence))
