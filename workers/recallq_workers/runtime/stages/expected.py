"""A result's `expected`: what became of each source or message that the recall named."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import get_args

from recallq.wire.recall import Channel
from recallq.wire.results import Expected, Outcome
from recallq_shared.jobs.plans import Expectation
from recallq_shared.jobs.runs.upkeep import ANY_ITEM
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.index.expected import Target, at_read_point, kept_out, targets
from recallq_workers.ranking.findings import Found
from recallq_workers.ranking.packing import Packed
from recallq_workers.runtime.stages.ranked import RankedQuery

_FURTHEST_FIRST = get_args(Outcome)


def expected(
    corpus: StoredCorpus, expectation: Expectation, query: RankedQuery, packed: Packed
) -> tuple[list[Expected], set[int]]:
    """The report, and items whose erasure must withhold it."""
    found = targets(corpus.reader, corpus.plan.view, expectation)
    trace, by_id = _Trace(corpus, found, query, packed), defaultdict(list)
    for target in found:
        by_id[target.id].append((trace.of(target), target))
    report, rests_on = [], set[int]()
    for id in expectation.ids:
        if not by_id[id]:
            report.append(Expected(id=id, outcome="not_found"))
            continue
        fate, target = min(by_id[id], key=lambda each: (_FURTHEST_FIRST.index(each[0].outcome), each[0].rank or 0))
        report.append(fate)
        rests_on |= trace.reported(target)
    return report, rests_on


class _Trace:
    def __init__(self, corpus: StoredCorpus, found: list[Target], query: RankedQuery, packed: Packed) -> None:
        reader, plan, items = corpus.reader, corpus.plan, [item for target in found for item in target.items]
        self._packed, self._is_of_the_past = packed, plan.view.epoch < plan.view.latest_epoch
        self._candidates = {each.item.id: (rank, each) for rank, each in enumerate(query.ranking.candidates, 1)}
        self._ranks = {channel: _places(scores) for channel, scores in _scores(query.found)}
        self._eligible, self._present = corpus.eligible(items), at_read_point(reader, plan.view, items)
        self._kept_out = kept_out(reader, plan.view, self._present - self._eligible)
        self._kept_out["in_prompt"] = set(plan.prior.items)

    def of(self, target: Target) -> Expected:
        fate = Expected(id=target.id, outcome="not_indexed" if target.indexing else "not_matched")
        if target.source != target.id:
            fate.source = target.source
        if eligible := self._eligible.intersection(target.items):
            self._add_ranking(fate, eligible)
        elif present := self._present.intersection(target.items):
            whole = [name for name, items in self._kept_out.items() if present <= items]
            fate.outcome = "filtered"
            fate.filters = whole or [name for name, items in self._kept_out.items() if present & items]
        elif target.retired:
            fate.outcome = "retired"
        elif target.items and self._is_of_the_past:
            fate.outcome, fate.filters = "filtered", ["knowledge_at"]
        return fate

    def reported(self, target: Target) -> set[int]:
        """The items that the report tells of. A target with none can be erased too, and no item would show it."""
        ranked = set(self._candidates).union(*self._ranks.values()).intersection(target.items)
        return ranked | set(target.items[-1:] or [ANY_ITEM])

    def _add_ranking(self, fate: Expected, items: set[int]) -> None:
        ranks = {
            name: min(map(each.__getitem__, held))
            for name, each in self._ranks.items()
            if (held := items & each.keys())
        }
        if ranks:
            fate.ranks, fate.outcome = ranks, "ranked_low"
        if ranked := items & self._candidates.keys():
            rank, candidate = min(map(self._candidates.__getitem__, ranked))
            if candidate.dropped:
                fate.outcome = "dropped"
            else:
                fate.outcome, fate.rank = "ranked_low", rank
        if items.intersection(self._packed.items):
            fate.outcome = "returned"
        elif items.intersection(self._packed.passed_over):
            fate.outcome = "did_not_fit"


def _scores(found: Found) -> Iterable[tuple[Channel, Mapping[int, float]]]:
    if found.lexical:
        yield "exact", found.lexical.exact
        yield "lexical", found.lexical.lexical
    if found.semantic:
        yield "semantic", found.semantic.cosines
    if found.graph:
        yield "graph", {item: discovery.score for item, discovery in found.graph.discovered.items()}


def _places(scores: Mapping[int, float]) -> dict[int, int]:
    """Equal scores share a place."""
    falling = sorted(scores.values(), reverse=True)
    places = {score: place for place, score in reversed(list(enumerate(falling, 1)))}
    return {item: places[score] for item, score in scores.items()}
