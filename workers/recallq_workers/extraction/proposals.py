"""From a model's answer to the proposals that can be kept. Nothing in the answer is trusted."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError, model_validator

from recallq.wire.base import Id, Moment, not_blank
from recallq.wire.claims import Value
from recallq_shared.claims.revisions import wording_digest
from recallq_shared.text.storable import storable
from recallq_workers.extraction.batch import Batch, Said

MAX_CLAIMS = 50
"""From one call."""
_REASONING = re.compile(r"\s*<think>.*?</think>", re.DOTALL)
_LIST = re.compile(r'"claims"\s*:\s*\[|\A\s*(?:```\w*\s*)?\[')
_BETWEEN = re.compile(r"[\s,]*")
_WORD_START = re.compile(r"[\u2e80-\ud7ff]|(?<![^\W\u2e80-\ud7ff])[^\W\u2e80-\ud7ff]{1,4}")
"""A word's first letters, so that its other forms match too. In Chinese, Japanese and Korean, each character."""


def _storable(text: object) -> object:
    if isinstance(text, str) and storable(text) != text:
        raise ValueError("holds a character that cannot be stored")
    return text.strip() if isinstance(text, str) else text


_Time = Annotated[Moment | None, BeforeValidator(lambda sent: sent or None)]


class Statement(BaseModel):
    """What a claim would say."""

    subject: Annotated[Id, BeforeValidator(_storable)]
    predicate: Annotated[Id, BeforeValidator(_storable)]
    value: Annotated[Value, BeforeValidator(_storable)]
    multi_valued: bool = False
    standing: bool = False
    valid_from: _Time = None
    valid_until: _Time = None

    @model_validator(mode="after")
    def _a_period(self) -> Self:
        if self.valid_from and self.valid_until and self.valid_from >= self.valid_until:
            raise ValueError("ends before it begins")
        return self


class _Answered(Statement):
    quote: Annotated[str, BeforeValidator(_storable), AfterValidator(not_blank)]
    replaces: int | None = None


class Proposal(BaseModel):
    """A statement, with the place of the words that it quotes."""

    statement: Statement
    version: int
    position: int
    message_id: str
    bytes: tuple[int, int]
    said_at: datetime | None
    replaces: list[str]


@dataclass(frozen=True, slots=True)
class Checked:
    proposals: list[Proposal]
    discarded: int
    is_whole: bool
    """False if the answer was not the JSON that was asked for, or broke off. What came before the break is kept."""


def check_answer(answer: str, batch: Batch) -> Checked:
    members, is_whole = _members(answer)
    proposals = [proposal for member in members[:MAX_CLAIMS] if (proposal := _proposal(member, batch))]
    proposals.sort(key=lambda proposal: (proposal.position, proposal.bytes))
    return Checked(proposals, len(members) - len(proposals), is_whole)


def _members(answer: str) -> tuple[list[object], bool]:
    """The members of the list of claims, whatever prose or fence stands around it, and whether the list ended."""
    thought = _REASONING.match(answer)
    answer = answer[thought.end() if thought else 0 :]
    members: list[object] = []
    if not (opening := _LIST.search(answer)):
        return members, False
    decoder, position = json.JSONDecoder(strict=False), opening.end()
    while (gap := _BETWEEN.match(answer, position)) and not answer.startswith("]", gap.end()):
        try:
            member, position = decoder.raw_decode(answer, gap.end())
        except (ValueError, RecursionError):
            return members, False
        members.append(member)
    return members, True


def _proposal(member: object, batch: Batch) -> Proposal | None:
    try:
        answered = _Answered.model_validate(member)
    except ValidationError:
        return None
    message = next(_quoted(answered, batch), None)
    if message is None:
        return None
    start = message.text.encode().index(quote := answered.quote.encode())
    subject = wording_digest(answered.subject)
    return Proposal(
        statement=Statement.model_validate(answered.model_dump()),
        version=batch.conversation.version,
        position=message.position,
        message_id=message.id,
        bytes=(start, start + len(quote)),
        said_at=message.occurred_at,
        replaces=[
            known.key
            for number, known in enumerate(batch.known, 1)
            if number == answered.replaces and wording_digest(known.subject) == subject
        ],
    )


def _quoted(answered: _Answered, batch: Batch) -> Iterator[Said]:
    """The messages that hold the quotation, and at least half of the value's words. The subject's own come first."""
    words = set(_WORD_START.findall(answered.value.casefold()))
    for message in sorted(batch.quotable, key=lambda said: said.speaker != answered.subject):
        if answered.quote in message.text:
            held = words & set(_WORD_START.findall(message.text.casefold()))
            if held and 2 * len(held) >= len(words):
                yield message
