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
from recallq_workers.ranking.fusion.fuse import chance_features, rank
from recallq_workers.ranking.fusion.pool import Pool, gather
from recallq_workers.ranking.fusion.scoring import path_features, scored
from recallq_workers.ranking.fusion.support import support_features
from recallq_workers.ranking.matching import SUBJECT, Matching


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


def anchor(columns: Columns, case: Case) -> Iterator[Choice]:
    corpus = case.query.corpus
    for each in choose_anchors(corpus, Matching(corpus, case.question, case.matches)):
        yield columns.yes_or_no(each.features, yes=bool(_piece(case, each.item.id)), weight=case.weight)


def link(columns: Columns, case: Case) -> Iterator[Choice]:
    """From each anchor that is evidence: an edge to other evidence if there is one, and otherwise stopping.

    Evidence in the anchor's own source counts neither way: fusion finds that without the graph.
    """
    corpus = case.query.corpus
    matching = Matching(corpus, case.question, case.matches)
    walk = knowledge.Walk(corpus, case.question, matching, choose_anchors(corpus, matching))
    for start in walk.starts:
        if _piece(case, start.anchor) and (hop := walk.hop([start])):
            far = {
                name: np.broadcast_to(values, (1, len(hop.ids)))[0, hop.column] for name, values in hop.features.items()
            }
            edges = np.concatenate([columns.rows(1, LINK=group.features) for group in hop.groups])[hop.group]
            edges += columns.rows(len(edges), LINK=far)
            rows = np.vstack((edges, columns.rows(1)))
            pieces = np.append(np.array([_piece(case, item) for item in hop.ids.tolist()])[hop.column], "")
            sources = np.array([corpus.all_items[item].source for item in hop.ids.tolist()])[hop.column]
            kept = np.append(sources != start.item.source, True) | (pieces == "")
            right = kept & (pieces != "")
            right[-1] = not right.any()
            yield Choice(rows[kept], right[kept], case.weight)


def relevance(columns: Columns, case: Case) -> Iterator[Choice]:
    """For each piece of evidence, its items against those that are no evidence. Each tie or path is one more row.

    What the evidence replaces counts neither way: the reader should get both.
    """
    matching, pool = pooled(case)
    if not pool.items or not (order := scored(case.question, matching, pool).order):
        return
    best, count = order[0], len(pool.items)
    rows = columns.rows(count, RELEVANCE=pool.features)
    reached = np.array([at for at, found in enumerate(pool.discoveries) if found and at != best], np.intp)
    by_path = rows[best] + columns.rows(count, PATH=path_features(matching, pool, best))
    ways = [(rows, np.arange(count)), (by_path[reached], reached)]
    is_subject = [table == "RELEVANCE" and name in SUBJECT for table, name in columns.keys]
    for table, (items, matches, features) in pool.ties.items():
        by_tie = np.where(is_subject, rows[matches], rows[items]) + columns.rows(len(items), **{table: features})
        ways.append((by_tie, items))
    rows, owners = map(np.concatenate, zip(*ways, strict=True))
    pieces = np.array([_piece(case, item.id) for item in pool.items])
    is_stale = (pieces == "") & [item.message_id in case.query.stale for item in pool.items]
    kept = np.isin(np.arange(count), order) & ~is_stale
    rows, owners = rows[kept[owners]], owners[kept[owners]]
    pieces = pieces[owners]
    for piece in sorted(set(pieces) - {""}):
        right, rivals = pieces == piece, pieces == ""
        share = case.query.recall([pool.items[owners[right][0]]])
        yield Choice(rows[right | rivals], right[right | rivals], case.weight * share)


def chances(columns: Columns, case: Case) -> Iterator[Choice]:
    ranked = [each for each in rank(case.question, *pooled(case)).candidates if not each.dropped]
    of_all = chance_features(ranked)
    for at, candidate in enumerate(ranked[: 2 * case.data.k]):
        features = {name: values.item(at) for name, values in of_all.items()}
        yield columns.yes_or_no(features, yes=bool(case.query.evidence_in(candidate.item)), weight=case.weight)


def support(columns: Columns, case: Case) -> Iterator[Choice]:
    matching, pool = pooled(case)
    if pool.items and (order := scored(case.question, matching, pool).order):
        features = support_features(matching, pool, order, columns.keys[0][0])
        yield columns.yes_or_no(features, yes=bool(case.query.relevant), weight=case.weight)


def _piece(case: Case, number: int) -> str:
    """The piece of evidence that the item holds: its source's or message's ID, or its own where there are spans."""
    item = case.query.corpus.all_items[number]
    name = item.message_id or item.source
    if name not in case.query.relevant or not case.query.evidence_in(item):
        return ""
    return item.key if case.query.spans else name
