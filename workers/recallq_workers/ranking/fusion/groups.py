"""Source groups: items that come from one origin, or from sources with the same text, count as one source."""

from collections.abc import Sequence

from recallq_workers.ranking import constants
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate


def count_groups(items: Sequence[Item]) -> tuple[int, int]:
    """How many source groups the items come from, and how many of the items are of unknown lineage."""
    groups: list[set[str]] = []
    seen: set[str] = set()
    for item in items:
        if lineage := set(item.lineage):
            if not seen.isdisjoint(lineage):
                lineage = lineage.union(*(group for group in groups if not group.isdisjoint(lineage)))
                groups = [group for group in groups if group.isdisjoint(lineage)]
            groups.append(lineage)
            seen |= lineage
    return len(groups), sum(not item.lineage for item in items)


def places_for_groups(limit: int) -> int:
    """How many groups `diversify` aims for: the best item's, and one for each place in half of `limit`."""
    return min(1 + limit // 2, limit)


def diversify(ranked: Sequence[Candidate], limit: int) -> list[Candidate]:
    """Move relevant items of new groups into the first `limit`, in place of the worst of a repeated group."""
    if len(ranked) <= limit:
        return list(ranked)
    least = ranked[limit - 1].score - constants.DIVERSITY_MARGIN
    present: set[str] = set()
    firsts: list[int] = []
    for rank, candidate in enumerate(ranked):
        lineage = candidate.item.lineage
        is_new = present.isdisjoint(lineage) and (rank < limit or (lineage and candidate.score >= least))
        if is_new and (rank < limit or len(firsts) < places_for_groups(limit)):
            firsts.append(rank)
        if is_new or rank < limit:
            present.update(lineage)
    rest = [rank for rank in range(len(ranked)) if rank not in firsts]
    room = limit - len(firsts)
    return [ranked[rank] for rank in (*sorted(firsts + rest[:room]), *rest[room:])]
