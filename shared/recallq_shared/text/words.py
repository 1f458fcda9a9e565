"""From text to the words that BM25 counts."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache

from recallq_shared.text import DEFAULT_LANGUAGE
from recallq_shared.text.english import MONTHS
from recallq_shared.text.frequencies import language_of_word, likeliest, stop_words
from recallq_shared.text.languages import LATIN, NO_LANGUAGE, script_of, usual_language, written_in
from recallq_shared.text.stemming import fold, stems_in

MAX_WORD_CHARS = 48
"""At four bytes a character, a word still fits an index term."""

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
UNSPACED = f"{_HAN}\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\uac00-\ud7a3\uff66-\uff9f"
# `\w` leaves out combining marks, which would break a word at each accent or Indic vowel.
_MARKS = "\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff\u200c\u200d"
_PART = rf"(?:[^\W_{UNSPACED}]++|[{_MARKS}]++)++"
_LEADING_DOT = r"(?:(?<!\S)\.(?=[A-Za-z]))?"

TOKEN = re.compile(rf"[{UNSPACED}]++|{_LEADING_DOT}{_PART}(?:(?:[-./@\\]|_{{1,2}}|::){_PART})*+(?:(?:\+\+|#)(?!\w))?")
"""A word, an identifier or path with all its parts, or a run of a script that is written without spaces."""

_PARTS = re.compile(_PART)
_LETTERS = re.compile(rf"[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_IS_HAN = re.compile(f"[{_HAN}]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=\d{2})")
_VERSION = re.compile(r"[vV](\d+)\.\d")
_ISO_DAY = re.compile(r"(?:19|20)[0-9]{2}-(0[1-9]|1[0-2])-([0-3][0-9])")
_YEAR_LAST = re.compile(r"([0-3]?[0-9])([-./])([0-3]?[0-9])\2(?:19|20)[0-9]{2}")


def is_unspaced(token: str) -> bool:
    return _IS_UNSPACED.match(token) is not None


def whole(token: str) -> str:
    """One spelling for `ERR-4012` and `err4012`, and for `max_retries` and `maxRetries`."""
    folded = fold(token).replace("-", "").replace("_", "").replace("\\", "/")
    return folded[-MAX_WORD_CHARS:]


def words(text: str, language: str) -> list[str]:
    """Every word of the text, folded and stemmed. An identifier counts both whole and by its parts."""
    return [word for token in TOKEN.findall(text) for word in token_words(token, language)]


@lru_cache(maxsize=256)
def _stop_words_of(*languages: str) -> frozenset[str]:
    return frozenset().union(*map(stop_words, languages))


def keywords(text: str, language: str) -> list[str]:
    """The distinct words that say what a question is about. If it has only stop words, those."""
    tokens = TOKEN.findall(text)
    shouted = text.isupper()
    stops = _stop_words_of(*languages_of(text, language))
    content_words = [
        word
        for token in tokens
        if fold(token) not in stops or (len(token) > 1 and token.isupper() and not shouted)
        for word in token_words(token, language)
        if not (word in stops and is_unspaced(word))
    ]
    return list(dict.fromkeys(content_words or words(text, language)))


def letter_words(text: str) -> list[str]:
    """The text's runs of letters, folded. An identifier is split into its parts."""
    return [fold(word) for run in _LETTERS.findall(text) for word in _HUMP.split(run)]


def languages_of(text: str, language: str) -> list[str]:
    """For each script in the text, the likeliest of a brain's languages, or else the usual one.

    English is always a candidate, since people ask in it whatever they have stored.
    """
    if language in (DEFAULT_LANGUAGE, NO_LANGUAGE) and text.isascii():
        return [DEFAULT_LANGUAGE]
    by_script: defaultdict[str, list[str]] = defaultdict(list)
    for word in letter_words(text):
        by_script[script_of(word[:1])].append(word)
    found = []
    for script, plain in by_script.items():
        own = written_in(script, language)
        candidates = dict.fromkeys((DEFAULT_LANGUAGE, *own) if script == LATIN else own or [usual_language(script)])
        found.append(likeliest(plain, list(candidates)))
    return found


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
    if not word.isalpha() and any(character.isdigit() or character in "./+#@:" for character in word):
        return word
    return stems([word], language)[0] or word


def stems(plain: list[str], language: str) -> list[str]:
    """The stems of folded words, each in its own language. A word has one stem, whatever text it stands in."""
    if language == NO_LANGUAGE:
        return plain
    if language == DEFAULT_LANGUAGE and all(map(str.isascii, plain)):
        return stems_in(language, plain)
    return [stems_in(language_of_word(word, language), [word])[0] for word in plain]
