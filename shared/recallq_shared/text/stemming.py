"""A word's plain spelling, and its stem in one language."""

import re
import threading
import unicodedata
from functools import cache

import Stemmer

from recallq_shared.text.english import BASE_FORMS

_OPTIONAL_MARKS = re.compile(
    "(?<![иИ])[\u0300-\u036f]|[\u00ad\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0652\u0670\u200c\u200d]"
)
_PLAIN_LETTERS = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "þ": "th"})
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_BEFORE_ARABIC_ARTICLE = re.compile("^[وف](?=(?:[بك]?ال|لل)...)")
"""The "and" or "so" that is joined to a word. Snowball leaves it on one that has the article."""
_STEMMED = frozenset(Stemmer.algorithms())
_STEMMING = threading.Lock()


def fold(text: str) -> str:
    """The text without case or accents, and with the digits 0 to 9 for those of any script."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text))
    bare = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), bare)
    return unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN_LETTERS)


def stems_in(name: str, plain: list[str]) -> list[str]:
    """The stems of folded words. In a language that has no stemmer, they are the words."""
    if name not in _STEMMED:
        return plain
    if name == "english":
        plain = [BASE_FORMS.get(word, word) for word in plain]
    elif name == "arabic":
        plain = [_BEFORE_ARABIC_ARTICLE.sub("", word) for word in plain]
    with _STEMMING:
        return list(_stemmer(name).stemWords(plain))


@cache
def _stemmer(name: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(name, 0)
