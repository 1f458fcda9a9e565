"""Whether the best items are an answer, or only the nearest thing that the brain has."""

from collections.abc import Sequence

import numpy as np

from recallq_workers import weights
from recallq_workers.findings import Candidate, Found, Question
from recallq_workers.matching import Matching

WITNESSES = 5


def is_supported(question: Question, found: Found, matching: Matching, ranked: Sequence[Candidate]) -> bool:
    if not ranked:
        return False
    features = support_features(question, matching, ranked)
    if found.semantic is None:
        return features["covered"] >= weights.SUPPORT_BY_WORDS
    return weights.weigh(weights.SUPPORT, features) >= 0


def support_features(question: Question, matching: Matching, ranked: Sequence[Candidate]) -> dict[str, float]:
    reading = matching.reading
    best = [candidate.item for candidate in ranked[:WITNESSES]]
    held = np.array([[word in item.terms for word in reading.words] for item in best], np.float64)
    shares = reading.rarity / max(reading.rarity.sum(), 1e-9)
    cosine = max(matching.cosines.values(), default=question.model_floor)
    return {
        "bias": 1.0,
        "cosine": (cosine - question.model_floor) / max(1 - question.model_floor, 0.01),
        "covered": float(held.max(axis=0) @ shares),
        "best_covered": float((held @ shares).max()),
    }
