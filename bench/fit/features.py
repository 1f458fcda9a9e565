"""Exporting features: what the ranking code itself computes for a case, as choices for the solver."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
import numpy as np

from bench.fit.cases import Case
from bench.fit.solver import Choice
from bench.fit.tables import Columns
from recallq_workers.ranking.channels import knowledge
from recallq_workers.ranking.channels.knowledge.anchors import choose_anchors
from recallq_workers.ranking.findings import Found
from recallq_workers.ranking.fusion.fuse import chance_features, own_scores, rank, scored
from recallq_workers.ranking.fusion.pool import Pool, gather
from recallq_workers.ranking.fusion.selection import Ordering
from recallq_workers.ranking.fusion.support import support_features
from recallq_workers.ranking.matching import Matching

WORTHWHILE = 0.4
"""An item counts as right if it adds this share of what the best item would."""
REAL_UNANSWERABLE = 2.0
"""The weight of a question that a set itself marks as unanswerable. They are few, and the nearest misses."""


class Pooled(NamedTuple):
    matching: Matching
    pool: Pool


def found(case: Case) -> Found:
    corpus, question, walks = case.query.corpus, case.question, "graph" in case.question.channels
    graph = knowledge.discover(corpus, question, Matching(corpus, question, case.matches)) if walks else None
    return msgspec.structs.replace(case.matches, graph=graph, reranked=case.reranked)


def pooled(case: Case) -> Pooled:
    """A recall up to the point where only the weights of fusion are still to be used."""
    matching = Matching(case.query.corpus, case.question, everything := found(case))
    return Pooled(matching, gather(case.query.corpus, case.question, everything, matching))


def history_weight(columns: Columns, case: Case) -> Iterator[Choice]:
    matching = Matching(case.query.corpus, case.question, case.matches)
    if matching.query.history:
        yield columns.yes_or_no(matching.history_weight_features(), yes=not case.changes_subject)


def match(columns: Columns, case: Case) -> Iterator[Choice]:
    """For each piece of evidence, its items against those that are no evidence."""
    corpus = case.query.corpus
    matching = Matching(corpus, case.question, case.matches)
    rows = columns.rows(len(matching.ids), MATCH=matching.features(matching.ids, matching.bm25))
    pieces = np.array([_piece(case, item) for item in matching.ids.tolist()])
    for piece in sorted(set(pieces) - {""}):
        kept = (pieces == piece) | (pieces == "")
        yield Choice(rows[kept], pieces[kept] == piece, case.weight / len(case.query.relevant))


def anchor(columns: Columns, case: Case) -> Iterator[Choice]:
    corpus = case.query.corpus
    for each in choose_anchors(corpus, Matching(corpus, case.question, case.matches)):
        yield columns.yes_or_no(each.features, yes=bool(_piece(case, each.item.id)), weight=case.weight)


def link(columns: Columns, case: Case) -> Iterator[Choice]:
    """From each anchor that is evidence: an edge to other evidence if there is one, and otherwise stopping."""
    corpus = case.query.corpus
    matching = Matching(corpus, case.question, case.matches)
    walk = knowledge.Walk(corpus, case.question, matching, choose_anchors(corpus, matching))
    for start in walk.starts:
        if (own := _piece(case, start.anchor)) and (hop := walk.hop([start])):
            far = {
                name: np.broadcast_to(values, (1, len(hop.ids)))[0, hop.column] for name, values in hop.features.items()
            }
            edges = np.concatenate([columns.rows(1, LINK=group.features) for group in hop.groups])[hop.group]
            edges += columns.rows(len(edges), LINK=far | {"aboutness": hop.aboutness})
            rows = np.vstack((edges, columns.rows(1)))
            pieces = np.append(np.array([_piece(case, item) for item in hop.ids.tolist()])[hop.column], "")
            right = (pieces != "") & (pieces != own)
            right[-1] = not right.any()
            yield Choice(rows[pieces != own], right[pieces != own], case.weight)


def places(columns: Columns, case: Case, recall: Pooled) -> Iterator[Choice]:
    """The contest for each place, as the present weights play it, for as long as evidence is left in the pool."""
    matching, pool = recall
    selection = Ordering(case.question, matching, pool, own_scores(scored(case.question, matching, pool)))
    own = columns.rows(len(pool.items), FUSION=pool.features)
    evidence = [case.query.evidence_in(item) for item in pool.items]
    misses = 0
    for _, (winner, place) in zip(range(case.data.k), selection.places(), strict=False):
        gains = np.array([case.query.share(each) for each in evidence]) * place.open
        if not gains.any():
            return
        right = gains >= WORTHWHILE * gains.max()
        rows, is_right = (own + columns.rows(len(own), SELECTION=selection.added(place)))[place.open], right[place.open]
        if by_path := selection.by_path(place):
            reached = place.open & (selection.path_chances > 0)
            rows = np.vstack((rows, columns.rows(len(own), PATH=by_path)[reached]))
            is_right = np.append(is_right, right[reached])
        # Evidence that is missed at one place is offered again at the next, and must not count in full each time.
        yield Choice(rows, is_right, case.weight * gains.max() ** 0.5 / (1 + misses) ** 0.5)
        misses = 0 if right[winner] else misses + 1
        evidence = [each - evidence[winner] for each in evidence]


def chances(columns: Columns, case: Case, recall: Pooled) -> Iterator[Choice]:
    ranked = [each for each in rank(case.question, *recall).candidates if not each.dropped]
    of_all = chance_features(ranked)
    for at, candidate in enumerate(ranked[: 2 * case.data.k]):
        features = {name: values.item(at) for name, values in of_all.items()}
        yield columns.yes_or_no(features, yes=bool(case.query.evidence_in(candidate.item)), weight=case.weight)


def support(columns: Columns, case: Case, recall: Pooled) -> Iterator[Choice]:
    matching, pool = recall
    scores = own_scores(scored(case.question, matching, pool))
    if order := [at for at, _ in Ordering(case.question, matching, pool, scores).places()]:
        weight = case.weight * (1.0 if case.query.relevant or case.is_derived else REAL_UNANSWERABLE)
        yield columns.yes_or_no(support_features(matching, pool, order), yes=bool(case.query.relevant), weight=weight)


def _piece(case: Case, number: int) -> str:
    """The piece of evidence that the item holds: its source's or message's ID, or its own where there are spans."""
    item = case.query.corpus.all_items[number]
    name = item.message_id or item.source
    if name not in case.query.relevant or not case.query.evidence_in(item):
        return ""
    return item.key if case.query.spans else name
