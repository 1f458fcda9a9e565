"""Fusion: one ranking from whatever the channels found."""

import math
from collections.abc import Mapping
from itertools import compress

import numpy as np

from recallq_shared.text.acknowledgements import is_acknowledgement
from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Candidate, Found, Question, Ranking
from recallq_workers.ranking.fusion.changes import newer_first
from recallq_workers.ranking.fusion.groups import diversify
from recallq_workers.ranking.fusion.pool import Pool, gather, identity
from recallq_workers.ranking.fusion.recency import favour_the_recent
from recallq_workers.ranking.fusion.selection import Contest, Ordering
from recallq_workers.ranking.fusion.support import support_features, support_weights
from recallq_workers.ranking.matching import Features, Matching, logistic, weighed


def fuse(corpus: Corpus, question: Question, found: Found, matching: Matching) -> Ranking:
    return rank(question, matching, gather(corpus, question, found, matching))


def rank(question: Question, matching: Matching, pool: Pool) -> Ranking:
    """Score and order the pool, judge whether its best items are an answer, then apply the rules that reorder it."""
    candidates = scored(question, matching, pool)
    order: list[int] = []
    selection = Ordering(question, matching, pool, own_scores(candidates))
    for at, place in selection.places():
        _settle(candidates[at], at, place, selection.added(place) if question.explain else {})
        order.append(at)
    ranked = [candidates[at] for at in order]
    for candidate, log_odds in zip(ranked, weighed(weights.CHANCE, chance_features(ranked)).tolist(), strict=True):
        candidate.chance = logistic(log_odds)
    support = logistic(weighed(support_weights(matching), support_features(matching, pool, order))) if order else 0.0
    if order and pool.reranked:
        support = logistic(weighed(weights.RERANKED_SUPPORT, reranked_support_features(support, pool.reranked)))
    if question.source_diversity:
        ranked = diversify(ranked, question.limit)
    ranked = _room_for_people(ranked, question.limit)
    ranked = newer_first(question, matching, pool, ranked)
    dropped = sorted((candidate for candidate in candidates if candidate.dropped), key=_order)
    return Ranking([*ranked, *dropped], pool.examined, support >= constants.LEAST_SUPPORT, support)


def scored(question: Question, matching: Matching, pool: Pool) -> list[Candidate]:
    """The pool's items, in its order, each with its own score or the reason for dropping it."""
    if not pool.items:
        return []
    parts = np.array(list(pool.features.values())) * [[weights.FUSION[name]] for name in pool.features]
    rows = zip(pool.items, parts.sum(axis=0).tolist(), pool.channels, pool.discoveries, strict=True)
    candidates = [Candidate(item, score, channels, {}, discovery) for item, score, channels, discovery in rows]
    if question.explain:
        for candidate, column in zip(candidates, parts.T.tolist(), strict=True):
            candidate.signals = {name: part for name, part in zip(pool.features, column, strict=True) if part}
    if pool.reranked:
        gains = reranker_leads(pool, own_scores(candidates)) * (weights.RERANK["lead"] / weights.RERANK["own"])
        for candidate, gain in zip(candidates, gains.tolist(), strict=True):
            candidate.signals["reranker"] = gain
            candidate.score += gain
    if not matching.query.periods:
        favour_the_recent(question, pool, candidates)
    by_words = {item.id for item in compress(pool.items, pool.features.get("lexical", ()))}
    first: dict[tuple[object, ...], Candidate] = {}
    for candidate in sorted(candidates, key=_order):
        item = candidate.item
        if (original := first.setdefault(identity(item), candidate)) is not candidate:
            candidate.dropped = f"duplicate of {original.item.key}"
        elif item.message_id and item.id not in by_words and is_acknowledgement(item.text):
            candidate.dropped = "only an acknowledgement"
    return candidates


def own_scores(candidates: list[Candidate]) -> Scores:
    return np.array([-np.inf if candidate.dropped else candidate.score for candidate in candidates])


def reranker_leads(pool: Pool, own: Scores) -> Scores:
    """Each item's reranker score, less that of the item which `own` puts first. An unscored item gets the lowest.

    That first item thus gains nothing, which keeps the scores on the scale that `weights.PATH` was fitted to.
    """
    worst = min(pool.reranked.values())
    scores = np.array([pool.reranked.get(item.id, worst) for item in pool.items])
    return np.asarray(np.clip(scores - scores[own.argmax()], -constants.MAX_RERANKER_LEAD, constants.MAX_RERANKER_LEAD))


def reranked_support_features(support: float, reranked: Mapping[int, float]) -> dict[str, float]:
    """The values that `weights.RERANKED_SUPPORT` weighs."""
    own = min(max(support, 1e-4), 1 - 1e-4)
    return {"bias": 1.0, "own": math.log(own / (1 - own)), "best": max(reranked.values())}


def chance_features(ranked: list[Candidate]) -> Features:
    """The values that `weights.CHANCE` weighs."""
    scores = np.array([candidate.score for candidate in ranked])
    return {
        "bias": np.ones(len(ranked)),
        "share": scores - np.logaddexp.reduce(scores),
        "place": np.log(np.arange(len(ranked)) + 1.0),
        "message": np.array([candidate.item.message_id is not None for candidate in ranked], np.float64),
    }


def _room_for_people(ranked: list[Candidate], limit: int) -> list[Candidate]:
    """However well they match, system prompts and tool traffic get at most half of `limit` ahead of other matches."""
    surplus = [c for c in ranked if c.item.role in ("system", "tool")][max(limit // 2, 1) :]
    ids = {candidate.item.id for candidate in surplus}
    return [*(candidate for candidate in ranked if candidate.item.id not in ids), *surplus]


def _settle(candidate: Candidate, at: int, place: Contest, added: Features) -> None:
    """Give the candidate the score with which it won its place, and the signals that add up to it."""
    gains = {name: weights.SELECTION[name] * values.item(at) for name, values in added.items()}
    gains["graph"] = place.scores.item(at) - place.direct.item(at)
    candidate.signals |= {name: gain for name, gain in gains.items() if gain}
    candidate.score = place.scores.item(at)


def _order(candidate: Candidate) -> tuple[float, str]:
    return -round(candidate.score, 6), candidate.item.key
