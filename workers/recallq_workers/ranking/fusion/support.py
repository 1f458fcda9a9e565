"""Support: the chance that the best items are an answer, and not only the nearest thing that the brain has."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from recallq_shared.text.words import keywords
from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import as_ids
from recallq_workers.ranking.fusion.pool import Pool
from recallq_workers.ranking.matching import Matching


def support_weights(matching: Matching) -> Mapping[str, float]:
    return weights.SUPPORT if matching.similarity else weights.SUPPORT_BY_WORDS


def support_features(matching: Matching, pool: Pool, order: Sequence[int]) -> dict[str, float]:
    """The values that `weights.SUPPORT` weighs. `order` holds the indexes of the pool's items, best first."""
    query, best = matching.query, list(order[: constants.SUPPORTING])
    items = [pool.items[at] for at in best]
    # Every message is indexed under its speaker's name, so a match on that name says nothing about its content.
    speakers = {word for item in items if item.speaker for word in keywords(item.speaker, query.language)}
    held = (pool.bm25[:, best] > 0) & np.array([word not in speakers for word in query.words], np.bool_)[:, None]
    is_message, source_size = items[0].message_id is not None, pool.source_sizes.item(best[0])
    met = [any(all(word in item.terms for word in name) for item in items) for name in query.names]
    same_source = sum([item.source == items[0].source for item in items[1:]]) / (constants.SUPPORTING - 1)

    def most(name: str, among: list[int] = best) -> float:
        return max(float(pool.features[name][among].max()), 0.0) if name in pool.features else 0.0

    features = {
        "bias": 1.0,
        "size": math.log10(min(query.size, constants.LARGE_BRAIN)),
        "matched": math.log1p(float(query.idf @ held.any(axis=1)) / query.max_idf),
        "length": math.log1p(len(query.words)),
        "covered_in_chat": float(query.shares @ held.any(axis=1)) * is_message,
        "stands_out": _standing_out(pool) if query.size > constants.TAIL_RANK else 0.0,
        "phrases": most("phrases"),
        "exact": min(most("exact"), 1.0),
        "speaker": most("speaker"),
        "category": most("category", best[:1]),
        "names_unmet": 1 - sum(met) / len(met) if met else 0.0,
        "dated": max(most("date"), most("tells_of_date")),
        "one_source": max(same_source - source_size / query.size, 0.0),
        "long_source": 0.0 if is_message else math.log(min(source_size, constants.LONG_SOURCE_ITEMS)),
        "path": max((found.score for at in best if (found := pool.discoveries[at])), default=0.0),
        "asks": float(query.form.asks),
        "indirect": query.form.indirect,
        "about_asker": float(query.form.about_asker),
    }
    if query.history:
        answered = query.history[1]
        in_answer = answered.shares @ (answered.counts(as_ids([item.id for item in items])) > 0)
        features["answered_before"] = float(in_answer.max()) * matching.history_weight
        features["covered_follow_up"] = float((query.shares @ held).max()) * matching.history_weight
    if matching.similarity:
        features["cosine"] = matching.similarity.best
        features["channels_agree"] = most("lexical", best[:1]) * most("semantic", best[:1])
        if matching.similarity_in_context:
            features["in_context"] = (
                matching.similarity_in_context.best - matching.similarity.best
            ) * matching.history_weight
    return features


def _standing_out(pool: Pool) -> float:
    """How far the best BM25 is above the tenth best, as a share of the best."""
    scores = np.sort(pool.bm25.sum(axis=0))[::-1][:10]
    return float((scores[0] - scores[-1]) / (scores[0] + 1e-9))
