"""What the form of a question says about the evidence that it needs."""

import re

_PRESENT = re.compile(
    r"\b(?:now|nowadays|latest|newest|current(?:ly)?|present(?:ly)?|these days|most recent(?:ly)?|still|any ?more)\b"
)
_PAST = re.compile(r"\b(?:originally|initially|previously|formerly|used to|at first|earliest|before)\b")
_PAST_TENSE = re.compile(r"\b(?:did|was|were|had|ever)\b")
_WHEN = re.compile(r"^\W*when\b|\bhow long\b|\b(?:what|which) (?:date|day|time|week|month|year)\b")
_ASKS = re.compile(
    r"[?？؟]|\w['’]s\b|\b(?:who|whom|whose|what|where|how)\b"
    r"|^\W*(?:which|when|why|is|are|was|were|do|does|did|can|has|have|name|list|find|tell|compare)\b"
)
_INDIRECT = re.compile(r"\w['’]s\b|\b(?:of|in|by|to|with) the\b|(?<=\w) (?:who|whose|that|which|where|or|both)\b")


def asks_for_the_present(question: str) -> bool:
    return _PRESENT.search(question.lower()) is not None


def asks_for_the_past(question: str) -> bool:
    return _PAST.search(question.lower()) is not None


def is_in_past_tense(question: str) -> bool:
    return _PAST_TENSE.search(question.lower()) is not None


def asks_when(question: str) -> bool:
    return _WHEN.search(question.lower()) is not None


def asks(question: str) -> bool:
    """False for a statement or a few keywords, which look for text like themselves and not for a chain of facts."""
    return _ASKS.search(question.lower()) is not None


def indirections(question: str) -> int:
    """How often it describes a thing in place of naming it: "the owner of the service that failed"."""
    return len(_INDIRECT.findall(question.lower()))
