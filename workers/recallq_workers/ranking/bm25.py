"""BM25 over postings, and the arrays that ranking works in: item IDs, and a score for each."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from recallq_shared.text.english import FRAMING_WORDS
from recallq_shared.text.words import stems
from recallq_workers.ranking import constants
from recallq_workers.ranking.corpus import Corpus, Postings

Ids = NDArray[np.int32]
Scores = NDArray[np.float64]

FRAMING = frozenset(stems(sorted(FRAMING_WORDS), "english"))


class Words:
    """Some words to search for, with their idf in one brain."""

    def __init__(self, corpus: Corpus, postings: Mapping[str, Postings], words: Sequence[str], most: int) -> None:
        """Keeps the `most` rarest of the words. `postings` has an entry for each, and may have more."""
        self._corpus, self.postings = corpus, postings
        self.size = max(corpus.size, 1)
        self._mean_length = max(corpus.mean_length, 1.0)
        self.words = sorted(words, key=lambda word: (postings[word].frequency or math.inf, word))[:most]
        """Rarest first; those that the brain lacks come last."""
        self.idf = np.array([self.idf_of(postings[word].frequency) for word in self.words])
        self.idf *= [constants.FRAMING_WEIGHT if word in FRAMING else 1.0 for word in self.words]
        self.max_idf = self.idf_of(1)
        self.shares = self.idf / max(float(self.idf.sum()), 1e-9)
        """Each word's idf, as a share of the sum over all the words."""

    def idf_of(self, frequency: int) -> float:
        """BM25's inverse document frequency. A term that the brain lacks counts as one that it has once."""
        frequency = min(max(frequency, 1), self.size)
        return math.log(1 + (self.size - frequency + 0.5) / (frequency + 0.5))

    def counts(self, ids: Ids) -> NDArray[np.uint8]:
        """How often each word stands in each item: a row for a word, a column for an item."""
        shape = (len(self.words), len(ids))
        found, counts = np.full(shape, -1, np.int32), np.zeros(shape, np.uint8)
        for row, word in enumerate(self.words):
            postings = self.postings[word].for_look_up()
            if len(postings.items):
                at = postings.items.searchsorted(ids)
                found[row] = postings.items.take(at, mode="clip")
                counts[row] = postings.counts.take(at, mode="clip")
        return np.asarray(counts * (found == ids))

    def bm25(self, ids: Ids) -> Scores:
        """Each word's part in each item's score, laid out as `counts` is."""
        return np.asarray(self.saturate(self.counts(ids), ids) * self.idf[:, None])

    def saturate(self, counts: NDArray[np.number], ids: Ids) -> Scores:
        """BM25's term-frequency factor: a repeat counts for less each time, and a long item for less."""
        penalty, saturation = constants.BM25_LENGTH_PENALTY, constants.BM25_SATURATION
        lengths = np.maximum(self._corpus.lengths(ids) / self._mean_length, constants.BM25_SHORTEST)
        damping = saturation * (1 - penalty) + lengths * (saturation * penalty)
        return np.asarray(counts * (saturation + 1) / (counts + damping), np.float64)


def as_ids(ids: Sequence[int]) -> Ids:
    return np.array(ids, np.int32)


def holds(postings: Postings, ids: Ids) -> NDArray[np.bool_]:
    """`ids` must be eligible, here and wherever else this module takes them."""
    if not len(items := postings.for_look_up().items):
        return np.zeros(len(ids), np.bool_)
    return np.asarray(items.take(items.searchsorted(ids), mode="clip") == ids)


def holding_all(lists: Sequence[Postings]) -> Ids:
    ids = min(lists, key=lambda postings: len(postings.items)).items
    for postings in lists:
        ids = ids[holds(postings, ids)]
    return ids


def joined(postings: Postings, others: Ids) -> Postings:
    """The postings with the other items added, each with a count of 1."""
    new = others[~holds(postings, others)]
    items = np.concatenate((postings.items, new))
    order = items.argsort()
    counts = np.concatenate((postings.counts, np.ones(len(new), np.uint8)))
    return Postings(postings.frequency + len(new), items[order], counts[order])


def held_by_any(lists: Sequence[Postings], ids: Ids) -> Scores:
    held = np.zeros(len(ids))
    for postings in lists:
        if not postings.is_empty():
            held[holds(postings, ids)] = 1.0
    return held


def summed(ids: Sequence[Ids], scores: Sequence[Scores]) -> tuple[Ids, Scores]:
    """Each item once, with the sum of its scores."""
    if len(ids) < 2:
        return (ids[0], scores[0]) if ids else (np.empty(0, np.int32), np.empty(0))
    distinct, where = np.unique(np.concatenate(ids), return_inverse=True)
    return distinct, np.bincount(where, np.concatenate(scores), len(distinct)).astype(np.float64)
