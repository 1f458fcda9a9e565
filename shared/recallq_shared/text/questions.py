"""What the form of a question says about the evidence that it needs."""

import re

_PRESENT = re.compile(
    r"\b(?:now|nowadays|latest|newest|current(?:ly)?|present(?:ly)?|these days|most recent(?:ly)?|still|any ?more)\b"
)
_PAST = re.compile(r"\b(?:originally|initially|previously|formerly|used to|at first|earliest|before)\b")
_WHEN = re.compile(r"^\W*when\b|\bhow long\b|\b(?:what|which) (?:date|day|time|week|month|year)\b")
_ASKS = re.compile(
    r"[?？؟]|\w['’]s\b|\b(?:who|whom|whose|what|where|how)\b"
    r"|^\W*(?:which|when|why|is|are|was|were|do|does|did|can|has|have|name|list|find|tell|compare)\b"
)
_INDIRECT = re.compile(r"\w['’]s\b|\b(?:of|in|by|to|with) the\b|(?<=\w) (?:who|whose|that|which|where|or|both)\b")
_YOU = "(?:you|the (?:assistant|bot))"
_SAY = "say|tell|mention|recommend|suggest|give|provide|list|write|explain|advise|propose|describe|come up|send|make"
_SAID = "said|told|gave|wrote|made|sent|came up|(?!need|interested|used)\\w{2,}ed"
_WHAT_YOU_SAID = re.compile(
    rf"\b(?:did {_YOU} (?:{_SAY})|{_YOU}(?:['’]ve| have| had)? (?:{_SAID})"
    r"|(?:your|the (?:assistant|bot)['’]s) (?:\w+ )?(?:advice|answer|list|recommendation|reply|response|suggestion)s?"
    r"|(?:our|the) (?:previous|last|earlier) (?:\w+ )?(?:chat|conversation|discussion)|we (?:discussed|talked about))\b"
)
_NUMBER = re.compile(
    r"\b(?:how (?:many|much|long|old|far|large|big)|amounts?|percent(?:age)?|number of|total|price|cost|rate|limit)\b"
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|this|these|those|he|she|him|her|his|ones?|else|other|more|also|too|instead|same)\b"
    r"|\b(?:that|there)\W*$|\b(?:is|does|do|was|about|of|for|with) that\b"
    r"|^\W*(?:and|but|so|no|(?:what|how) about|i mean)"
)


def asks_for_the_present(question: str) -> bool:
    return _PRESENT.search(question.lower()) is not None


def asks_for_the_past(question: str) -> bool:
    return _PAST.search(question.lower()) is not None


def asks_when(question: str) -> bool:
    return _WHEN.search(question.lower()) is not None


def asks(question: str) -> bool:
    """False for a statement or a few keywords, which look for text like themselves and not for a chain of facts."""
    return _ASKS.search(question.lower()) is not None


def indirections(question: str) -> int:
    """How often it describes a thing in place of naming it: "the owner of the service that failed"."""
    return len(_INDIRECT.findall(question.lower()))


def is_about_the_assistant(question: str) -> bool:
    """It asks what the assistant said, as in "which hotel did you suggest?", and not for new advice."""
    return _WHAT_YOU_SAID.search(question.lower()) is not None


def asks_for_a_number(question: str) -> bool:
    return _NUMBER.search(question.lower()) is not None


def refers_back(question: str) -> bool:
    """It has a word that stands for something said before: "how much does it cost?"."""
    return _REFERS_BACK.search(question.lower()) is not None
