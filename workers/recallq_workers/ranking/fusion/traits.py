"""Facts about an item that no question changes."""

import math
import re
from typing import NamedTuple

from recallq_shared.text import messages
from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.corpus import Item, per_item

_CONTENTS_HEADING = re.compile(r"\W*(?:table of )?contents\W*", re.IGNORECASE)
_CONTENTS_LINE = re.compile(r"[-*+\d. \t]*+\[[^\]]++\]\([^)]*+\)\s*$|.*(?:\. ?\. ?\.|…)\s*+\d{1,4}\s*$")
_FEWEST_ENTRIES = 3


class Traits(NamedTuple):
    identity: tuple[object, ...]
    """Duplicates share it: the same text, from the same speaker and, for a message, on the same day."""
    is_statement: bool
    """It tells how things stood at one time: a person's message that does more than ask, or a brief dated note."""
    length: float
    """For a person's message, the log of its length against that of a usual one. Otherwise 0."""
    is_personal: bool
    """It is a person's message, and states something in the first person."""
    is_acknowledgement: bool
    is_non_answer: bool
    is_contents: bool
    """It is a table of contents."""


@per_item
def traits_of(item: Item) -> Traits:
    text, is_message = item.text, item.message_id is not None
    by_person = is_message and item.role not in terms.ROLES
    is_note = item.kind == "fragment" and not is_message and len(text) <= constants.LONG_MESSAGE
    length = min(max(len(text), constants.BRIEF_MESSAGE), constants.LONG_MESSAGE) / constants.USUAL_MESSAGE
    day = item.occurred_at.date() if is_message and item.occurred_at else None
    section = (item.heading or "").rpartition(" > ")[2]
    return Traits(
        # Equal claims can differ in review or time, and equal functions are each an answer.
        identity=(" ".join(text.split()), item.speaker, day) if item.kind == "fragment" else (item.key,),
        is_statement=(by_person and terms.ONLY_ASKS not in item.terms) or (is_note and item.occurred_at is not None),
        length=math.log(length) * by_person,
        is_personal=by_person and messages.is_personal(text),
        is_acknowledgement=is_message and messages.is_acknowledgement(text),
        is_non_answer=item.role == "assistant" and messages.is_non_answer(text),
        is_contents=not is_message and (_lists_sections(text) or _CONTENTS_HEADING.fullmatch(section) is not None),
    )


def _lists_sections(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    needed = max(_FEWEST_ENTRIES, len(lines) * 2 / 3)
    return len(lines) >= needed and sum([_CONTENTS_LINE.match(line) is not None for line in lines]) >= needed
