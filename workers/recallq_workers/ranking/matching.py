"""An item's own match with the question, from postings and cosines alone, whichever channels ran."""

import math
from collections.abc import Mapping
from itertools import repeat
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import Ids, Scores, as_ids
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Found, Question, SemanticMatches
from recallq_workers.ranking.query import ParsedQuery

Features = dict[str, Scores]
"""A value for each item, under the name of its weight. A feature that is 0 for every item may be left out."""
Vectors = Mapping[int, NDArray[np.floating]]
V = TypeVar("V", float, Scores)


class Similarity:
    """Cosines with one embedded query, on a scale that is the same for any model."""

    def __init__(self, matches: SemanticMatches, floor: float) -> None:
        self._vector = np.frombuffer(matches.vector, np.float32)
        self.cosines = dict(matches.cosines)
        ranked = sorted(self.cosines.values(), reverse=True)
        self._tail = ranked[constants.TAIL_RANK - 1] if len(ranked) >= constants.TAIL_RANK else floor
        self._spread = max(ranked[0] - self._tail if ranked else 0.0, constants.LEAST_SPREAD * (1 - floor) / 0.8)
        self._unmeasured = min(ranked[-1] if ranked else 0.0, self._tail) - self._spread / 4
        self.best = (ranked[0] - floor) / max(1 - floor, 0.01) if ranked else 0.0
        """The best cosine, from 0 at the model's floor to 1."""

    def measure(self, vectors: Vectors) -> None:
        """Work out the cosines that the semantic channel did not report. Until then they are guessed."""
        if missing := {item: vectors[item] for item in vectors if item not in self.cosines}:
            cosines = np.array(list(missing.values()), np.float32) @ self._vector
            self.cosines.update(zip(missing, cosines.tolist(), strict=True))

    def of(self, ids: Ids) -> Scores:
        """Each item's cosine, scaled from 0 for the `TAIL_RANK`th nearest item to about 1 for the nearest."""
        cosines = np.fromiter(map(self.cosines.get, ids.tolist(), repeat(self._unmeasured)), np.float64, len(ids))
        return np.maximum((cosines - self._tail) / self._spread, -2.0)


class Matching:
    """What the channels found for one question, with a rough score for each item. No item has to be read for it."""

    def __init__(self, corpus: Corpus, question: Question, found: Found) -> None:
        lexical, semantic = found.lexical, found.semantic
        self.query = ParsedQuery(corpus, question, rewrites=lexical.rewrites if lexical else {})
        self.exact = lexical.exact if lexical else {}
        self.nameless = 1 - min(max(self.exact.values(), default=0.0), 1.0)
        """1 if the question names nothing that the brain knows, and 0 if it names an item outright."""
        self.by_words = lexical is not None and "lexical" in question.channels
        self.similarity = Similarity(semantic, question.model_floor) if semantic else None
        in_context = semantic and semantic.in_context
        self.similarity_in_context = Similarity(in_context, question.model_floor) if in_context else None

        matches = (lexical and lexical.lexical, self.exact, *(each and each.cosines for each in (semantic, in_context)))
        self.ids = as_ids(sorted({item for each in matches for item in each or ()}))
        """All that the channels found. Every one is eligible."""
        self.bm25 = self.query.bm25(self.ids)
        self.best_bm25 = float(self.bm25.sum(axis=0).max(initial=0.0)) or 1.0
        self._best_in_history = [
            float(words.bm25(self.ids).sum(axis=0).max(initial=0.0)) or 1.0 for words in self.query.history
        ]
        self.history_weight = self._history_weight() if self.query.history else 0.0
        """How far the question seems to depend on its history, from 0 to 1."""
        self.scores = weighed(weights.MATCH, self.features(self.ids, self.bm25))

    def measure(self, vectors: Vectors) -> None:
        for similarity in (self.similarity, self.similarity_in_context):
            if similarity:
                similarity.measure(vectors)

    def semantic(self, ids: Ids) -> Scores:
        return self.similarity.of(ids) if self.similarity else np.zeros(len(ids))

    def features(self, ids: Ids, bm25: Scores) -> Features:
        """The values that `weights.MATCH` weighs."""
        features = self.topic_features(ids, bm25) | self._role_features(ids)
        if self.query.speakers:
            features["speaker"] = self.query.spoken(ids)
        if self.query.periods:
            features |= {"date": self.query.dated(ids), "tells_of_date": self.query.tells_of_period(ids)}
        if self.query.history:
            features |= self._history_features(ids, features)
        return features

    def topic_features(self, ids: Ids, bm25: Scores) -> Features:
        """The features that say what an item is about, and not who said it or when."""
        features: Features = {}
        if self.by_words:
            features["lexical"] = bm25.sum(axis=0) / self.best_bm25
            features["coverage"] = self.query.shares @ (bm25 > 0)
        if self.exact:
            features["exact"] = np.array([self.exact.get(item, 0.0) for item in ids.tolist()])
        if self.similarity:
            features["semantic"] = self.similarity.of(ids)
        return features

    def _role_features(self, ids: Ids) -> Features:
        form, assistant = self.query.form, self.query.in_role("assistant", ids)
        name = "assistant_asked" if form.about_assistant else "assistant_unasked" if form.about_asker else "assistant"
        return {name: assistant, "tool": self.query.in_role("system", ids) + self.query.in_role("tool", ids)}

    def _history_features(self, ids: Ids, own: Features) -> Features:
        features: Features = {}
        if self.by_words:
            names = ("asked_before", "answered_before")
            for name, words, best in zip(names, self.query.history, self._best_in_history, strict=True):
                features[name] = words.bm25(ids).sum(axis=0) / best * self.history_weight
        if self.similarity_in_context:
            features["in_context"] = (self.similarity_in_context.of(ids) - own["semantic"]) * self.history_weight
        return features

    def _history_weight(self) -> float:
        return float(logistic(weighed(weights.HISTORY_WEIGHT, self.history_weight_features())))

    def history_weight_features(self) -> dict[str, float]:
        """The values that `weights.HISTORY_WEIGHT` weighs."""
        query, own = self.query, self.topic_features(self.ids, self.bm25)
        best = self.ids[np.argsort(-weighed(weights.MATCH, own), kind="stable")[:3]] if own else self.ids[:0]
        shared = [float((words.shares @ (words.counts(best) > 0)).max(initial=0.0)) for words in query.history]
        return {
            "bias": 1.0,
            "refers_back": float(query.form.refers_back),
            "content": float(np.log1p(query.idf.sum() / query.max_idf)),
            "cosine": self.similarity.best if self.similarity else 0.4,
            "same_subject": max(shared) ** 0.5,
        }


def weighed(table: Mapping[str, float], features: Mapping[str, V]) -> V:
    """The sum of each feature times its weight in the table."""
    return cast(V, sum([table[name] * values for name, values in features.items()]))


def logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 50.0)))
