"""Put the pool in order, one place at a time, taking each item for what it adds to those before it.

An item can earn a place in two ways: by its own match, or by a path from an anchor. Its odds are the sum of both.
"""

from collections.abc import Iterator, Mapping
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

# The rows of the state, which says how each item stands to those that are placed.
_ROWS = range(7)
(
    _NEW,  # Its BM25 for the words that no placed item holds.
    _UNFINISHED,  # Those words' share of the question. It is the same for every item.
    _SIMILARITY,  # Its greatest similarity to a placed item.
    _BESIDE,  # 1 if it adjoins one.
    _REPEAT,  # 1 if one is of its source, and rising towards 2 with more.
    _SAME_SOURCE,  # 1 if any is.
    _SAME_MESSAGE,  # How many are of its message.
) = _ROWS

Term = tuple[int, NDArray[np.floating] | NDArray[np.bool_] | float]
"""A feature that changes from place to place: a row of the state, times a factor that does not change."""


class Contest(NamedTuple):
    """How the items score for one place in the ranking. Each array has an entry for every item of the pool."""

    open: NDArray[np.bool_]
    """Whether the item is still to be placed."""
    state: Scores | None
    """None for the first place."""
    direct: Scores
    """The log-odds by the item's own match."""
    scores: Scores
    """The log-odds by both ways together."""


class Ordering:
    def __init__(self, question: Question, matching: Matching, pool: Pool, scores: Scores) -> None:
        """`scores` are the items' own. One that is ruled out has minus infinity."""
        self._question, self._matching, self._pool, self._scores = question, matching, pool, scores
        items = pool.items
        self._is_message = np.array([item.message_id is not None for item in items], np.bool_)
        self._source_lengths = np.log(np.minimum(pool.source_sizes, constants.LONG_SOURCE_ITEMS))
        self.path_chances = np.array([found.score if found else 0.0 for found in pool.discoveries])
        self._has_paths = bool(self.path_chances.any())
        self._terms = self._selection_terms()
        self._path_terms: dict[str, Term] = {"unfinished": (_UNFINISHED, 1.0), "same_source": (_SAME_SOURCE, 1.0)}
        self._path_terms |= {name: self._terms[name] for name in ("novelty", "same_message") if name in self._terms}

    def places(self) -> Iterator[tuple[int, Contest]]:
        """Each item's index in the pool, best first. Items past the limit are all ordered by the last scores."""
        is_open = np.isfinite(self._scores)
        count, limit = int(is_open.sum()), self._question.limit
        placed, direct_weights = _Placed(self._matching, self._pool), self._by_row(weights.SELECTION, self._terms)
        if self._has_paths:
            path_weights, steady = self._by_row(weights.PATH, self._path_terms), self._steady_path_features()
            path_base = np.where(self.path_chances > 0, weighed(weights.PATH, steady), -np.inf)
        # Paths do not compete for the first place, so the best match cannot be displaced by an item linked to it.
        place = Contest(is_open, None, self._scores, self._scores)
        for _ in range(min(count, limit)):
            winner = int(_compared(place).argmax())
            yield winner, place
            state, is_open = placed.add(winner), place.open.copy()
            is_open[winner] = False
            scores = direct = self._scores + (direct_weights * state).sum(axis=0)
            if self._has_paths:
                scores = np.logaddexp(direct, path_base + (path_weights * state).sum(axis=0))
            place = Contest(is_open, state, direct, scores)
        if count > limit:
            yield from ((at, place) for at in np.argsort(-_compared(place), kind="stable")[: count - limit].tolist())

    def added(self, place: Contest) -> Features:
        """The values that `weights.SELECTION` weighs."""
        return {} if place.state is None else _values(self._terms, place.state)

    def by_path(self, place: Contest) -> Features:
        """The values that `weights.PATH` weighs. Empty if no path competes for the place."""
        if place.state is None or not self._has_paths:
            return {}
        return self._steady_path_features() | _values(self._path_terms, place.state)

    def _by_row(self, table: Mapping[str, float], terms: Mapping[str, Term]) -> Scores:
        """What each entry of the state counts for, so that a place takes one product however many terms there are."""
        summed = np.zeros((len(_ROWS), len(self._scores)))
        for name, (row, factor) in terms.items():
            summed[row] += table[name] * factor
        return summed

    def _selection_terms(self) -> dict[str, Term]:
        matching, pool, form = self._matching, self._pool, self._matching.query.form
        is_text, is_message = ~self._is_message, self._is_message
        is_fragment = np.array([item.kind == "fragment" for item in pool.items], np.bool_) & is_text
        per_bm25 = matching.by_words / matching.best_bm25
        terms: dict[str, Term] = {
            "novelty" if form.asks else "novelty_statement": (_NEW, per_bm25 * is_text),
            "like_placed": (_SIMILARITY, is_text),
            "adjoins": (_BESIDE, is_fragment),
        }
        if "exact" in pool.features and form.asks:
            terms["newly_named"] = _NEW, pool.features["exact"] / (pool.bm25.sum(axis=0) + 1e-9) * is_text
        if self._question.source_diversity:
            is_code = np.array([shape_of(item.text).is_code for item in pool.items], np.bool_)
            terms["repeat"] = _REPEAT, is_fragment
            terms["repeat_long"] = _REPEAT, is_fragment * self._source_lengths
            terms["repeat_code"] = _REPEAT, is_fragment & is_code
        if is_message.any():
            terms["novelty_message"] = _NEW, per_bm25 * is_message
            terms["like_placed_message"] = _SIMILARITY, is_message
            terms["same_message"] = _SAME_MESSAGE, 1.0
            terms["same_conversation"] = _REPEAT, is_message & form.gathers
        return terms

    def _steady_path_features(self) -> Features:
        """Those that are the same for every place after the first."""
        own, form, ones = self._pool.features, self._matching.query.form, np.ones(len(self._scores))
        features = {
            "bias": ones,
            "chance": np.log(self.path_chances + 1e-12),
            "indirect": ones * form.indirect,
            "statement": ones * (not form.asks),
            "first": ones * self._scores[self._scores.round(6).argmax()],
            "message": self._is_message * 1.0,
            "long_source": self._source_lengths * ~self._is_message,
            "nameless": ones * self._matching.nameless,
        }
        return features | {name: own[name] for name in ("lexical", "semantic") if name in own}


class _Placed:
    """The items that have been placed so far."""

    def __init__(self, matching: Matching, pool: Pool) -> None:
        self._pool, self._shares = pool, matching.query.shares
        self._sources, self._positions = source_numbers(pool.items), np.array([item.position for item in pool.items])
        self._messages = np.array([hash((item.source, item.message_id or item.id)) for item in pool.items])
        self._lacking = np.ones(len(pool.bm25))
        """1 for each word of the question that no placed item holds."""
        self._state = np.zeros((len(_ROWS), len(pool.items)))

    def add(self, at: int) -> Scores:
        """Contest the item at this index, and return the new state."""
        state = self._state = self._state.copy()
        same_source = self._sources == self._sources[at]
        self._lacking *= self._pool.bm25[:, at] == 0
        state[_NEW], state[_UNFINISHED] = self._lacking @ self._pool.bm25, self._lacking @ self._shares
        state[_SIMILARITY] = np.maximum(state[_SIMILARITY], self._pool.similarity[at])
        state[_BESIDE][same_source & (np.abs(self._positions - self._positions[at]) == 1)] = 1
        state[_REPEAT] += same_source * (1 - state[_REPEAT] / 2)
        state[_SAME_SOURCE][same_source] = 1
        state[_SAME_MESSAGE] += self._messages == self._messages[at]
        return state


def _values(terms: Mapping[str, Term], state: Scores) -> Features:
    return {name: state[row] * factor for name, (row, factor) in terms.items()}


def _compared(place: Contest) -> Scores:
    """Rounded, so that the last bits of a sum cannot decide. A tie goes to the lower key."""
    return np.where(place.open, place.scores.round(6), -np.inf)
