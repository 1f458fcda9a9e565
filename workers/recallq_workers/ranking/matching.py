"""An item's own match with the question, from postings and cosines alone, whichever channels ran."""

import math
from collections.abc import Mapping
from itertools import repeat
from typing import TypeVar, cast

import numpy as np

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import Ids, Scores, as_ids
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Found, Question, SemanticMatches
from recallq_workers.ranking.languages import model_reads_script
from recallq_workers.ranking.query import ParsedQuery

Features = dict[str, Scores]
"""A value for each item, under the name of its weight. A feature that is 0 for every item may be left out."""
V = TypeVar("V", float, Scores)

SUBJECT = frozenset(
    {"lexical", "coverage", "rarest", "semantic", "reworded", "exact", "history", "in_context", "phrases", "title"}
)
"""The features of `weights.RELEVANCE` that say what an item is about, and not who said it, when, or how."""


class Similarity:
    """Cosines with one embedded query, from 0 at the model's floor to 1."""

    def __init__(self, matches: SemanticMatches, floor: float) -> None:
        self.vector, self._floor = np.frombuffer(matches.vector, np.float32), floor
        self.cosines = dict(matches.cosines)
        self._unmeasured = min(self.cosines.values(), default=floor) - constants.UNMEASURED_GAP * (1 - floor)

    def measure(self, corpus: Corpus, ids: Ids) -> None:
        """Work out the cosines that the semantic channel did not report. Until then they are guessed."""
        self.cosines = {**corpus.similarities(ids, self.vector), **self.cosines}

    def of(self, ids: Ids) -> Scores:
        cosines = np.fromiter(map(self.cosines.get, ids.tolist(), repeat(self._unmeasured)), np.float64, len(ids))
        return (cosines - self._floor) / max(1 - self._floor, 0.01)


class Matching:
    """What the channels found for one question, with a rough score for each item. No item has to be read for it."""

    def __init__(self, corpus: Corpus, question: Question, found: Found) -> None:
        lexical, semantic = found.lexical, found.semantic if model_reads_script(question) else None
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
        held = self.query.shares @ (self.bm25[:, self.query.roles.is_first_hand(self.ids)] > 0)
        self.best_coverage = float(held.max(initial=0.0))
        """The most of the question's words, by idf, that one first-hand item holds. It is low for a request such as
        "order a pizza", whose evidence is in other words: there, shared words are mostly chance."""
        self.best_cosine = max(float(self.semantic(self.ids).max(initial=0.0)), constants.NEAR_ENOUGH)
        """The scale for the cosines of the graph's neighbours. A poor best match must not make noise look large."""
        self._best_in_history = [
            float(words.bm25(self.ids).sum(axis=0).max(initial=0.0)) or 1.0 for words in self.query.history
        ]
        self.history_weight = (
            logistic(weighed(weights.HISTORY_WEIGHT, self.history_weight_features())) if self.query.history else 0.0
        )
        """How far the question seems to depend on its history, from 0 to 1."""
        features = self.features(self.ids, self.bm25)
        self.scores, self.subject = weighed(weights.RELEVANCE, features), subject_scores(features)

    def measure(self, corpus: Corpus, ids: Ids) -> None:
        for similarity in (self.similarity, self.similarity_in_context):
            if similarity:
                similarity.measure(corpus, ids)

    def semantic(self, ids: Ids) -> Scores:
        return self.similarity.of(ids) if self.similarity else np.zeros(len(ids))

    def plain(self, ids: Ids, bm25: Scores) -> Scores:
        """A plain sum of BM25 and the cosine. It says what an item is about, and not who said it or when."""
        by_words = bm25.sum(axis=0) / self.best_bm25 * self.by_words
        return np.asarray(by_words + constants.PLAIN_COSINE * self.semantic(ids))

    def features(self, ids: Ids, bm25: Scores) -> Features:
        """Those of `weights.RELEVANCE` that need neither an item's text nor its neighbours."""
        query, features = self.query, self.query.roles.features(ids)
        if self.by_words and query.words:
            features["lexical"] = bm25.sum(axis=0) / query.max_idf
            features["coverage"] = query.shares @ (bm25 > 0)
            features["rarest"] = (bm25[0] > 0) * 1.0
        if self.exact:
            features["exact"] = np.array([self.exact.get(item, 0.0) for item in ids.tolist()])
        if self.similarity:
            features["semantic"] = self.similarity.of(ids)
            features["reworded"] = features["semantic"] * (1 - self.best_coverage)
        if query.periods:
            features |= {"date": query.dated(ids), "tells_of_date": query.tells_of_period(ids)}
        if query.history and self.by_words:
            said = zip(query.history, self._best_in_history, strict=True)
            features["history"] = self.history_weight * np.sum([w.bm25(ids).sum(axis=0) / top for w, top in said], 0)
        if self.similarity_in_context:
            features["in_context"] = (self.similarity_in_context.of(ids) - features["semantic"]) * self.history_weight
        return features

    def history_weight_features(self) -> dict[str, float]:
        """The values that `weights.HISTORY_WEIGHT` weighs."""
        query, best = self.query, self.ids[np.argsort(-self.plain(self.ids, self.bm25), kind="stable")[:3]]
        shared = [float((words.shares @ (words.counts(best) > 0)).max(initial=0.0)) for words in query.history]
        return {
            "bias": 1.0,
            "refers_back": float(query.form.refers_back),
            "content": float(np.log1p(query.idf.sum() / query.max_idf)),
            "same_subject": max(shared) ** 0.5,
        }


def weighed(table: Mapping[str, float], features: Mapping[str, V]) -> V:
    """The sum of each feature times its weight in the table."""
    return cast(V, sum([table[name] * values for name, values in features.items()]))


def subject_scores(features: Features) -> Scores:
    """The part of each item's score that comes from `SUBJECT`."""
    return weighed({name: weights.RELEVANCE[name] * (name in SUBJECT) for name in features}, features)


def logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 50.0)))
