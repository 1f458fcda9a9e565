"""Whether the best items are an answer, or only the nearest thing that the brain has."""

import math
from collections.abc import Sequence

import numpy as np

from recallq_shared.text import names
from recallq_shared.text.words import keywords
from recallq_workers.ranking import weights
from recallq_workers.ranking.findings import Candidate, Found, Question
from recallq_workers.ranking.matching import Matching

WITNESSES = 5
SMALL_BRAIN, LARGE_BRAIN = 30, 5_000
"""The sizes between which the weights were fitted. Outside them, size changes nothing more."""


def is_supported(question: Question, found: Found, matching: Matching, ranked: Sequence[Candidate]) -> bool:
    if not ranked:
        return False
    table = weights.SUPPORT if found.semantic else weights.SUPPORT_BY_WORDS
    features = support_features(question, matching, ranked)
    return sum(weight * features[name] for name, weight in table.items()) >= 0


def support_features(question: Question, matching: Matching, ranked: Sequence[Candidate]) -> dict[str, float]:
    query = matching.query
    best = [candidate.item for candidate in ranked[:WITNESSES]]
    held = np.array([[word in item.terms for word in query.words] for item in best], np.float64)
    cosine = max(matching.cosines.values(), default=question.model_floor)
    named = [
        keywords(name.label, question.language)
        for name in names.names(question.text, query.tokens)
        if name.start or " " in name.key
    ]
    met = [any(all(word in item.terms for word in name) for item in best) for name in named]
    return {
        "bias": 1.0,
        "cosine": (cosine - question.model_floor) / max(1 - question.model_floor, 0.01),
        "covered": float(held.max(axis=0) @ query.shares),
        "size": math.log10(min(max(query.size, SMALL_BRAIN), LARGE_BRAIN) / SMALL_BRAIN),
        "dated": float(any("date" in candidate.signals for candidate in ranked[:WITNESSES])),
        "message": float(best[0].message_id is not None),
        "exact": min(max(matching.exact.get(item.id, 0.0) for item in best), 1.0),
        "phrases": max(query.phrases_in(item) for item in best),
        "names_unmet": 1 - sum(met) / len(met) if met else 0.0,
        "asks": float(query.asks),
    }
