"""The languages that a brain's words can be in.

A brain's `language` is one of their names, or several joined by `+`, or `none`.
"""

import unicodedata
from functools import lru_cache

from recallq_shared.text import DEFAULT_LANGUAGE

NO_LANGUAGE = "none"
LATIN = "LATIN"

_BY_SCRIPT = {
    LATIN: """english:en basque:eu catalan:ca czech:cs danish:da dutch:nl esperanto:eo estonian:et finnish:fi french:fr
        german:de hungarian:hu icelandic:is indonesian:id irish:ga italian:it latvian:lv lithuanian:lt malay:ms
        norwegian:nb polish:pl portuguese:pt romanian:ro serbian:sh sesotho:st slovak:sk slovenian:sl spanish:es
        swedish:sv turkish:tr vietnamese:vi porter:en dutch_porter:nl""",
    "CYRILLIC": "russian:ru bulgarian:bg macedonian:mk serbian:sh ukrainian:uk",
    "ARABIC": "arabic:ar persian:fa urdu:ur",
    "DEVANAGARI": "hindi:hi nepali:ne",
    "HEBREW": "hebrew:he yiddish:yi",
    "CJK": "chinese:zh japanese:ja",
    "HIRAGANA": "japanese:ja",
    "HANGUL": "korean:ko",
    "THAI": "thai:th",
    "GREEK": "greek:el",
    "ARMENIAN": "armenian:hy",
    "BENGALI": "bengali:bn",
    "TAMIL": "tamil:ta",
}
"""Snowball's name and wordfreq's code for each, under the first word of its letters' Unicode names. The most widely
written comes first."""

WRITTEN_IN = {script: [each.split(":")[0] for each in listed.split()] for script, listed in _BY_SCRIPT.items()}
CODES = dict(each.split(":") for listed in _BY_SCRIPT.values() for each in listed.split())


def is_language(language: str) -> bool:
    names = language.split("+")
    return language == NO_LANGUAGE or (len(set(names)) == len(names) and all(name in CODES for name in names))


@lru_cache(maxsize=10_000)
def script_of(character: str) -> str:
    """Anything but a letter counts as Latin."""
    if character.isascii() or not character.isalpha():
        return LATIN
    return unicodedata.name(unicodedata.normalize("NFKC", character)[0], LATIN).split()[0]


@lru_cache(maxsize=1000)
def written_in(script: str, language: str) -> tuple[str, ...]:
    """Those of a brain's languages that use the script."""
    return tuple(name for name in language.split("+") if name in WRITTEN_IN.get(script, ()))


def usual_language(script: str) -> str:
    return WRITTEN_IN.get(script, [DEFAULT_LANGUAGE])[0]
