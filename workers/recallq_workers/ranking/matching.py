"""An item's own match with the question, on one scale, whichever channels ran."""

from collections.abc import Mapping
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from recallq_workers.ranking import weights
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Found, Question
from recallq_workers.ranking.query import Ids, ParsedQuery, Scores, as_ids

TAIL_RANK = 30
"""The cosine at this rank counts as 0, which makes the scale the same for any model."""
LEAST_SPREAD = 0.15


class Matching:
    def __init__(self, corpus: Corpus, question: Question, found: Found) -> None:
        self.query = ParsedQuery(corpus, question)
        self._semantic = found.semantic
        self.exact = found.lexical.exact if found.lexical else {}
        self.nameless = 1 - min(max(self.exact.values(), default=0.0), 1.0)
        """1 if the question names nothing that the brain knows, and 0 if it names an item outright."""
        self.by_words = found.lexical is not None and "lexical" in question.channels
        self.cosines = dict(found.semantic.cosines) if found.semantic else {}
        ranked = sorted(self.cosines.values(), reverse=True)
        self._tail = ranked[TAIL_RANK - 1] if len(ranked) >= TAIL_RANK else question.model_floor
        self._spread = max(ranked[0] - self._tail if ranked else 0.0, LEAST_SPREAD)
        self._unmeasured = min(ranked[-1] if ranked else 0.0, self._tail) - self._spread / 4

        self.ids = as_ids(sorted({*(found.lexical.lexical if found.lexical else ()), *self.exact, *self.cosines}))
        """All that the channels found. Every one is eligible."""
        self.bm25 = self.query.bm25(self.ids)
        self.best_bm25 = float(self.bm25.sum(axis=0).max(initial=0.0)) or 1.0
        self.scores = total(self.features(self.ids, self.bm25))

    def measure(self, vectors: Mapping[int, NDArray[np.floating]]) -> None:
        """Work out the cosines that the semantic channel did not report. Until then they are guessed."""
        if self._semantic and (missing := {item: vectors[item] for item in vectors if item not in self.cosines}):
            cosines = np.array(list(missing.values()), np.float64) @ np.frombuffer(self._semantic.vector, np.float32)
            self.cosines.update(zip(missing, cosines.tolist(), strict=True))

    def features(self, ids: Ids, bm25: Scores) -> dict[str, Scores]:
        """The values that `weights.MATCH` weighs."""
        features = {"speaker": self.query.spoken(ids), "date": self.query.dated(ids)}
        if self.by_words:
            features["lexical"] = bm25.sum(axis=0) / self.best_bm25
            features["coverage"] = self.query.shares @ (bm25 > 0)
        if self.exact:
            features["exact"] = np.array([self.exact.get(item, 0.0) for item in ids.tolist()])
        if self._semantic:
            features["semantic"] = self.nearness(ids)
            features["meaning"] = features["semantic"] * self.nameless
        return features

    def nearness(self, ids: Ids) -> Scores:
        if not self._semantic:
            return np.zeros(len(ids))
        cosines = np.fromiter(map(self.cosines.get, ids.tolist(), repeat(self._unmeasured)), np.float64, len(ids))
        return np.maximum((cosines - self._tail) / self._spread, -1.0)


def total(features: dict[str, Scores]) -> Scores:
    return np.asarray(sum(weights.MATCH[name] * values for name, values in features.items()))
