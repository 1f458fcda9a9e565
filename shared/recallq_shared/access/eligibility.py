"""What a caller may see. Every channel, the explorer and the merger use this one definition.

Scope, mode and time are SQL, from `eligible`. Filters whose values change from call to call are `CONDITIONS`.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace
from psycopg.types.json import Jsonb

from recallq.wire.recall import Mode
from recallq_shared.access.scopes import LISTS, NOBODY, SINGLE, NamedScope
from recallq_shared.filters.conditions import Comparison, Condition, all_of
from recallq_shared.filters.values import Field, time_key
from recallq_shared.filters.where import parse_metadata, parse_where
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import named_queries

SQL = named_queries(__file__)

CONDITIONS: dict[str, Callable[[Any], Condition]] = {
    "metadata": parse_metadata,
    "where": parse_where,
    "collections": lambda names: Comparison(Field("collection"), "text", "in", tuple(names)),
    "source_ids": lambda ids: Comparison(Field("source_id"), "text", "in", tuple(ids)),
    "source_prefix": lambda prefix: Comparison(Field("source_id"), "text", "prefix", prefix),
    "occurred_from": lambda time: Comparison(Field("occurred_at"), "time", "gte", time_key(time)),
    "occurred_before": lambda time: Comparison(Field("occurred_at"), "time", "lt", time_key(time)),
}
"""By the filter's name in `ItemFilters`."""


class ItemFilters(msgspec.Struct, frozen=True, omit_defaults=True):
    """The caller's effective scope, filters and mode. Each field of the request's `Filters` is copied by its name."""

    scope: NamedScope = {}
    project_only: bool = False
    collection: str | None = None
    collections: list[str] | None = None
    source_ids: list[str] | None = None
    source_prefix: str | None = None
    metadata: dict[str, Any] | None = None
    where: dict[str, Any] | None = None
    speaker: str | None = None
    occurred_from: datetime | None = None
    occurred_before: datetime | None = None
    trusted_only: bool = False
    mode: Mode = "investigation"
    fact_at: datetime | None = None
    snapshots: tuple[int, ...] = ()
    """The only snapshots whose code is seen."""
    knowledge_at: datetime | None = None
    """With no `fact_at`, claims must hold at this time; with neither, now."""
    include_withheld: bool = False
    """Also match what the mode or a review withholds. Used only to count those items, never to show them."""

    @property
    def all_users(self) -> bool:
        """Whether every user's items are seen, as a caller must ask for with `for_all`."""
        return "user_id" not in self.scope

    @property
    def has_condition(self) -> bool:
        return any(getattr(self, name) is not None for name in CONDITIONS)

    def condition(self) -> Condition:
        """It raises a 422 for a filter that is badly written."""
        return all_of(make(value) for name, make in CONDITIONS.items() if (value := getattr(self, name)) is not None)


class View(msgspec.Struct, frozen=True):
    """One read point of one brain, under one caller's filters. It is frozen at the submit, for all channels."""

    brain: int
    epoch: int
    """The epoch that is read: `latest_epoch`, unless the recall asks for an earlier time."""
    last_item: int
    """The highest item ID at that epoch."""
    latest_epoch: int
    """The brain's epoch at the submit. What was erased by then is hidden at every earlier epoch too."""
    now: datetime
    last_expiry: datetime | None
    has_claims: bool
    filters: ItemFilters
    stamp: datetime | None = None
    """Of `latest_epoch`: see `storage.timeline`."""
    users_left_out: bool = False
    """The brain holds users' items, and the caller named no user and so sees none of them."""

    @property
    def looks_back(self) -> bool:
        """Whether it may show versions that have since been replaced."""
        return self.filters.mode == "history" or self.epoch < self.latest_epoch

    def caught_up(self, brain: BrainState) -> "View":
        """The same read point, less what has been erased or has expired since. It must be on the brain's timeline."""
        return msgspec.structs.replace(
            self,
            latest_epoch=brain.epoch,
            stamp=brain.stamp,
            now=brain.now,
            last_expiry=brain.last_expiry,
            has_claims=brain.has_claims,
            users_left_out=brain.has_users and self.filters.scope.get("user_id") == NOBODY,
        )

    def without_condition(self) -> "View":
        return replace(self, filters=replace(self.filters, **dict.fromkeys(CONDITIONS)))


class Predicate(NamedTuple):
    sql: str
    params: dict[str, Any]


def in_scope(scope: NamedScope, column: str) -> Predicate:
    """The rows that a scope may see: for each dimension that it names, those with its value or with none."""
    clauses: list[str] = []
    for name in SINGLE:
        if name in scope:
            clauses.append(f"({column} ->> '{name}' = %(scope_{name})s OR {column} ->> '{name}' IS NULL)")
    for name in LISTS:
        if name in scope:
            clauses.append(f"({column} -> '{name}' ?| %(scope_{name})s::text[] OR {column} -> '{name}' IS NULL)")
    return Predicate(" AND ".join(clauses) or "true", {f"scope_{name}": value for name, value in scope.items()})


def belonging_to(pin: NamedScope, column: str) -> Predicate:
    """`scopes.belongs_to` in SQL: the rows that have every value of the pin, and so are not shared beyond it."""
    clauses = [
        f"{column} -> '{name}' " + ("IS NULL" if value == NOBODY else f"<@ %(pin_{name})s")
        for name, value in pin.items()
    ]
    return Predicate(" AND ".join(clauses) or "true", {f"pin_{name}": Jsonb(value) for name, value in pin.items()})


def indexed(view: View) -> Predicate:
    """The rows `i` of `items` that word statistics are counted over. Scope and filters do not change them."""
    sql = "i.brain_id = %(brain)s AND i.from_epoch <= %(epoch)s"
    sql += " AND (i.snapshot_id IS NULL OR i.snapshot_id = ANY(%(snapshots)s::bigint[]))"
    if view.filters.mode != "history":
        sql += " AND i.to_epoch > %(epoch)s"
    else:
        # An item that an upgrade has cut again has an empty signature. History has its text in the new items.
        sql += " AND (i.to_epoch > %(epoch)s OR i.signature IS DISTINCT FROM '')"
    return Predicate(sql, {"brain": view.brain, "epoch": view.epoch, "snapshots": list(view.filters.snapshots)})


def eligible(view: View) -> Predicate:
    """The condition that a row `i` of `items` must meet. The rules for claims are left out if the brain has none."""
    assert not view.filters.has_condition, "SQL would ignore the condition: use the workers' `eligibility_predicate`"
    filters, by_kind = view.filters, _evidence(view)
    if view.has_claims:
        by_kind = SQL["by_kind"].format(claim=_claim(view), revision=SQL["revision"], evidence=by_kind)
    sql = _all(
        (True, indexed(view).sql),
        (True, in_scope(filters.scope, "i.scope").sql),
        (filters.project_only, "i.scope ? 'project'"),
        (filters.speaker is not None, "lower(%(speaker)s) IN (lower(i.speaker), lower(i.attribution ->> 'role'))"),
        (_is_strict(filters), "i.kind = 'claim'"),
        (True, by_kind),
    )
    return Predicate(sql, parameters(view))


def parameters(view: View) -> dict[str, Any]:
    """The query parameters for any SQL that is built from this module's pieces."""
    filters = view.filters
    params = msgspec.structs.asdict(filters) | indexed(view).params | in_scope(filters.scope, "").params
    holds_at = filters.fact_at or min(filters.knowledge_at or view.now, view.now)
    return params | {"now": view.now, "holds_at": holds_at}


def supports(revision: str = "r") -> str:
    """`FROM` and `WHERE` for a revision's supports `p`, each with the state `g` of its source."""
    return SQL["supports"].format(revision=revision, unexpired=SQL["unexpired"].format(source="p.source_id"))


def supported(scope: NamedScope, revision: str = "r") -> str:
    """A claim is visible only where all its supports are: as they were cited, and as they are now."""
    return _every_support(f"{in_scope(scope, 'p.scope').sql} AND {in_scope(scope, 'g.scope').sql}", revision)


def rivals(scope: NamedScope) -> str:
    """`FROM` and `WHERE` for the claims `rival` that the revision `r` conflicts with. No filter hides one."""
    return SQL["rivals"].format(
        own_in_force=SQL["in_force"].format(revision="r"),
        other_in_force=SQL["in_force"].format(revision="other"),
        in_scope=in_scope(scope, "rival.scope").sql,
        supported=supported(scope, "other"),
    )


def freshness() -> str:
    """An SQL expression for the freshness of the claim revision `r`."""
    return SQL["freshness"].format(intact=_every_support("g.intact"))


def _evidence(view: View) -> str:
    """The rules for a fragment or a code fact."""
    filters = view.filters
    return _all(
        (True, SQL["unexpired"].format(source="i.source_id")),
        (view.looks_back, _in_scope_now(filters.scope, "i.source_id")),
        (filters.collection is not None, "i.collection = %(collection)s"),
        (filters.trusted_only, "i.trusted"),
        (filters.fact_at is not None, "coalesce(i.occurred_at <= %(fact_at)s, true)"),
        (
            view.has_claims and not filters.include_withheld,
            SQL["not_withheld"].format(in_scope=in_scope(filters.scope, "c.scope").sql),
        ),
    )


def _claim(view: View) -> str:
    """The rules for the revision `r` that an item states."""
    filters, strict = view.filters, _is_strict(view.filters)
    return _all(
        (filters.trusted_only or strict, "r.review = 'accepted'"),
        (filters.mode != "history" and not filters.include_withheld, SQL["in_force"].format(revision="r")),
        (filters.mode != "history" or filters.fact_at is not None, SQL["holds"]),
        (True, supported(filters.scope)),
        (view.looks_back, _every_support(_in_scope_now(filters.scope, "p.source_id"))),
        (filters.collection is not None, _every_support("g.collection = %(collection)s")),
        (strict and filters.mode == "strict_operational", SQL["verified"]),
        (strict, _every_support("g.intact")),
        (strict, f"NOT EXISTS (SELECT {rivals(filters.scope)} OFFSET 0)"),
    )


def _in_scope_now(scope: NamedScope, source: str) -> str:
    """A source that has moved takes its old versions along, out of the sight of those who saw them."""
    return SQL["in_scope_now"].format(source=source, in_scope=in_scope(scope, "present.scope").sql)


def _every_support(passes: str, revision: str = "r") -> str:
    return SQL["every_support"].format(passes=passes, supports=supports(revision))


def _is_strict(filters: ItemFilters) -> bool:
    return filters.mode.startswith("strict") and not filters.include_withheld


def _all(*rules: tuple[bool, str]) -> str:
    return " AND ".join(sql for applies, sql in rules if applies)
