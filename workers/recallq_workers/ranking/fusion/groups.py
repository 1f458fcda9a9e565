"""Source groups: items that come from one origin, or from sources with the same text, count as one source."""

from collections.abc import Sequence

from recallq_workers.ranking import constants
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate


def count_groups(items: Sequence[Item]) -> tuple[int, int]:
    """How many source groups the items come from, and how many of the items are of unknown lineage."""
    groups: list[set[str]] = []
    seen: set[str] = set()
    for distinct in {item.lineage for item in items}:
        if lineage := set(distinct):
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
    """Let an item of a new group take the place of the worst of a repeated group, if it is about as likely."""
    present: set[str] = set()
    repeats: list[int] = []
    chosen = list(range(min(limit, len(ranked))))
    for rank in chosen:
        repeats += [] if present.isdisjoint(ranked[rank].item.lineage) else [rank]
        present.update(ranked[rank].item.lineage)
    for rank, candidate in enumerate(ranked[limit:], limit):
        if limit - len(repeats) >= places_for_groups(limit) or not repeats:
            break
        is_as_likely = candidate.score >= ranked[repeats[-1]].score - constants.DIVERSITY_MARGIN
        if is_as_likely and candidate.item.lineage and present.isdisjoint(candidate.item.lineage):
            chosen.remove(repeats.pop())
            chosen.append(rank)
            present.update(candidate.item.lineage)
    return [ranked[rank] for rank in (*chosen, *(rank for rank in range(len(ranked)) if rank not in chosen))]
