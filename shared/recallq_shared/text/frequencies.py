"""What published word frequencies say of a word: how common it is, and whether it is a name.

A frequency is on the Zipf scale: 3 is once in a million words, and each step is ten times as often.
"""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cache, lru_cache

import numpy as np
import wordfreq

from recallq_shared.text.words import fold, stems

KNOWN, COMMON, EVERYDAY = 3.0, 4.5, 5.0
"""The frequencies of about the 30,000th, the 3,000th and the 1,000th word of English."""

_CODES = {
    "arabic": "ar", "catalan": "ca", "czech": "cs", "danish": "da", "dutch": "nl", "dutch_porter": "nl",
    "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hindi": "hi", "hungarian": "hu",
    "indonesian": "id", "italian": "it", "lithuanian": "lt", "norwegian": "nb", "persian": "fa", "polish": "pl",
    "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "sh", "spanish": "es", "swedish": "sv",
    "tamil": "ta", "turkish": "tr",
}  # fmt: skip
"""wordfreq's code for each stemmer's language. Any other language is read by the English list."""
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
        self._hashes, self._zipfs = hashes[order], np.fromiter(frequencies.values(), np.float32)[order]

    def __getitem__(self, word: str) -> float:
        at = min(int(self._hashes.searchsorted(hash(word))), len(self._hashes) - 1)
        return float(self._zipfs[at]) if self._hashes[at] == hash(word) else 0.0


def zipf(word: str, language: str) -> float:
    """The frequency of a folded word, or 0 if it is not listed. Common misspellings are listed too."""
    return _words(_CODES.get(language, "en"), "best")[word]


def stem_zipf(word: str, language: str) -> float:
    """The frequency of a folded word and its other forms together."""
    return max(zipf(word, language), _families(language)[stems([word], language)[0]])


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


def _listed(code: str, size: str) -> Iterator[tuple[str, float]]:
    """Commonest first. `zipf_frequency` would keep the whole list in memory, twice."""
    for band, words in enumerate(wordfreq.read_cBpack(wordfreq.available_languages(size)[code])):
        frequency = wordfreq.cB_to_zipf(-band)
        yield from ((fold(word), frequency) for word in words)


@cache
def _words(code: str, size: str) -> _Table:
    frequencies: dict[str, float] = {}
    for word, frequency in _listed(code, size):
        frequencies.setdefault(word, frequency)
    return _Table(frequencies)


@cache
def _families(language: str) -> _Table:
    """For each stem, the frequency of all its words together."""
    counts: Counter[str] = Counter()
    for word, frequency in _listed(_CODES.get(language, "en"), "best"):
        if frequency < KNOWN - 1:
            break
        if word.isalpha():
            counts[stems([word], language)[0]] += round(10**frequency)
    return _Table({stem: math.log10(count) for stem, count in counts.items()})


def warm(language: str) -> None:
    """Read the lists now, so that the first recall does not wait for them."""
    _families(language)
    zipf("", language)
    for code in _ABROAD:
        _words(code, "small")
