"""A question as the index sees it: its words with their rarity, and the speakers and dates that it names."""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallq_shared.text import dates, names, questions
from recallq_shared.text.words import keywords
from recallq_workers.ranking import terms, weights
from recallq_workers.ranking.corpus import Corpus, Item, Postings
from recallq_workers.ranking.findings import Question

Ids = NDArray[np.int32]
Scores = NDArray[np.float64]

MAX_WORDS = 128
"""A longer question is read by its rarest words."""
MAX_PERIODS = 4
PHRASE_GAP = 12
"""How many characters may lie between two stems of a phrase: an ending, and a short word or two."""
TOLD_WITHIN_DAYS = 7
"""People tell of an event in the days after it, so a date's pull fades over this long."""


class _Parsed(NamedTuple):
    words: Sequence[str]
    tokens: Sequence[names.Token]
    asks: bool
    indirect: float
    periods: Sequence[dates.Period]
    speakers: Sequence[str]
    days: Sequence[str]


@lru_cache(maxsize=64)
def _parse(text: str, language: str, now: datetime) -> _Parsed:
    """Three stages read each question."""
    tokens, asks, periods = names.tokens(text), questions.asks(text), dates.periods(text, now)[:MAX_PERIODS]
    speakers = list(dict.fromkeys(terms.SPEAKER + word for token in tokens for word in token.words))[:MAX_WORDS]
    days = list(dict.fromkeys(term for period in periods for term in _date_terms(period)))
    indirect = min(questions.indirections(text), 2) / 2 * asks
    return _Parsed(keywords(text, language), tokens, asks, indirect, periods, speakers, days)


class ParsedQuery:
    """Scores any items against the question from postings alone, in time that does not grow with the brain."""

    def __init__(self, corpus: Corpus, question: Question, also: Sequence[str] = ()) -> None:
        """`also` names further terms, to be fetched into `postings` in the same round trip."""
        parsed = _parse(question.text, question.language, question.now)
        words, self.tokens, self.asks, self.indirect, self.periods, speakers, days = parsed
        self._corpus = corpus
        self.postings = corpus.postings([*words, *speakers, *days, *also])
        self.days = [self.postings[term] for term in days if len(self.postings[term].items)]
        if self.days:
            relative = " ".join(period.words for period in self.periods if dates.is_relative(period))
            words = [word for word in words if word not in keywords(relative, question.language)]
        self._pairs = list(pairwise([word for word in words[:MAX_WORDS] if len(word) > 2]))
        self.size = max(corpus.size, 1)
        self._mean_length = max(corpus.mean_length, 1.0)
        self.words = sorted(words, key=lambda word: (self.postings[word].frequency or math.inf, word))[:MAX_WORDS]
        """Rarest first; those that the brain lacks come last."""
        self.rarity = np.array([self.rarity_of(self.postings[word].frequency) for word in self.words])
        self.rarest = self.rarity_of(1)
        self.shares = self.rarity / max(float(self.rarity.sum()), 1e-9)
        """Each word's share of the question, by rarity."""
        self.speakers = [self.postings[term] for term in speakers if len(self.postings[term].items)]

    def rarity_of(self, frequency: int) -> float:
        """BM25's inverse document frequency. A term that the brain lacks counts as one that it has once."""
        frequency = min(max(frequency, 1), self.size)
        return math.log(1 + (self.size - frequency + 0.5) / (frequency + 0.5))

    def bm25(self, ids: Ids) -> Scores:
        """Each word's part in each item's score: a row for a word, a column for an item."""
        shape = (len(self.words), len(ids))
        found, counts = np.full(shape, -1, np.int32), np.zeros(shape, np.uint8)
        for row, word in enumerate(self.words):
            postings = self.postings[word]
            if len(postings.items):
                at = postings.items.searchsorted(ids)
                found[row] = postings.items.take(at, mode="clip")
                counts[row] = postings.counts.take(at, mode="clip")
        return np.asarray(self.saturate(counts * (found == ids), ids) * self.rarity[:, None])

    def saturate(self, counts: NDArray[np.number], ids: Ids) -> Scores:
        penalty, saturation = weights.BM25_LENGTH_PENALTY, weights.BM25_SATURATION
        lengths = np.maximum(self._corpus.lengths(ids) / self._mean_length, weights.BM25_SHORTEST)
        damping = saturation * (1 - penalty) + lengths * (saturation * penalty)
        return np.asarray(counts * (saturation + 1) / (counts + damping), np.float64)

    def phrases_in(self, item: Item) -> float:
        """The share of the question's pairs of adjacent words that stand together in the item too."""
        pairs = [(left, right) for left, right in self._pairs if left in item.terms and right in item.terms]
        text = f"{item.title or ''} {item.heading or ''} {item.text}".lower() if pairs else ""
        return sum([_follows(text, left[:-1], right[:-1]) for left, right in pairs]) / max(len(self._pairs), 1)

    def share_in_title(self, item: Item) -> float:
        """The share of the question, by rarity, that stands in the item's title and headings."""
        above = f"{item.title or ''} {item.heading or ''}".lower()
        shares = zip(self.words, self.shares.tolist(), strict=True)
        return float(
            sum([share for word, share in shares if len(word) > 2 and word in item.terms and word[:-1] in above])
        )

    def spoken(self, ids: Ids) -> Scores:
        """1 for each item whose speaker the question names."""
        return _held_by_any(self.speakers, ids)

    def dated(self, ids: Ids) -> Scores:
        """1 for each item that occurred in or about a period that the question names."""
        return _held_by_any(self.days, ids)

    def timeliness(self, moment: datetime | None) -> float:
        """1 inside a period that the question names, and fading to 0 outside it."""
        if moment is None or not self.periods:
            return 0.0
        gaps = [period.days_from(moment.astimezone(UTC).date()) for period in self.periods]
        return max(1.0 if gap == 0 else 0.7 * math.exp(-gap / TOLD_WITHIN_DAYS if gap > 0 else gap) for gap in gaps)


def _follows(text: str, left: str, right: str) -> bool:
    at = -1
    while (at := text.find(left, at + 1)) >= 0:
        if text.find(right, at + len(left), at + len(left) + PHRASE_GAP + len(right)) >= 0:
            return True
    return False


def as_ids(ids: Sequence[int]) -> Ids:
    return np.array(ids, np.int32)


def holds(postings: Postings, ids: Ids) -> NDArray[np.bool_]:
    if not len(postings.items):
        return np.zeros(len(ids), np.bool_)
    return np.asarray(postings.items.take(postings.items.searchsorted(ids), mode="clip") == ids)


def summed(ids: Sequence[Ids], scores: Sequence[Scores]) -> tuple[Ids, Scores]:
    """Each item once, with the sum of its scores."""
    if len(ids) < 2:
        return (ids[0], scores[0]) if ids else (np.empty(0, np.int32), np.empty(0))
    distinct, where = np.unique(np.concatenate(ids), return_inverse=True)
    return distinct, np.bincount(where, np.concatenate(scores), len(distinct)).astype(np.float64)


def _held_by_any(lists: Sequence[Postings], ids: Ids) -> Scores:
    held = np.zeros(len(ids))
    for postings in lists:
        held[holds(postings, ids)] = 1.0
    return held


def _date_terms(period: dates.Period) -> Iterator[str]:
    length = (period.end - period.start).days
    if period.yearly:
        yield from (terms.any_year_term(period.start + timedelta(day)) for day in range(0, length, 27))
    elif length < 28:
        yield from (terms.day_term(period.start + timedelta(day)) for day in range(length + TOLD_WITHIN_DAYS // 2))
    else:
        yield from (terms.month_term(period.end - timedelta(day)) for day in (*range(1, min(length, 750), 27), length))
