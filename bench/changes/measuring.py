"""How often the newer fact leads, and how often a fact is marked as outdated for nothing."""

from collections.abc import Iterator, Sequence

from bench.changes.cases import Case
from bench.quality.data import DataSet
from bench.quality.measuring import rank
from recallq_workers.ranking.findings import Candidate


def shown(case: Case) -> dict[str | None, Candidate]:
    """The first five items, in order, by their message IDs."""
    kept = [candidate for candidate in rank(case.query, 5).candidates if not candidate.dropped]
    return {candidate.item.message_id: candidate for candidate in kept[:5]}


def figures(cases: Sequence[Case]) -> Iterator[tuple[str, list[bool]]]:
    changes, look_alikes = ([shown(case) for case in cases if case.replaces == wanted] for wanted in (True, False))
    yield "the newer comes first", [next(iter(items), None) == "new" for items in changes]
    yield "the older is marked", ["old" in items and items["old"].outdated for items in changes]
    yield "a look-alike comes first", [next(iter(items), None) == "new" for items in look_alikes]
    yield "marked for a look-alike", ["old" in items and items["old"].outdated for items in look_alikes]


def in_a_data_set(data: DataSet, category: str) -> Iterator[tuple[str, list[bool]]]:
    """For a set whose questions of one category have an older and a newer message as their evidence."""
    leads, marked, others_marked = [], [], []
    for query in data.queries:
        best = [each for each in rank(query, data.k).candidates if not each.dropped][: data.k]
        evidence = [each for each in best if query.evidence_in(each.item)]
        if query.category != category:
            others_marked += [each.outdated for each in evidence]
        elif len(dates := {item.occurred_at for item in query.corpus.all_items if query.evidence_in(item)}) > 1:
            leads.append(bool(evidence) and evidence[0].item.occurred_at == max(dates))
            marked.append(any(each.outdated for each in evidence))
    yield "the newer comes before the older", leads
    yield "the older is marked", marked
    yield "evidence for other questions is marked", others_marked
