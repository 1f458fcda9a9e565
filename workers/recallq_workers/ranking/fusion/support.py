"""Support: the chance that the best items are an answer, and not only the nearest thing that the brain has."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.fusion.pool import Pool
from recallq_workers.ranking.matching import Matching


def support_weights(matching: Matching) -> Mapping[str, float]:
    return weights.SUPPORT if matching.nearness else weights.SUPPORT_BY_WORDS


def support_features(matching: Matching, pool: Pool, order: Sequence[int]) -> dict[str, float]:
    """`order` holds the indexes of the pool's items, best first."""
    query, best = matching.query, list(order[: constants.SUPPORTING])
    held = query.counts(np.array([pool.items[at].id for at in best], np.int32)) > 0
    unknown = np.array([not len(query.postings[word].items) for word in query.words], np.bool_)

    def most(name: str) -> float:
        return float(pool.features[name][best].max()) if name in pool.features else 0.0

    size = math.log10(min(query.size, constants.LARGE_BRAIN))
    met = [any(all(word in pool.items[at].terms for word in name) for at in best) for name in query.names]
    covered = float(query.shares @ held.any(axis=1))
    is_message = float(pool.items[best[0]].message_id is not None)
    features = {
        "bias": 1.0,
        "size": size,
        "covered": covered,
        "covered_by_one": float((query.shares @ held).max()),
        "unknown": float(query.shares @ unknown) * size,
        "rarest_missing": float(query.rarity[~held.any(axis=1)].max(initial=0.0)) / query.rarest,
        "matched": math.log1p(float(query.rarity @ held.any(axis=1)) / query.rarest),
        "sentence": most("sentence"),
        "phrases": most("phrases"),
        "exact": min(most("exact"), 1.0),
        "dated": max(most("date"), most("tells_of_date")),
        "speaker": most("speaker"),
        "message": is_message,
        "covered_message": covered * is_message,
        "names_unmet": 1 - sum(met) / len(met) if met else 0.0,
        "asks": float(query.form.asks),
        "indirect": query.form.indirect,
        "refers_back": float(query.form.refers_back),
        "about_asker": float(query.form.about_asker),
        "length": math.log1p(len(query.words)),
        "path": max((found.score for at in best if (found := pool.discoveries[at])), default=0.0),
        "history": matching.leaning,
    }
    if matching.nearness:
        near = matching.nearness
        in_context = matching.nearness_in_context.best if matching.nearness_in_context else near.best
        features |= {
            "cosine": near.best,
            "cosine_size": near.best * size,
            "cosine_message": near.best * is_message,
            "cosine_first": float(near.of(np.array([pool.items[best[0]].id], np.int32))[0]),
            "in_context": (in_context - near.best) * matching.leaning,
            "agreement": float(pool.likeness[best[0], best[1:]].mean()) if best[1:] else 0.0,
        }
    return features
