"""What published word frequencies say of a word: how common it is, and whether it is a name.

A frequency is on the Zipf scale: 3 is once in a million words, and each step is ten times as often.
"""

import math
import statistics
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import islice

import numpy as np
import wordfreq
from cachetools import cached

from recallq_shared.text import DEFAULT_LANGUAGE
from recallq_shared.text.english import STOP_WORDS
from recallq_shared.text.languages import CODES, script_of, usual_language, written_in
from recallq_shared.text.stemming import fold, stems_in

KNOWN, COMMON, EVERYDAY = 3.0, 4.5, 5.0
"""The frequencies of about the 30,000th, the 3,000th and the 1,000th word of English."""

STOP_WORDS_AMONG = 100
"""Published lists of stop words go as far as "work" and "life". Only those among this many commonest words count."""

_LISTED = frozenset(wordfreq.available_languages("small"))
_NOT_READ = {"zh", "ja", "ko"}
"""They are indexed by pairs of characters, so nothing is asked about their words."""
_ISO_CODES = {"nb": "no", "sh": "hr"}
_ABROAD = ("de", "es", "pl")
"""A language of each large family that shares English's alphabet, and so its spellings of names."""


class WordKind(Enum):
    NAME = auto()
    """`tobias`, `paris`."""
    NAME_OR_WORD = auto()
    """`mark`, `rose`."""
    RARE = auto()
    """Too rare to judge: most surnames and product names, and some jargon."""
    ORDINARY = auto()


class _Table:
    """Frequencies under the hashes of their words, in a tenth of the memory that a dict would take."""

    def __init__(self, frequencies: Mapping[str, float]) -> None:
        hashes = np.fromiter(map(hash, frequencies), np.int64)
        order = hashes.argsort()
        self._hashes, self._zipfs = hashes[order].data, np.fromiter(frequencies.values(), np.float32)[order].data

    def __getitem__(self, word: str) -> float:
        at = bisect_left(self._hashes, hash(word), hi=len(self._hashes) - 1)
        return self._zipfs[at] if self._hashes[at] == hash(word) else 0.0


def zipf(word: str, language: str) -> float:
    """The frequency of a folded word, or 0 if it is not listed. Common misspellings are listed too."""
    return _list_of(_listed_language(word, language))[word]


def stem_zipf(word: str, language: str) -> float:
    """The frequency of a folded word and its other forms together."""
    name = _listed_language(word, language)
    return max(_list_of(name)[word], _families(name)[stems_in(name, [word])[0]])


def language_of_word(word: str, language: str) -> str:
    """The one of a brain's languages in which a folded word is commonest. If none has its script, the usual one."""
    script = script_of(word[:1])
    return likeliest([word], written_in(script, language) or [usual_language(script)])


def likeliest(plain: Sequence[str], names: Sequence[str]) -> str:
    """The language in which the folded words are commonest. A tie goes to the first."""
    if len(names) == 1:
        return names[0]
    return max(names, key=lambda name: sum(_list_of(name)[word] for word in plain) if _code(name) else 0.0)


@cache
def stop_words(name: str) -> frozenset[str]:
    """Folded. A language that has no frequency list has none."""
    code = CODES[name]
    if code == "en":
        return STOP_WORDS
    commonest = [word for word, _ in islice(_listed(code, "small"), STOP_WORDS_AMONG)] if code in _LISTED else []
    return published_stop_words(_ISO_CODES.get(code, code)).intersection(commonest)


@cache
def published_stop_words(code: str) -> frozenset[str]:
    """The whole list for an ISO code, folded. The package reads all its lists at once, and English needs none."""
    import stopwordsiso

    return frozenset(map(fold, stopwordsiso.stopwords(code)))


@lru_cache(maxsize=30_000)
def kind_of(word: str, language: str) -> WordKind:
    """What a folded word is, when its capital or the lack of one says nothing."""
    own, inflected = zipf(word, language), stem_zipf(word, language)
    if _is_name(word, own):
        # A name has no other forms, such as `marks` and `marked`, to add to its stem's count.
        return WordKind.NAME_OR_WORD if own >= COMMON and inflected - own > 0.1 else WordKind.NAME
    return WordKind.RARE if inflected < KNOWN else WordKind.ORDINARY


def _is_name(word: str, frequency: float) -> bool:
    """The lists have no capitals. But a name often owns things, and unlike `team` is as common in other languages."""
    english = _words("en", "best")
    owning = english[f"{word}'s"]
    # After an s, most people write the apostrophe alone.
    if not owning or english[word] - owning > (2.7 if word.endswith("s") else 2.0):
        return False
    abroad = statistics.median(max(_words(code, "small")[word], KNOWN) for code in _ABROAD)
    return max(frequency, english[word]) - abroad <= 1.0


def _listed_language(word: str, language: str) -> str:
    """English stands in for any that is not the brain's, so that a stray foreign word loads no list."""
    if language == DEFAULT_LANGUAGE or not (own := written_in(script_of(word[:1]), language)):
        return DEFAULT_LANGUAGE
    return likeliest([word], own)


@cache
def _code(name: str) -> str | None:
    return CODES[name] if CODES[name] in _LISTED - _NOT_READ else None


@cache
def _list_of(name: str) -> _Table:
    """The English one stands in for a list that does not exist."""
    return _words(_code(name) or "en", "best")


def _listed(code: str, size: str) -> Iterator[tuple[str, float]]:
    """Commonest first. `zipf_frequency` would keep the whole list in memory, twice."""
    for band, words in enumerate(wordfreq.read_cBpack(wordfreq.available_languages(size)[code])):
        frequency = wordfreq.cB_to_zipf(-band)
        yield from ((fold(word), frequency) for word in words)


@cached({}, condition=threading.Condition())
def _words(code: str, size: str) -> _Table:
    frequencies: dict[str, float] = {}
    for word, frequency in _listed(code, size):
        frequencies.setdefault(word, frequency)
    return _Table(frequencies)


@cached({}, condition=threading.Condition())
def _families(name: str) -> _Table:
    """For each stem, the frequency of all its words together."""
    counts: Counter[str] = Counter()
    for word, frequency in _listed(_code(name) or "en", "best"):
        if frequency < KNOWN - 1:
            break
        if word.isalpha():
            counts[stems_in(name, [word])[0]] += round(10**frequency)
    return _Table({stem: math.log10(count) for stem, count in counts.items()})


def warm(language: str) -> None:
    """Read the lists now, so that the first recall does not wait for them."""
    for name in filter(CODES.__contains__, language.split("+")):
        _families(name)
        _list_of(name)
    for code in _ABROAD:
        _words(code, "small")
