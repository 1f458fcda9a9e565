"""Relative dates such as "ayer" and "上周", from dateparser's copy of Unicode's CLDR."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from importlib import import_module
from typing import NamedTuple

from recallq_shared.text.languages import CODES
from recallq_shared.text.periods import UNITS, Period, around
from recallq_shared.text.stemming import fold
from recallq_shared.text.words import UNSPACED, languages_of

_MEANING = re.compile(r"(?P<ahead>in )?(?P<count>\d+|\\1) (?P<unit>day|week|month|year)(?: ago)?")
_LETTER = rf"[^\W{UNSPACED}]"


class _Phrase(NamedTuple):
    pattern: re.Pattern[str]
    unit: str
    sign: int
    number: int | None
    """None if the pattern's group has it."""


def relative_periods(text: str, language: str, today: date) -> Iterator[Period]:
    phrases = [phrase for name in languages_of(text, language) for phrase in _phrases(CODES[name])]
    left = fold(text) if phrases else ""
    for pattern, unit, sign, number in phrases:
        for match in pattern.finditer(left):
            with suppress(ValueError, OverflowError):
                day = today + UNITS[unit] * sign * (int(match[1]) if number is None else number)
                yield around(day, unit)._replace(misleading=match[0])
            left = left.replace(match[0], "#")


@cache
def _phrases(code: str) -> list[_Phrase]:
    """The longest first, since "the day before yesterday" holds "yesterday" in many languages."""
    if code == "en":
        return []
    try:
        info = import_module(f"dateparser.data.date_translation_data.{'hr' if code == 'sh' else code}").info
    except ModuleNotFoundError:
        return []
    written = [(meaning, re.escape(fold(each))) for meaning, ways in info["relative-type"].items() for each in ways]
    counted = info.get("relative-type-regex", {})
    written += [(meaning, fold(each)) for meaning, ways in counted.items() for each in ways]
    return [
        _Phrase(
            re.compile(rf"(?:(?<!{_LETTER})|(?=[{UNSPACED}])){pattern}(?:(?!{_LETTER})|(?<=[{UNSPACED}]))"),
            meant["unit"],
            1 if meant["ahead"] else -1,
            int(meant["count"]) if meant["count"].isdigit() else None,
        )
        for meaning, pattern in sorted(written, key=lambda pair: -len(pair[1]))
        if (meant := _MEANING.fullmatch(meaning))
    ]
