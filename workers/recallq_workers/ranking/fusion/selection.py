"""Put the pool in order, one place at a time, taking each item for what it adds to those before it.

An item can earn a place in two ways: by its own match, or by a path from an anchor. Its odds are the sum of both.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.fusion.pool import Pool
from recallq_workers.ranking.fusion.sources import source_numbers
from recallq_workers.ranking.fusion.wording import shape_of
from recallq_workers.ranking.matching import Features, Matching, weighed


class Place(NamedTuple):
    """How the items score for one place in the ranking. Each array has an entry for every item of the pool."""

    open: NDArray[np.bool_]
    """Whether the item is still to be placed."""
    added: Features
    """The values that `weights.SELECTION` weighs."""
    by_path: Features
    """The values that `weights.PATH` weighs. Empty if no path competes for this place."""
    direct: Scores
    """The log-odds by the item's own match."""
    scores: Scores
    """The log-odds by both ways together."""


class Selection:
    def __init__(self, question: Question, matching: Matching, pool: Pool, scores: Scores) -> None:
        """`scores` are the items' own. One that is ruled out has minus infinity."""
        self._question, self._matching, self._pool, self._scores = question, matching, pool, scores
        items = pool.items
        self._open = np.isfinite(scores)
        self._is_message = np.array([item.message_id is not None for item in items], np.bool_)
        self._is_fragment = np.array([item.kind == "fragment" for item in items], np.bool_) & ~self._is_message
        self._sources = source_numbers(items)
        self._source_lengths = np.log(np.minimum(pool.source_sizes, constants.LONG_SOURCE_ITEMS))
        self._is_code = np.array([shape_of(item.text).is_code for item in items], np.bool_)
        self._positions = np.array([item.position for item in items])
        self._messages = np.array([hash((item.source, item.message_id or item.id)) for item in items])
        self.path_chances = np.array([found.score if found else 0.0 for found in pool.discoveries])

        self._lacking = np.ones(len(pool.bm25))
        """1 for each word of the question that no placed item holds."""
        self._from_source, self._from_message, self._beside, self._likeness = np.zeros((4, len(items)))
        """For each item: how many placed items share its source, and its message; whether one adjoins it; and its
        greatest likeness to one."""
        self._first: int | None = None

    def places(self) -> Iterator[tuple[int, Place]]:
        """Each item's index in the pool, best first. Items past the limit are all ordered by the last scores."""
        count, limit = int(self._open.sum()), self._question.limit
        for _ in range(min(count, limit)):
            place = self._contest()
            winner = int(_compared(place).argmax())
            yield winner, place
            self._take(winner)
        if count > limit:
            place = self._contest()
            yield from ((at, place) for at in np.argsort(-_compared(place), kind="stable")[: count - limit].tolist())

    def _contest(self) -> Place:
        added = self._added() if self._first is not None else {}
        direct = self._scores + weighed(weights.SELECTION, added)
        # Paths do not compete for the first place, so the best match cannot be displaced by an item linked to it.
        if self._first is None or not self.path_chances.any():
            return Place(self._open.copy(), added, {}, direct, direct)
        by_path = self._by_path(added)
        through = np.where(self.path_chances > 0, weighed(weights.PATH, by_path), -np.inf)
        return Place(self._open.copy(), added, by_path, direct, np.logaddexp(direct, through))

    def _take(self, at: int) -> None:
        self._open[at] = False
        self._first = at if self._first is None else self._first
        same_source = self._sources == self._sources[at]
        self._lacking = self._lacking * (self._pool.bm25[:, at] == 0)
        self._from_source = self._from_source + same_source
        self._from_message = self._from_message + (self._messages == self._messages[at])
        self._beside = np.maximum(self._beside, same_source & (np.abs(self._positions - self._positions[at]) == 1))
        self._likeness = np.maximum(self._likeness, self._pool.likeness[at])

    def _added(self) -> Features:
        matching, bm25, form = self._matching, self._pool.bm25, self._matching.query.form
        is_text, is_message = ~self._is_message, self._is_message
        new = self._lacking @ bm25
        novelty = new * (matching.by_words / matching.best_bm25)
        repeat = 2 - 2 * 0.5**self._from_source
        features = {"novelty" if form.asks else "novelty_statement": novelty * is_text}
        features["like_placed"] = self._likeness * is_text
        features["adjoins"] = self._beside * self._is_fragment
        if "exact" in self._pool.features and form.asks:
            features["newly_named"] = self._pool.features["exact"] * new / (bm25.sum(axis=0) + 1e-9) * is_text
        if self._question.source_diversity:
            features["repeat"] = repeat * self._is_fragment
            features["repeat_long"] = features["repeat"] * self._source_lengths
            features["repeat_code"] = features["repeat"] * self._is_code
        if is_message.any():
            features["novelty_message"] = novelty * is_message
            features["like_placed_message"] = self._likeness * is_message
            features["same_message"] = self._from_message
            features["same_conversation"] = repeat * is_message * form.gathers
        return features

    def _by_path(self, added: Features) -> Features:
        changing = {
            "unfinished": np.full(len(self._scores), self._lacking @ self._matching.query.shares),
            "same_source": (self._from_source > 0) * 1.0,
        }
        changing |= {name: added[name] for name in ("novelty", "same_message") if name in added}
        return self._steady_path_features | changing

    @cached_property
    def _steady_path_features(self) -> Features:
        """Those that are the same for every place after the first."""
        own, form, ones = self._pool.features, self._matching.query.form, np.ones(len(self._scores))
        assert self._first is not None
        features = {
            "bias": ones,
            "chance": np.log(self.path_chances + 1e-12),
            "indirect": ones * form.indirect,
            "statement": ones * (not form.asks),
            "first": ones * self._scores[self._first],
            "message": self._is_message * 1.0,
            "long_source": self._source_lengths * ~self._is_message,
            "nameless": ones * self._matching.nameless,
        }
        return features | {name: own[name] for name in ("lexical", "semantic") if name in own}


def _compared(place: Place) -> Scores:
    """Rounded, so that the last bits of a sum cannot decide. A tie goes to the lower key."""
    return np.where(place.open, place.scores.round(6), -np.inf)
