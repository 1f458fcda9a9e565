"""The merge stage: fuse, pack, and say what was covered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import msgspec

from recallq_shared.context.prompt import preamble
from recallq_shared.context.tokens import estimate_tokens
from recallq_shared.jobs.plans import Plan, Prior, RoundState, fingerprint
from recallq_shared.jobs.runs.leases import StageOutput
from recallq_shared.sources import unindexed
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.index.standing import standing_items
from recallq_workers.ranking.channels.code.edges import unresolved_reasons
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate, Found, Question, Ranking
from recallq_workers.ranking.fusion.fuse import fuse
from recallq_workers.ranking.fusion.groups import count_groups
from recallq_workers.ranking.fusion.leads import leads
from recallq_workers.ranking.packing.budget import Budget
from recallq_workers.ranking.packing.offers import Packed, PackingOptions, Shown
from recallq_workers.ranking.packing.packers import pack_context
from recallq_workers.ranking.packing.standing import Reserved, joined, reserve
from recallq_workers.runtime.stages import context
from recallq_workers.runtime.stages.base import RunningStage
from recallq_workers.runtime.stages.withheld import count_withheld

CACHED_WHILE_INDEXING = timedelta(seconds=2)
"""What sources wait for changes with no write, and `coverage` must not go on naming an outage that is over."""
LOOK_AHEAD = 2
"""To fill the room that a large item leaves, the packer sees this many times `limit` candidates."""
_ID = re.compile(rb'"id":"(\w+)"')


@dataclass(frozen=True, slots=True)
class RankedQuery:
    """One query's share of the result. A plan has several only in a round of follow-ups."""

    question: Question
    found: Found
    ranking: Ranking
    withheld: int
    offered: list[Candidate]
    pinned: list[int]


def merge_stage(stage: RunningStage) -> StageOutput:
    plan = stage.plan
    with stage.corpus() as corpus:
        numbers = range(max(len(plan.queries), 1))
        queries = [_rank(stage, corpus, number, len(numbers)) for number in numbers]
        searched = _searched(corpus, queries, stage.lease.lost)
        reserved = _reserve_for_standing(corpus, queries[0])
        if reserved.left_out:
            searched["standing_left_out"] = reserved.left_out
        packed = _pack(corpus, queries, searched, reserved)
        by_id = corpus.items(packed.items)
        items = [by_id[item] for item in packed.items]
        groups, unknown = count_groups(items)
        result: Shown = {
            "status": _status(queries, packed),
            "support": _support(queries, packed) if plan.queries else None,
            "context": msgspec.Raw(packed.context),
            "context_bytes": len(packed.counted.encode()),
            "coverage": searched
            | {"left_out": len(packed.passed_over), "source_groups": groups, "unknown_lineage": unknown},
            "graph": _graph_report(corpus, queries),
            "epoch": plan.view.epoch,
            "expires_at": plan.expires_at,
        }
        if packed.text is not None:
            result["text"] = packed.text
        if plan.options.context_tokens is not None:
            result["context_tokens"] = estimate_tokens(packed.counted)
        if plan.options.explain:
            result["explain"] = [
                _explain(candidate, packed) for query in queries for candidate in query.ranking.candidates
            ]
        round_state = b"" if plan.options.max_followups is None else _round_state(corpus, queries, packed, items)
    # In a rolling upgrade the API may run other ranking code than this worker, and keys the cache by its own.
    caches = not stage.lease.lost and plan.fingerprint == fingerprint()
    until = min(plan.expires_at, plan.view.now + CACHED_WHILE_INDEXING) if searched["not_indexed"] else plan.expires_at
    body = msgspec.json.encode(result)
    return StageOutput(body, round_state, until if caches else None, {*packed.items, *_named(corpus, body)})


def _named(corpus: StoredCorpus, result: bytes) -> list[int]:
    """The items whose IDs stand anywhere in a result: in a witness, among the anchors, or in `explain`."""
    keys = set(_ID.findall(result))
    return [item.id for item in corpus.items_read.values() if item.key.encode() in keys]


def _rank(stage: RunningStage, corpus: StoredCorpus, query: int, count: int) -> RankedQuery:
    question, found, output = stage.question(query), stage.found(query), stage.lexical_output(query)
    if question.text:
        ranking = fuse(corpus, question, found, stage.matching(corpus, query))
    else:
        ranking = Ranking([], len(output.pinned), False, 0.0)
    if output.pinned:
        ranking = _pin(ranking, list(corpus.items(output.pinned).values()))
    # Offer more than `limit`, since the other queries may already have taken this one's best items.
    usable = [c for c in ranking.candidates if not c.dropped][: question.limit * (LOOK_AHEAD + count - 1)]
    withheld = count_withheld(corpus, question, found, ranking)
    return RankedQuery(question, found, ranking, withheld, usable, output.pinned)


def _pin(ranking: Ranking, items: list[Item]) -> Ranking:
    others = {candidate.item.id: candidate for candidate in ranking.candidates}
    first = []
    for item in items:
        ranked = others.pop(item.id, None) or Candidate(item, 0.0, [], {})
        channels = ["exact", *(channel for channel in ranked.channels if channel != "exact")]
        first.append(msgspec.structs.replace(ranked, channels=channels, dropped=None, chance=1.0))
    return Ranking([*first, *others.values()], ranking.examined, supported=True)


def _reserve_for_standing(corpus: StoredCorpus, query: RankedQuery) -> Reserved:
    """A follow-up adds to a context that has them already, and `history` is not about what holds now."""
    plan, filters = corpus.plan, corpus.plan.view.filters
    budget, share = Budget(plan.options.context_bytes, plan.options.context_tokens), plan.options.standing_share
    wanted = share and not plan.prior.rounds and filters.mode != "history"
    items, count = standing_items(corpus, filters.scope) if wanted else ([], 0)
    found = {candidate.item.id: candidate.channels for candidate in query.offered}
    candidates = [Candidate(item, 0.0, found.get(item.id, []), {}) for item in items]
    shown = context.show_all(corpus, candidates) if candidates else {}
    return reserve(shown, count, budget, share, as_text=plan.options.format == "text")


def _pack(corpus: StoredCorpus, queries: list[RankedQuery], searched: Shown, reserved: Reserved) -> Packed:
    plan = corpus.plan
    opening = preamble(
        weak=not any(query.ranking.supported for query in queries),
        empty=not any(query.offered for query in queries),
        partial=searched["partial"],
        withheld=searched["withheld"],
        not_indexed=searched["not_indexed"],
        standing_left_out=reserved.left_out,
    )
    options = PackingOptions(
        reserved.rest,
        plan.view.filters.mode,
        preamble=opening if plan.options.format == "text" else None,
        excerpts=plan.options.excerpts,
        pinned=queries[0].pinned,
        is_followup=plan.prior.rounds > 0,
        earlier_items=len(plan.prior.keys),
        earlier_excerpts=plan.prior.excerpts,
        standing=reserved.items.values(),
    )

    def show(candidates: Sequence[Candidate]) -> dict[int, Shown]:
        return context.show_all(corpus, [c for c in candidates if c.item.id not in reserved.items])

    questions, offered = [query.question for query in queries], [query.offered for query in queries]
    packed = pack_context(corpus, questions, offered, options, show, partial(context.gaps_between, corpus))
    return joined(packed, reserved.items, [candidate.item.key for candidate in offered[0]], options.mode)


def _status(queries: list[RankedQuery], packed: Packed) -> str:
    if packed.items:
        return "results" if any(query.ranking.supported for query in queries) else "insufficient_support"
    return "insufficient_support" if any(query.withheld for query in queries) else "no_match"


def _support(queries: list[RankedQuery], packed: Packed) -> float:
    return round(max(query.ranking.support for query in queries), 3) if packed.items else 0.0


def _searched(corpus: StoredCorpus, queries: list[RankedQuery], lost: dict[str, str]) -> Shown:
    """The part of `coverage` that is known before packing."""
    graphs = [query.found.graph for query in queries if query.found.graph]
    bounds = sorted({bound for graph in graphs for bound in graph.bounds_reached})
    reasons = [f"graph_{bound}_limit" for bound in bounds] + [f"{name}: {code}" for name, code in sorted(lost.items())]
    reasons += unresolved_reasons(max((graph.unresolved for graph in graphs), default=0))
    queues = {stage.partition(":")[0] for stage in lost}
    channels = corpus.plan.options.channels
    rewritten = sum(len(query.found.lexical.rewrites) for query in queries if query.found.lexical)
    return {
        "examined": sum(query.ranking.examined for query in queries),
        "withheld": sum(query.withheld for query in queries),
        **(_unindexed(corpus) if corpus.plan.indexing else {"not_indexed": 0}),
        **({"rewritten": rewritten} if rewritten else {}),
        "partial": bool(reasons),
        "reasons": reasons,
        "lost_channels": [channel for channel in channels if ("lexical" if channel == "exact" else channel) in queues],
    }


def _unindexed(corpus: StoredCorpus) -> Shown:
    behind = unindexed.Survey(*corpus.reader.rows(*unindexed.survey(corpus.plan.view))[0])
    codes = sorted(cause["code"] for cause in behind.causes(corpus.plan.space.model))
    return {"not_indexed": behind.sources} | ({"waiting": codes} if codes else {})


def _graph_report(corpus: StoredCorpus, queries: list[RankedQuery]) -> Shown:
    graphs = [query.found.graph for query in queries if query.found.graph]
    if not graphs:
        return {}
    states = {graph.state for graph in graphs}
    anchors = corpus.items([anchor for graph in graphs for anchor in graph.anchors])
    return {
        "kind": corpus.plan.options.graph_kind,
        "state": next(state for state in ("available", "no_neighbors", "no_eligible_anchors") if state in states),
        "anchors": [context.vertex(anchor) for anchor in anchors.values()],
        "neighbors": sum(len(graph.discovered) for graph in graphs),
    }


def _explain(candidate: Candidate, packed: Packed) -> Shown:
    item = candidate.item
    reasons = {"did not fit the budget": packed.passed_over, "almost surely irrelevant": packed.unlikely}
    reason = next((reason for reason, items in reasons.items() if item.id in items), "ranked below the limit")
    return context.vertex(item) | {
        "message_id": item.message_id,
        "score": round(float(candidate.score), 4),
        "signals": {name: round(float(part), 4) for name, part in candidate.signals.items()},
        "channels": candidate.channels,
        "left_out": None if item.id in packed.items else candidate.dropped or reason,
    }


def _round_state(corpus: StoredCorpus, queries: list[RankedQuery], packed: Packed, items: list[Item]) -> bytes:
    plan: Plan = corpus.plan
    # A later round may still quote the rest of an item that gave an excerpt.
    excerpted = {item for item, _, _ in packed.excerpts}
    prior = Prior(
        rounds=plan.prior.rounds + 1,
        recalls=plan.prior.recalls + len(queries),
        items=(*plan.prior.items, *(item for item in packed.items if item not in excerpted)),
        keys=(*plan.prior.keys, *packed.keys),
        excerpts=(*plan.prior.excerpts, *packed.excerpts),
    )
    asked = msgspec.structs.replace(queries[0].question, text=" ".join(plan.queries))
    bridges = leads(corpus, asked, [_as_quoted(item, packed) if item.id in excerpted else item for item in items])
    return msgspec.json.encode(RoundState(plan.view, plan.options, prior, bridges, len(queries), plan.dropped))


def _as_quoted(item: Item, packed: Packed) -> Item:
    parts = [item.text[start:end] for excerpted, start, end in packed.excerpts if excerpted == item.id]
    return msgspec.structs.replace(item, text="\n".join(parts))
