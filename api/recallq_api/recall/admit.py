"""Admitting a recall: settling its scope and freezing its read point."""

from datetime import datetime, timedelta
from typing import Any

import msgspec

from recallq.wire.recall import MAX_CONTEXT_BYTES, Filters, GraphKind, InPrompt, Recall
from recallq_api.auth import Access, require_history, require_unpinned
from recallq_api.recall.code_selection import SelectedCode, select_code
from recallq_api.recall.visible_changes import seen_from
from recallq_shared.access import scopes
from recallq_shared.access.eligibility import ItemFilters, View, in_scope
from recallq_shared.access.scopes import NamedScope
from recallq_shared.jobs.plans import Expectation, Options, Plan, Prior, fingerprint
from recallq_shared.problems import ProblemError, forbidden, invalid, not_found
from recallq_shared.rerankers import reranker_of
from recallq_shared.sources.roles import role_of
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import async_primary, named_queries
from recallq_shared.telemetry import tracing
from recallq_shared.text import FIRST_ANALYSER_WITH_PROFILES
from recallq_shared.text.last_turns import last_turns

SQL = named_queries(__file__)
CACHE_PERIOD = timedelta(minutes=15)
MIN_VALIDITY = timedelta(minutes=5)
"""The least time that a result stays valid, even if it was made in the last second of a cache period."""
_COPIED_FILTERS = (Filters.model_fields.keys() & ItemFilters.__struct_fields__) - {"scope"}


async def plan_recall(access: Access, recall: Recall) -> Plan:
    if recall.explain:
        require_unpinned(access.pin, "use `explain`")
    walks = "graph" in recall.channels and recall.query is not None
    view, code = await freeze_view(access, recall, recall.graph.kind, walks=walks)
    if recall.profile:
        _require_one_user_now(view.filters)
    is_narrowed = any(view.filters.scope.values()) or view.filters.has_condition or "user_id" in recall.for_all
    if recall.query is None and recall.exact is None and not is_narrowed:
        raise invalid(
            "query", "is required, unless the recall has a `scope` or a `where` to list, or an `exact` to look up"
        )
    in_tokens_alone = recall.context_tokens is not None and "context_bytes" not in recall.model_fields_set
    options = Options(
        channels=tuple(recall.channels),
        limit=recall.limit,
        context_bytes=MAX_CONTEXT_BYTES if in_tokens_alone else recall.context_bytes,
        context_tokens=recall.context_tokens,
        format=recall.format,
        excerpts=recall.excerpts,
        reference_time=recall.reference_time
        or recall.knowledge_at
        or _period_end(access.brain.now) - timedelta(seconds=1),
        standing_share=recall.standing_share,
        profile=recall.profile,
        source_diversity=recall.source_diversity,
        keep_duplicates=recall.keep_duplicates,
        min_similarity=recall.semantic_min_similarity,
        graph_kind=code.graph_kind,
        direction=recall.graph.direction,
        hops=recall.graph.hops,
        relations=tuple(sorted(set(recall.graph.relations))) if recall.graph.relations else None,
        include_metadata=tuple(sorted(set(recall.include_metadata))),
        partial=recall.on_channel_failure == "partial",
        max_followups=recall.iterative.max_followups if recall.iterative else None,
        explain=recall.explain,
        reranker=reranker_of(access.brain.reranker).name if recall.rerank else None,
    )
    queries = (recall.query.strip(),) if recall.query else ()
    said = [(role_of(message.speaker, message.role), message.text or "") for message in recall.history]
    turns, exact = last_turns(said, recall.query or ""), recall.exact and (recall.exact.kind, recall.exact.id)
    prior = await _in_prompt(view, recall.in_prompt) if recall.in_prompt else Prior()
    return await cacheable_plan(
        access.brain,
        view,
        options,
        queries=queries,
        last_turns=turns,
        exact=exact,
        prior=prior,
        expectation=_expectation(access, recall, view),
    )


def _expectation(access: Access, recall: Recall, view: View) -> Expectation | None:
    """A scope that the caller chose is a filter like any other. A pin, an operation and the user are bounds."""
    scope = view.filters.scope
    user = {name: value for name, value in scope.items() if name == "user_id"}
    within = scope if recall.operation else access.pin | user
    return Expectation(tuple(dict.fromkeys(recall.expect)), within) if recall.expect else None


async def _in_prompt(view: View, shown: InPrompt) -> Prior:
    """The items of those messages, to be left out as an earlier round's are."""
    seen = in_scope(view.filters.scope, "v.scope")
    params = seen.params | {"brain": view.brain, "epoch": view.epoch} | shown.model_dump()
    row = await _row(SQL["in_prompt"].format(in_scope=seen.sql), params)
    return Prior(items=tuple(row[0]) if row else ())


def _require_one_user_now(filters: ItemFilters) -> None:
    if filters.scope.get("user_id", scopes.NOBODY) == scopes.NOBODY:
        raise ProblemError(422, "scope_required", "A profile is one user's. Name that user.", field="scope.user_id")
    if filters.mode == "history":
        raise invalid(
            "profile", "is about what holds, which the mode `history` is not; `knowledge_at` gives an old one"
        )


async def cacheable_plan(brain: BrainState, view: View, options: Options, **asked: Any) -> Plan:
    """A plan about the present is cached until something changes that its scope can see."""
    if view.epoch != view.latest_epoch:
        return plan_at(brain, view, options, **asked)
    seen = await seen_from(view.filters.scope, brain)
    view = msgspec.structs.replace(view, last_expiry=seen.brain.last_expiry)
    return plan_at(seen.brain, view, options, last_visible_change=seen.last_change, **asked)


def plan_at(brain: BrainState, view: View, options: Options, **asked: Any) -> Plan:
    """A plan that uses the index as it is in this state of the brain."""
    # "Yesterday" changes its meaning at midnight.
    changes = [_period_end(brain.now) + MIN_VALIDITY, _midnight(brain.now) + timedelta(days=1), brain.next_expiry]
    return Plan(
        view=view,
        generation=brain.generation,
        language=brain.language,
        space=brain.space,
        options=options,
        indexing=brain.indexing,
        lacks_profiles=brain.analyser < FIRST_ANALYSER_WITH_PROFILES,
        expires_at=min(filter(None, changes)),
        fingerprint=fingerprint(),
        trace=tracing.carrier(),
        **asked,
    )


async def freeze_view(
    access: Access, filters: Filters, kind: GraphKind | None, *, walks: bool
) -> tuple[View, SelectedCode]:
    effective = _item_filters(filters)
    brain, scope = access.brain, await effective_scope(access, filters)
    if filters.mode == "history" or filters.knowledge_at:
        require_history(access)
    if filters.mode == "strict_operational" and "environment" not in scope:
        raise invalid("scope.environment", "is required by the mode `strict_operational`")
    epoch, last_item = brain.epoch, brain.last_item
    if filters.knowledge_at:
        epoch, last_item = await _row(SQL["epoch_at"], [brain.id, filters.knowledge_at, brain.epoch]) or (0, 0)
    code = await select_code(brain, epoch, scope, filters, kind, walks=walks)
    effective = msgspec.structs.replace(
        effective,
        scope=scope,
        snapshots=code.snapshots,
        knowledge_at=filters.knowledge_at if brain.has_claims else None,
    )
    view = View(brain.id, epoch, last_item, brain.epoch, brain.now, brain.last_expiry, brain.has_claims, effective)
    return view.caught_up(brain), code


def _item_filters(filters: Filters) -> ItemFilters:
    """Those that the request gives, by name. A badly written one is refused here, before a worker meets it."""
    given = {name: getattr(filters, name) for name in _COPIED_FILTERS}
    copied = ItemFilters(**{name: value for name, value in given.items() if value != {}})
    copied.condition()
    return copied


async def effective_scope(access: Access, filters: Filters) -> NamedScope:
    scope = scopes.named(filters.scope)
    if filters.all_projects:
        scope.pop("project", None)
    if filters.operation:
        operation = await _row(SQL["operation"], [access.brain.id, filters.operation])
        if operation is None:
            raise not_found("operation")
        actor, frozen = operation
        if actor != access.token_id:
            raise forbidden("This operation was begun by another token. Begin one of your own.")
        if filters.all_projects and "project" in frozen:
            detail = "This operation is held to one project. Leave `all_projects` out, or begin another operation."
            raise ProblemError(403, "scope_conflict", detail, field="all_projects")
        scope = scopes.narrow(frozen, scope, by="operation")
    scope = scopes.narrow(access.pin, scope)
    scopes.require(
        access.brain.require_scope, scope, [*filters.for_all, *(["project"] if filters.all_projects else [])]
    )
    return scope if "user_id" in filters.for_all else scopes.or_nobody(scope)


def _period_end(now: datetime) -> datetime:
    """Time moves in steps of a cache period, so that equal requests within one have the same reference time."""
    return now + CACHE_PERIOD - (now - _midnight(now)) % CACHE_PERIOD


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


async def _row(query: str, params: list[object] | dict[str, Any]) -> Any:
    async with async_primary().connection() as connection:
        return await (await connection.execute(query, params)).fetchone()
