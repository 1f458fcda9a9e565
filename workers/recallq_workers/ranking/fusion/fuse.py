"""Fusion: one ranking from whatever the channels found."""

import math
from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Candidate, Found, Question, Ranking
from recallq_workers.ranking.fusion import ties
from recallq_workers.ranking.fusion.groups import diversify
from recallq_workers.ranking.fusion.pool import Pool, gather
from recallq_workers.ranking.fusion.support import support_of
from recallq_workers.ranking.matching import Features, Matching, logistic, weighed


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
    candidates = scored(question, pool)
    dropped = sorted((candidate for candidate in candidates if candidate.dropped), key=_order)
    if len(dropped) == len(candidates):
        return Ranking(dropped, pool.examined, supported=False, support=0.0)
    order = ordered(matching, pool, candidates)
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


def scored(question: Question, pool: Pool) -> list[Candidate]:
    """The pool's items, in its order, each with its own score or the reason for dropping it."""
    if not pool.items:
        return []
    parts = np.array(list(pool.features.values())) * [[weights.RELEVANCE[name]] for name in pool.features]
    rows = zip(pool.items, parts.sum(axis=0).tolist(), pool.channels, pool.discoveries, pool.dropped, strict=True)
    candidates = [Candidate(item, score, channels, {}, found, why) for item, score, channels, found, why in rows]
    if question.explain:
        for candidate, column in zip(candidates, parts.T.tolist(), strict=True):
            candidate.signals = {name: part for name, part in zip(pool.features, column, strict=True) if part}
    if pool.reranked:
        _add(
            candidates,
            "reranker",
            reranker_leads(pool, own_scores(candidates)) * (weights.RERANK["lead"] / weights.RERANK["own"]),
        )
    if question.keep_duplicates:
        return candidates
    first: dict[tuple[object, ...], Candidate] = {}
    for candidate, traits in sorted(zip(candidates, pool.traits, strict=True), key=lambda pair: _order(pair[0])):
        if (original := first.setdefault(traits.identity, candidate)) is not candidate:
            candidate.dropped = f"duplicate of {original.item.key}"
    return candidates


def ordered(matching: Matching, pool: Pool, candidates: list[Candidate]) -> list[int]:
    """Add what each candidate gains by its ties and its path. Return the indexes of those that are kept, best first.

    The best match stays first, so that it cannot be displaced by an item that is only tied or linked to it.
    """
    own = own_scores(candidates)
    best = best_match(pool, own)
    for signal, gains in ties.gains(pool.features, pool.ties).items():
        _add(candidates, signal, gains)
    reached = np.array([found is not None for found in pool.discoveries]) & np.isfinite(own)
    reached[best] = False
    if reached.any():
        by_path = own[best] + weighed(weights.PATH, path_features(matching, pool, best))
        _add(candidates, "graph", np.logaddexp(0.0, np.where(reached, by_path - own_scores(candidates), -np.inf)))
    kept = [at for at, candidate in enumerate(candidates) if not candidate.dropped]
    return sorted(kept, key=lambda at: (at != best, _order(candidates[at])))


def best_match(pool: Pool, own: Scores) -> int:
    is_eligible = pool.is_match & np.isfinite(own)
    return int(np.where(is_eligible | ~is_eligible.any(), own, -np.inf).round(6).argmax())


def own_scores(candidates: list[Candidate]) -> Scores:
    return np.array([-np.inf if candidate.dropped else candidate.score for candidate in candidates])


def path_features(matching: Matching, pool: Pool, best: int) -> Features:
    """The values that `weights.PATH` weighs. `best` is the index of the best match."""
    lacking, ones = pool.bm25[:, best] == 0, np.ones(len(pool.items))
    return {
        "bias": ones,
        "chance": np.log([found.score + 1e-12 if found else 1.0 for found in pool.discoveries]),
        "best": ones * weighed(weights.RELEVANCE, pool.features)[best] / 5,
        "lacking": lacking @ pool.bm25 / matching.best_bm25,
        "covered": ~lacking @ pool.bm25 / matching.best_bm25,
    }


def chance_features(ranked: list[Candidate]) -> Features:
    """The values that `weights.CHANCE` weighs."""
    scores = np.array([candidate.score for candidate in ranked])
    return {
        "bias": np.ones(len(ranked)),
        "share": scores - np.logaddexp.reduce(scores),
        "place": np.log(np.arange(len(ranked)) + 1.0),
        "message": np.array([candidate.item.message_id is not None for candidate in ranked], np.float64),
    }


def reranker_leads(pool: Pool, own: Scores) -> Scores:
    """Each item's reranker score, less that of the item which `own` puts first. An unscored item gets the lowest."""
    worst = min(pool.reranked.values())
    scores = np.array([pool.reranked.get(item.id, worst) for item in pool.items])
    return np.asarray(np.clip(scores - scores[own.argmax()], -constants.MAX_RERANKER_LEAD, constants.MAX_RERANKER_LEAD))


def reranked_support_features(support: float, reranked: Mapping[int, float]) -> dict[str, float]:
    """The values that `weights.RERANKED_SUPPORT` weighs."""
    own = min(max(support, 1e-4), 1 - 1e-4)
    return {"bias": 1.0, "own": math.log(own / (1 - own)), "best": max(reranked.values())}


def _add(candidates: list[Candidate], signal: str, gains: Scores) -> None:
    for candidate, gain in zip(candidates, gains.tolist(), strict=True):
        if gain:
            candidate.signals[signal] = gain
            candidate.score += gain


def _order(candidate: Candidate) -> tuple[float, str]:
    return -round(candidate.score, 6), candidate.item.key
