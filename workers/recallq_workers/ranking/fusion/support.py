"""Support: how likely the brain is to hold an answer, and not only something near the question.

Among messages, a near miss looks just like an answer: "my new number is…" matches "what's my passport number?" well.
So a close match raises the support of a document only, and a message's can only fall from the usual rate.
"""

from typing import Literal

import numpy as np

from recallq_shared.text.words import keywords
from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.fusion.pool import Pool
from recallq_workers.ranking.languages import languages_differ, model_knows_language
from recallq_workers.ranking.matching import Matching, logistic, weighed

Basis = Literal["SUPPORT", "SUPPORT_BY_WORDS", "SUPPORT_BY_MEANING"]
"""The table of weights for the evidence that there is."""


def support_of(question: Question, matching: Matching, pool: Pool, order: list[int]) -> float:
    """`order` holds the indexes of the pool's items, best first."""
    if not matching.similarity or not model_knows_language(question):
        return _chance("SUPPORT_BY_WORDS", support_features(matching, pool, order, "SUPPORT_BY_WORDS"))
    if question.english_only or not languages_differ(question.text, pool.items[order[0]].text):
        return _chance("SUPPORT", support_features(matching, pool, order, "SUPPORT"))
    # A message's support falls mostly by the words and names that it lacks, and across languages it lacks them all. So
    # it gets no more than a document would from the same cosine.
    scale, kinds = 1 / constants.ACROSS_LANGUAGES, {False, bool(pool.items[order[0]].message_id)}
    return min(
        _chance("SUPPORT_BY_MEANING", _features(matching, pool, order, scale, is_message=each)) for each in kinds
    )


def support_features(matching: Matching, pool: Pool, order: list[int], basis: Basis) -> dict[str, float]:
    """The values that the table weighs."""
    scale = None if basis == "SUPPORT_BY_WORDS" else 1.0
    return _in_table(basis, _features(matching, pool, order, scale, is_message=bool(pool.items[order[0]].message_id)))


def _chance(basis: Basis, features: dict[str, float]) -> float:
    return logistic(weighed(getattr(weights, basis), _in_table(basis, features)))


def _in_table(basis: Basis, features: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in features.items() if name in getattr(weights, basis)}


def _features(
    matching: Matching, pool: Pool, order: list[int], scale: float | None, *, is_message: bool
) -> dict[str, float]:
    """`scale` multiplies the best cosine, which is not used without it."""
    query, best = matching.query, order[: constants.SUPPORTING]
    items = [pool.items[at] for at in best]
    # Every message is indexed under its speaker's name, so a match on that name says nothing about its content.
    speakers = {word for item in items if item.speaker for word in keywords(item.speaker, query.language)}
    held = (pool.bm25[:, best] > 0) & np.array([word not in speakers for word in query.words], np.bool_)[:, None]
    covered = float(query.shares @ held.any(axis=1))
    met = [any(all(word in item.terms for word in name) for item in items) for name in query.names]
    features = {"bias": 1.0, "names_unmet": 1 - sum(met) / len(met) if met else 0.0}

    closeness = covered / 2
    if scale and matching.similarity:
        in_context = np.maximum(pool.features.get("in_context", 0.0), 0.0)
        closeness = scale * float((pool.features["semantic"] + in_context)[order].max())
    features["far"] = max(1 - closeness / constants.NEAR_ENOUGH, 0.0) * (1 - covered)
    if is_message:
        return features | {"message": 1.0}
    own = pool.scores[order]
    features["closeness"], features["match"] = closeness, pool.subject.item(order[0]) / 10
    features["share"] = float(np.exp(own[0] - np.logaddexp.reduce(own)))
    features["path"] = max((found.score for at in best if (found := pool.discoveries[at])), default=0.0)
    features["asks"] = float(query.form.asks)
    shared = [name for name in ("title", "passage") if name in pool.features]
    return features | {name: float(pool.features[name][best].max()) for name in shared}
