"""The kinds of term in the inverted index. A word stands as it is; every other kind starts with its own mark."""

from datetime import date
from enum import IntEnum

from recallq_shared.text import links

NAME = "@"
"""The item mentions this name. The count is `MARKED`, or `GUESSED` if no capital or shape marks it as one."""
GUESSED, MARKED = 1, 2
SUBJECT = "#"
"""The item is about this name. The count is its `Aboutness`."""
SOURCE = "/"
"""The item is part of the source with this address."""
POINTS_AT = ">"
"""The item links to this address or name, or records a relation whose object it is. The count tells which."""
LINKED, RECORDED = 1, 2
POINTS_FROM = "<"
"""The item records a relation whose subject is this name."""
SPEAKER = "!"
"""This name, or one word of it, is the speaker's."""
DATE = "~"
"""The item occurred on this day, in this month, or in this month of some year."""
TOLD = "*"
"""The item speaks of this day or month: "last Saturday", counted from when it was said."""
ACRONYM = "="
"""The item spells these letters out. The count is `DEFINED`, or `INITIALS` if they are only a name's initials."""
INITIALS, DEFINED = 1, 2
ONLY_ASKS = "^asks"
"""The item is a person's message, and each of its sentences is a question."""
ROLES = {role: "^" + role for role in ("assistant", "system", "tool")}
"""The item is a message in this role. A person's messages have none of them."""


class Aboutness(IntEnum):
    """Why an item counts as being about a name, from the weakest reason to the strongest."""

    SHORTENED = 1
    HEADING = 2
    CONTINUED = 3
    """The name is its source's title, and it is not the source's first fragment."""
    OPENING = 4
    TITLE = 5


def source_term(source: str) -> str:
    return SOURCE + links.address(source)


def told(date_term: str) -> str:
    return TOLD + date_term.removeprefix(DATE)


def day_term(day: date) -> str:
    return DATE + day.isoformat()


def month_term(day: date) -> str:
    return DATE + day.isoformat()[:7]


def any_year_term(day: date) -> str:
    return DATE + day.isoformat()[4:7]
