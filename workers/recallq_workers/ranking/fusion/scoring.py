"""Each pooled item's score: the odds of its own match, plus those of its ties and of the graph's path to it."""

from typing import NamedTuple

import numpy as np

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.fusion import ties
from recallq_workers.ranking.fusion.pool import Pool
from recallq_workers.ranking.matching import Features, Matching, weighed
from recallq_workers.ranking.shortlist import best_first


class Scored(NamedTuple):
    scores: Scores
    gains: Features
    """The parts of the scores that do not come from `weights.RELEVANCE`, under the names that `explain` gives them."""
    dropped: list[str | None]
    order: list[int]
    """The indexes of the items that are not dropped, best first. The first is the best by its own match, so that it
    cannot be displaced by an item that is only tied or linked to it."""


def scored(question: Question, matching: Matching, pool: Pool) -> Scored:
    """The pool must not be empty."""
    gains: Features = {}
    if pool.reranked:
        gains["reranker"] = reranker_leads(pool) * (weights.RERANK["lead"] / weights.RERANK["own"])
    own = sum(gains.values(), pool.scores)
    by_own = best_first(own)
    dropped = list(pool.dropped) if question.keep_duplicates else _with_duplicates(pool, by_own)
    kept = [at for at in by_own if not dropped[at]]
    if not kept:
        return Scored(own, gains, dropped, [])
    best = next((at for at in kept if pool.is_match[at]), kept[0])

    gains |= ties.gains(pool.subject, pool.ties)
    scores = sum(gains.values(), pool.scores)
    if reached := [at for at in kept if pool.discoveries[at] and at != best]:
        by_path = own[best] + weighed(weights.PATH, path_features(matching, pool, best))
        gains["graph"] = np.zeros(len(own))
        gains["graph"][reached] = np.logaddexp(0.0, by_path - scores)[reached]
        scores = scores + gains["graph"]
    return Scored(scores, gains, dropped, [best, *(at for at in best_first(scores) if at != best and not dropped[at])])


def path_features(matching: Matching, pool: Pool, best: int) -> Features:
    """The values that `weights.PATH` weighs. `best` is the index of the best match."""
    lacking, ones = pool.bm25[:, best] == 0, np.ones(len(pool.items))
    return {
        "bias": ones,
        "chance": np.log([found.score + 1e-12 if found else 1.0 for found in pool.discoveries]),
        "best": ones * pool.scores[best] / 5,
        "lacking": lacking @ pool.bm25 / matching.best_bm25,
        "covered": ~lacking @ pool.bm25 / matching.best_bm25,
    }


def reranker_leads(pool: Pool) -> Scores:
    """Each item's reranker score, less that of the best match without it. An unscored item gets the lowest."""
    worst = min(pool.reranked.values())
    scores = np.array([pool.reranked.get(item.id, worst) for item in pool.items])
    best = next((at for at in best_first(pool.scores) if not pool.dropped[at]), 0)
    return np.asarray(np.clip(scores - scores[best], -constants.MAX_RERANKER_LEAD, constants.MAX_RERANKER_LEAD))


def _with_duplicates(pool: Pool, order: list[int]) -> list[str | None]:
    dropped = list(pool.dropped)
    first: dict[tuple[object, ...], int] = {}
    for at in order:
        if (original := first.setdefault(pool.identities[at], at)) != at:
            dropped[at] = f"duplicate of {pool.items[original].key}"
    return dropped
