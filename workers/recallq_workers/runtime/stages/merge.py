"""The merge stage, the last of a recall: rank what the channels found, pack it, and report on the search."""

from collections.abc import Sequence
from datetime import timedelta

from recallq.wire.results import Coverage, Result
from recallq_shared.context.prompt import preamble
from recallq_shared.context.tokens import estimate_tokens
from recallq_shared.jobs.runs.leases import StageOutput
from recallq_workers.index.attribution import StoredSources
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.index.profile import profile_lines
from recallq_workers.index.standing import standing_items
from recallq_workers.ranking.findings import Candidate
from recallq_workers.ranking.packing import Packed, PackingOptions, pack
from recallq_workers.ranking.packing.render import Budget
from recallq_workers.runtime.stages import report
from recallq_workers.runtime.stages.base import RunningStage
from recallq_workers.runtime.stages.expected import expected
from recallq_workers.runtime.stages.ranked import RankedQuery, rank_queries
from recallq_workers.runtime.stages.rounds import round_state

CACHED_WHILE_INDEXING = timedelta(seconds=2)
"""An outage that keeps sources from being indexed can end with no write, and `coverage` must not go on naming it."""


def merge_stage(stage: RunningStage) -> StageOutput:
    plan = stage.plan
    with stage.corpus() as corpus:
        queries = rank_queries(stage, corpus)
        coverage = report.coverage_of_search(corpus, queries, stage.lease.lost)
        packed = _pack(corpus, queries, coverage)
        result = _result(corpus, queries, packed, report.coverage_of_context(corpus, coverage, packed))
        reported = set[int]()
        if plan.expectation:
            result.expected, reported = expected(corpus, plan.expectation, queries[0], packed)
        state = b"" if plan.options.max_followups is None else round_state(corpus, queries, packed)
    until = min(plan.expires_at, plan.view.now + CACHED_WHILE_INDEXING) if coverage.not_indexed else plan.expires_at
    # The API adds `cached`, which differs between the jobs that share a run.
    body = result.model_dump_json(exclude_unset=True, exclude={"cached"}).encode()
    # A correction may be a name that only one item holds, so erasing that item withholds the result too.
    rests_on = {*packed.items, *_named(corpus, result), *(each.witness for each in report.corrections(queries))}
    # What `expected` tells of can change with no epoch, and outside the recall's scope.
    return StageOutput(body, state, None if stage.lease.lost or plan.expectation else until, rests_on | reported)


def _pack(corpus: StoredCorpus, queries: Sequence[RankedQuery], coverage: Coverage) -> Packed:
    plan, ranked = corpus.plan, [query.offered for query in queries]
    budget = Budget(plan.options.context_bytes, plan.options.context_tokens)
    has_profile = plan.options.profile and not plan.prior.rounds
    profile = profile_lines(corpus, queries[0].question, budget.room) if has_profile else []
    standing, standing_count = _standing(corpus, queries[0])
    empty = not ((profile or standing) if plan.is_profile_alone else any(ranked))
    opening = preamble(coverage, weak=not any(query.ranking.supported for query in queries), empty=empty)
    options = PackingOptions(
        budget,
        plan.view.filters.mode,
        preamble=opening if plan.options.format == "text" else None,
        excerpts=plan.options.excerpts,
        pinned=queries[0].pinned,
        standing=standing,
        standing_count=standing_count,
        standing_share=plan.options.standing_share,
        profile=profile,
        is_followup=plan.prior.rounds > 0,
        earlier_items=len(plan.prior.keys),
        earlier_excerpts=plan.prior.excerpts,
    )
    return pack(corpus, StoredSources(corpus), [query.question for query in queries], ranked, options)


def _standing(corpus: StoredCorpus, query: RankedQuery) -> tuple[list[Candidate], int]:
    """The standing items, and how many there are in all."""
    plan, filters = corpus.plan, corpus.plan.view.filters
    # A follow-up adds to a context that has them already, and `history` is not about what holds now.
    if not plan.options.standing_share or plan.prior.rounds or filters.mode == "history":
        return [], 0
    items, count = standing_items(corpus, filters.scope)
    found = {candidate.item.id: candidate.channels for candidate in query.offered}
    return [Candidate(item, 0.0, found.get(item.id, []), {}) for item in items], count


def _result(corpus: StoredCorpus, queries: Sequence[RankedQuery], packed: Packed, coverage: Coverage) -> Result:
    plan = corpus.plan
    result = Result(
        status=report.status(queries, packed),
        support=report.support(queries, packed) if plan.queries else None,
        context=packed.context,
        context_bytes=len(packed.written.encode()),
        coverage=coverage,
        graph=report.graph(corpus, queries),
        epoch=plan.view.epoch,
        cached=False,
        expires_at=plan.expires_at,
    )
    if plan.options.format == "text":
        result.text = packed.written
    if plan.options.context_tokens is not None:
        result.context_tokens = estimate_tokens(packed.written)
    if plan.options.explain:
        result.explain = [report.explained(each, packed) for query in queries for each in query.ranking.candidates]
    return result


def _named(corpus: StoredCorpus, result: Result) -> list[int]:
    """The items that a result names without quoting them. Erasing one of these withholds the result too."""
    witnesses = [item.witness for item in result.context.items if item.witness]
    keys = {
        *(witness.anchor.id for witness in witnesses),
        *(edge.to.id for witness in witnesses for edge in witness.path if edge.to),
        *(anchor.id for anchor in result.graph.anchors),
        *(candidate.id for candidate in result.explain or ()),
    }
    return [item.id for item in corpus.items_read.values() if item.key in keys]
