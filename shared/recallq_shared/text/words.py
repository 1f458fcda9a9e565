"""From text to the words that BM25 counts."""

import re
import threading
import unicodedata
from functools import cache, lru_cache

import Stemmer

from recallq_shared.text.english import BASE_FORMS, MONTHS, STOP_WORDS

MAX_WORD_CHARS = 48
"""At four bytes a character, a word still fits an index term."""

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_UNSPACED = f"{_HAN}\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\uac00-\ud7a3\uff66-\uff9f"
# `\w` leaves out combining marks, which would break a word at each accent or Indic vowel.
_MARKS = "\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff\u200c\u200d"
_PART = rf"(?:[^\W_{_UNSPACED}]++|[{_MARKS}]++)++"
_LEADING_DOT = r"(?:(?<!\S)\.(?=[A-Za-z]))?"

TOKEN = re.compile(rf"[{_UNSPACED}]++|{_LEADING_DOT}{_PART}(?:(?:[-./@\\]|_{{1,2}}|::){_PART})*+(?:(?:\+\+|#)(?!\w))?")
"""A word, an identifier or path with all its parts, or a run of a script that is written without spaces."""

_PARTS = re.compile(_PART)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_IS_HAN = re.compile(f"[{_HAN}]")
_OPTIONAL_MARKS = re.compile(
    "(?<![иИ])[\u0300-\u036f]|[\u00ad\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0652\u0670\u200c\u200d]"
)
_PLAIN_LETTERS = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "þ": "th"})
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=\d{2})")
_VERSION = re.compile(r"[vV](\d+)\.\d")
_ISO_DAY = re.compile(r"(?:19|20)[0-9]{2}-(0[1-9]|1[0-2])-([0-3][0-9])")
_YEAR_LAST = re.compile(r"([0-3]?[0-9])([-./])([0-3]?[0-9])\2(?:19|20)[0-9]{2}")
_STEMMING = threading.Lock()


def fold(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN_LETTERS)


def is_unspaced(token: str) -> bool:
    return _IS_UNSPACED.match(token) is not None


def whole(token: str) -> str:
    """One spelling for `ERR-4012` and `err4012`, and for `max_retries` and `maxRetries`."""
    folded = fold(token).replace("-", "").replace("_", "").replace("\\", "/")
    return folded[-MAX_WORD_CHARS:]


def words(text: str, language: str) -> list[str]:
    """Every word of the text, folded and stemmed. An identifier counts both whole and by its parts."""
    return [word for token in TOKEN.findall(text) for word in token_words(token, language)]


def keywords(text: str, language: str) -> list[str]:
    """The distinct words that say what a question is about. If it has only stop words, those."""
    tokens = TOKEN.findall(text)
    shouted = text.isupper()
    content_words = [t for t in tokens if fold(t) not in STOP_WORDS or (len(t) > 1 and t.isupper() and not shouted)]
    return list(dict.fromkeys(word for token in content_words or tokens for word in token_words(token, language)))


def token_words(token: str, language: str) -> tuple[str, ...]:
    return _analyse(token, language) if len(token) > MAX_WORD_CHARS else _remembered(token, language)


def _analyse(token: str, language: str) -> tuple[str, ...]:
    if is_unspaced(token):
        run = unicodedata.normalize("NFKC", token)
        pairs = [run[at : at + 2] for at in range(len(run) - 1)]
        return (*pairs, *_IS_HAN.findall(run)) if pairs else (run,)
    parts = _PARTS.findall(token)
    found = [_stem(fold(hump), language) for part in parts for hump in _HUMP.split(part)]
    if len(found) > 1 or parts != [token]:
        wholes = [token, *re.split(r"[/\\]|::", token), *parts, *_also_spelt(token)]
        found += dict.fromkeys(stem for piece in wholes if (stem := _stem(whole(piece), language)) not in found)
    return tuple(filter(None, found))


def _also_spelt(token: str) -> list[str]:
    """`v2.10` is asked for as `2.10`, and `2026-03-09` or `09.03.2026` as `9 March`."""
    if day := _ISO_DAY.match(token):
        return [MONTHS[int(day[1]) - 1], day[2].lstrip("0")]
    if day := _YEAR_LAST.fullmatch(token):
        orders = [(day[1], day[3]), (day[3], day[1])]
        readings = [(MONTHS[int(month) - 1], number.lstrip("0")) for number, month in orders if 0 < int(month) <= 12]
        return [word for reading in readings[: 1 if day[2] == "." else 2] for word in reading]
    return [token[1:], version[1]] if (version := _VERSION.match(token)) else []


_remembered = lru_cache(maxsize=30_000)(_analyse)


def _stem(word: str, language: str) -> str:
    word = word[:MAX_WORD_CHARS]
    if language == "none" or any(character.isdigit() or character in "./+#@:" for character in word):
        return word
    if language == "english":
        word = BASE_FORMS.get(word, word)
    with _STEMMING:
        return str(_stemmer(language).stemWord(word)) or word


def stems(plain: list[str], language: str) -> list[str]:
    """Of many folded words at once. They hold letters only."""
    if language == "none":
        return plain
    if language == "english":
        plain = [BASE_FORMS.get(word, word) for word in plain]
    with _STEMMING:
        return list(_stemmer(language).stemWords(plain))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)
