"""Fusion: one ranking from whatever the channels found."""

import math
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Candidate, Found, Question, Ranking
from recallq_workers.ranking.fusion.groups import diversify
from recallq_workers.ranking.fusion.pool import Pool, gather
from recallq_workers.ranking.fusion.scoring import scored
from recallq_workers.ranking.fusion.support import support_of
from recallq_workers.ranking.matching import Features, Matching, logistic, weighed
from recallq_workers.ranking.shortlist import best_first


def fuse(corpus: Corpus, question: Question, found: Found, matching: Matching) -> Ranking:
    ranking = rank(question, matching, gather(corpus, question, found, matching))
    if not found.lexical or not found.lexical.corrections:
        return ranking
    # A correction of spelling is a guess, so support is judged without it, and without the paths that it led to.
    corrected = {each.stem for each in found.lexical.corrections}
    acronyms = {word: meant for word, meant in found.lexical.rewrites.items() if word not in corrected}
    found = replace(found, lexical=replace(found.lexical, rewrites=acronyms, corrections=[]), graph=None)
    as_typed = fuse(corpus, question, found, Matching(corpus, question, found))
    return replace(ranking, support=as_typed.support, supported=as_typed.supported)


def rank(question: Question, matching: Matching, pool: Pool) -> Ranking:
    """Score and order the pool, judge whether its best items are an answer, then make room for other sources."""
    if not pool.items:
        return Ranking([], pool.examined, supported=False, support=0.0)
    scores, gains, reasons, order = scored(question, matching, pool)
    rows = zip(pool.items, scores.tolist(), pool.channels, pool.discoveries, reasons, strict=True)
    candidates = [Candidate(item, score, channels, {}, found, why) for item, score, channels, found, why in rows]
    signals = {name: weights.RELEVANCE[name] * each for name, each in pool.features.items()} if question.explain else {}
    for name, parts in (signals | gains).items():
        for at in parts.nonzero()[0].tolist():
            candidates[at].signals[name] = parts.item(at)
    dropped = [candidates[at] for at in best_first(scores) if reasons[at]]
    if not order:
        return Ranking(dropped, pool.examined, supported=False, support=0.0)
    ranked = [candidates[at] for at in order]
    for candidate, log_odds in zip(ranked, weighed(weights.CHANCE, chance_features(ranked)).tolist(), strict=True):
        candidate.chance = logistic(log_odds)
    support = support_of(question, matching, pool, order)
    if pool.reranked:
        support = logistic(weighed(weights.RERANKED_SUPPORT, reranked_support_features(support, pool.reranked)))
    if question.source_diversity:
        ranked = diversify(ranked, question.limit)
    ranked = matching.query.roles.people_first(ranked, question.limit)
    return Ranking([*ranked, *dropped], pool.examined, support >= constants.LEAST_SUPPORT, support)


def chance_features(ranked: list[Candidate]) -> Features:
    """The values that `weights.CHANCE` weighs."""
    scores = np.array([candidate.score for candidate in ranked])
    return {
        "bias": np.ones(len(ranked)),
        "share": scores - np.logaddexp.reduce(scores),
        "place": np.log(np.arange(len(ranked)) + 1.0),
        "message": np.array([candidate.item.message_id is not None for candidate in ranked], np.float64),
    }


def reranked_support_features(support: float, reranked: Mapping[int, float]) -> dict[str, float]:
    """The values that `weights.RERANKED_SUPPORT` weighs."""
    own = min(max(support, 1e-4), 1 - 1e-4)
    return {"bias": 1.0, "own": math.log(own / (1 - own)), "best": max(reranked.values())}
