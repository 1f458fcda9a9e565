"""What a word that a brain does not know may have been meant as."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase

from recallq_shared.text.english import STOP_WORDS, listed
from recallq_shared.text.frequencies import KNOWN, WordKind, kind_of, stem_zipf, zipf
from recallq_shared.text.words import stems

SHORTEST_SWAPPED, SHORTEST_LENGTHENED, SHORTEST_CHANGED, SHORTEST_GARBLED = 4, 5, 6, 8
"""The letters that a word needs before two are swapped, one is added, one is left out or replaced by a likely one,
and one is replaced by any other. Nearly every short word is one slip away from another."""
SHORTEST_PART = 3
LONGEST = 24
MISSPELT_BY = 2.0
"""Frequency lists hold common misspellings. One is a hundred times rarer than its word, or more."""

_KEYS_AND_SOUNDS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "aeiouaieoayi", "kcsz")
_CONFUSED = {pair for row in _KEYS_AND_SOUNDS for pair in (*pairwise(row), *pairwise(row[::-1]))}
_RUN_ON = listed("and for from is my of our the to with")
"""Stop words that are run together with the next one. Others, such as `in` and `be`, are prefixes too."""


@lru_cache(maxsize=256)
def corrections(word: str, language: str, *, capital: bool) -> Mapping[tuple[str, ...], list[str]]:
    """The spellings that are one slip or one missing space away, under their stems.

    A real word or name has none. `capital` is whether the writer marked the word as a name.
    """
    frequency = zipf(word, language)
    if len(word) > LONGEST or frequency >= KNOWN:
        return {}
    slips = [slip for slip in _slips(word) if slip not in STOP_WORDS]
    if frequency:
        is_name = capital or kind_of(word, language) is WordKind.NAME
        slips = [] if is_name else [slip for slip in slips if _is_far_commoner(slip, word, language)]
    elif capital:
        slips = [slip for slip in slips if zipf(slip, language)]
    found: dict[tuple[str, ...], list[str]] = {}
    for slip, stem in zip(slips, stems(slips, language), strict=True):
        found.setdefault((stem,), []).append(slip)
    if not frequency and not capital:
        found |= {tuple(stems(parts, language)): [" ".join(parts)] for parts in _splits(word)}
    return found


def _is_far_commoner(slip: str, word: str, language: str) -> bool:
    """By its stem too, since `firmed` is a rare form of a common word. A rare name is no slip for a common one."""
    gaps = (frequency(slip, language) - frequency(word, language) for frequency in (zipf, stem_zipf))
    return all(gap >= MISSPELT_BY for gap in gaps) and kind_of(slip, language) is WordKind.ORDINARY


def _slips(word: str) -> Iterator[str]:
    """People seldom get the first letter wrong."""
    halves = [(word[:at], word[at:]) for at in range(1, len(word))]
    letters = sorted({*ascii_lowercase, *word})
    if len(word) >= SHORTEST_SWAPPED:
        yield from (left + right[1] + right[0] + right[2:] for left, right in halves[:-1])
    if len(word) >= SHORTEST_LENGTHENED:
        yield from (left + letter + right for left, right in halves for letter in letters)
        yield word + word[-1]
    if len(word) >= SHORTEST_CHANGED:
        for left, right in halves:
            yield left + right[1:]
            likely = [each for each in letters if len(word) >= SHORTEST_GARBLED or (right[0], each) in _CONFUSED]
            yield from (left + letter + right[1:] for letter in likely)


def _splits(word: str) -> Iterator[list[str]]:
    """The words on either side of a missing space, less a stop word."""
    for at in range(2, len(word) - 1):
        content = [part for part in (word[:at], word[at:]) if part not in _RUN_ON]
        if content and min(map(len, content)) >= SHORTEST_PART + (len(content) == 1) and STOP_WORDS.isdisjoint(content):
            yield content
