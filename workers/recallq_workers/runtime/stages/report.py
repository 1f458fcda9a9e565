"""What a result says beside its context: status, support, coverage, the graph's part, and `explain`.

A field is sent only if it is set, so one with nothing to say is left unset.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from recallq.wire.base import size_of
from recallq.wire.recall import CHANNELS
from recallq.wire.results import Coverage, Explained, GraphReport
from recallq_shared.sources import unindexed
from recallq_workers.index.attribution import vertex
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.ranking.channels.code.edges import unresolved_reasons
from recallq_workers.ranking.findings import Candidate, Correction
from recallq_workers.ranking.fusion.groups import count_groups
from recallq_workers.ranking.packing import Packed
from recallq_workers.runtime.stages.ranked import RankedQuery


def status(queries: Sequence[RankedQuery], packed: Packed) -> Literal["results", "insufficient_support", "no_match"]:
    if packed.items:
        return "results" if any(query.ranking.supported for query in queries) else "insufficient_support"
    return "insufficient_support" if any(query.withheld for query in queries) else "no_match"


def support(queries: Sequence[RankedQuery], packed: Packed) -> float:
    return round(max(query.ranking.support for query in queries), 3) if packed.items else 0.0


def coverage_of_search(corpus: StoredCorpus, queries: Sequence[RankedQuery], lost: Mapping[str, str]) -> Coverage:
    """The coverage of an empty context: what is known before packing, and so can be warned of in the text."""
    plan = corpus.plan
    graphs = [query.found.graph for query in queries if query.found.graph]
    bounds = sorted({bound for graph in graphs for bound in graph.bounds_reached})
    reasons = [f"graph_{bound}_limit" for bound in bounds] + [f"{name}: {code}" for name, code in sorted(lost.items())]
    reasons += unresolved_reasons(max((graph.unresolved for graph in graphs), default=0))
    reasons += ["profile_rebuilding"] * (plan.options.profile and plan.lacks_profiles)
    queues = {stage.partition(":")[0] for stage in lost}
    coverage = Coverage(
        examined=sum(query.ranking.examined for query in queries),
        withheld=sum(query.withheld for query in queries),
        not_indexed=0,
        left_out=0,
        source_groups=0,
        unknown_lineage=0,
        partial=bool(reasons),
        reasons=reasons,
        lost_channels=[name for name in plan.options.channels if ("lexical" if name == "exact" else name) in queues],
    )
    if plan.indexing:
        behind = unindexed.Survey(*corpus.reader.rows(*unindexed.survey(plan.view))[0])
        coverage.not_indexed = behind.sources
        if codes := sorted(cause["code"] for cause in behind.causes(plan.space.model)):
            coverage.waiting = codes
    if plan.view.users_left_out:
        coverage.users_left_out = True
    if (unsearched := sum(map(size_of, plan.queries)) - sum(size_of(query.question.text) for query in queries)) > 0:
        coverage.query_bytes_left_out = unsearched
    if rewritten := sum(len(query.found.lexical.rewrites) for query in queries if query.found.lexical):
        coverage.rewritten = rewritten
    if corrected := corrections(queries):
        coverage.corrections = {each.typed: each.read_as for each in corrected}
    return coverage


def corrections(queries: Sequence[RankedQuery]) -> list[Correction]:
    return [each for query in queries if query.found.lexical for each in query.found.lexical.corrections]


def coverage_of_context(corpus: StoredCorpus, of_search: Coverage, packed: Packed) -> Coverage:
    coverage = of_search.model_copy()
    coverage.left_out = len(packed.passed_over)
    coverage.source_groups, coverage.unknown_lineage = count_groups(list(corpus.items(packed.items).values()))
    if packed.standing_left_out:
        coverage.standing_left_out = packed.standing_left_out
    return coverage


def graph(corpus: StoredCorpus, queries: Sequence[RankedQuery]) -> GraphReport:
    graphs = [query.found.graph for query in queries if query.found.graph]
    if not graphs:
        return GraphReport()
    anchors = corpus.items([anchor for each in graphs for anchor in each.anchors])
    return GraphReport(
        kind=corpus.plan.options.graph_kind,
        state=min((each.state for each in graphs), key=("available", "no_neighbors", "no_eligible_anchors").index),
        anchors=[vertex(anchor) for anchor in anchors.values()],
        neighbors=sum(len(each.discovered) for each in graphs),
    )


def explained(candidate: Candidate, packed: Packed) -> Explained:
    item = candidate.item
    reasons = {"did not fit the budget": packed.passed_over, "almost surely irrelevant": packed.unlikely}
    reason = next((reason for reason, items in reasons.items() if item.id in items), "ranked below the limit")
    return Explained(
        **vertex(item).model_dump(exclude_unset=True),
        message_id=item.message_id,
        score=round(float(candidate.score), 4),
        signals={name: round(float(part), 4) for name, part in candidate.signals.items()},
        channels=[name for name in CHANNELS if name in candidate.channels],
        left_out=None if item.id in packed.items else candidate.dropped or reason,
    )
