"""Acronyms that a text spells out."""

import re
from collections.abc import Iterator

from recallq_shared.text.english import STOP_WORDS

_ACRONYM = r"[A-Z][A-Za-z]?[A-Z]{1,5}"
_AFTER_ITS_WORDS = re.compile(rf" \\?\(({_ACRONYM})s?\\?\)")
_BEFORE_ITS_WORDS = re.compile(rf"\b({_ACRONYM})s?(?: \\?\(|: | [-–—=] |,? (?:stands for|is short for|means|or) )")
_WORD = re.compile(r"[^\W\d_]+")
_REACH = 100
"""How many characters beside an acronym are searched for its words."""


def initials(phrase: str) -> str:
    """`sre` for `Site Reliability Engineering`. Stop words give no letter."""
    return "".join(word[0] for word in _WORD.findall(phrase.lower()) if word not in STOP_WORDS)


def definitions(text: str) -> Iterator[tuple[str, str]]:
    """Each acronym, in lower case, with its words: from `paid time off (PTO)`, or `PTO stands for paid time off`."""
    for found in _AFTER_ITS_WORDS.finditer(text):
        before = _WORD.findall(text, max(found.start() - _REACH, 0), found.start())
        yield from _first_fit(found[1], [before[-count:] for count in range(2, len(before) + 1)])
    for found in _BEFORE_ITS_WORDS.finditer(text):
        after = _WORD.findall(text, found.end(), found.end() + _REACH)
        yield from _first_fit(found[1], [after[:count] for count in range(2, len(after) + 1)])


def _first_fit(acronym: str, runs: list[list[str]]) -> list[tuple[str, str]]:
    letters = acronym.lower()
    for run in runs[: len(letters) + 2]:
        phrase = " ".join(run)
        if letters in (initials(phrase), "".join(word[0] for word in run).lower()):
            return [(letters, phrase)]
    return []
