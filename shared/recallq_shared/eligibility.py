"""What a caller may see. Every channel, the explorer and the merger use this one definition."""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from psycopg.types.json import Jsonb

from recallq.wire.recall import Mode
from recallq_shared.scopes import LISTS, SINGLE, NamedScope


class Lens(msgspec.Struct, frozen=True, omit_defaults=True):
    """The caller's effective scope, filters and mode."""

    scope: NamedScope = {}
    collection: str | None = None
    metadata: dict[str, Any] = {}
    speaker: str | None = None
    occurred_from: datetime | None = None
    occurred_before: datetime | None = None
    trusted_only: bool = False
    mode: Mode = "investigation"
    fact_at: datetime | None = None
    snapshots: tuple[int, ...] = ()
    """The only snapshots whose code is seen."""


class View(msgspec.Struct, frozen=True):
    """One read point of one brain, through one lens. It is frozen at the submit, for all channels."""

    brain: int
    epoch: int
    """What the brain knew: the head, unless the recall asks for an earlier time."""
    last_item: int
    """The highest item ID at that epoch."""
    head: int
    """The brain's epoch at the submit. What was erased by then is hidden at every earlier epoch too."""
    now: datetime
    last_moment: datetime | None
    has_claims: bool
    lens: Lens


class Predicate(NamedTuple):
    sql: str
    params: dict[str, Any]


def in_scope(scope: NamedScope, column: str) -> Predicate:
    """A dimension that is named sees its own value, and rows that have none."""
    clauses: list[str] = []
    for name in SINGLE:
        if name in scope:
            clauses.append(f"({column} ->> '{name}' = %(scope_{name})s OR {column} ->> '{name}' IS NULL)")
    for name in LISTS:
        if name in scope:
            clauses.append(f"({column} -> '{name}' ?| %(scope_{name})s::text[] OR {column} -> '{name}' IS NULL)")
    return Predicate(" AND ".join(clauses) or "true", {f"scope_{name}": value for name, value in scope.items()})


def carrying(pin: NamedScope, column: str) -> Predicate:
    """`scopes.carries` in SQL: the rows that are the pin's own."""
    clauses = [f"{column} -> '{name}' <@ %(pin_{name})s" for name in pin]
    return Predicate(" AND ".join(clauses) or "true", {f"pin_{name}": Jsonb(value) for name, value in pin.items()})


def has_metadata(column: str) -> str:
    return f"NOT EXISTS (SELECT FROM jsonb_each(%(metadata)s) m WHERE {column} -> m.key IS DISTINCT FROM m.value)"


_UNEXPIRED = """NOT coalesce(i.source_id IN (
    SELECT s.id FROM sources s WHERE s.expires_at <= %(now)s AND s.brain_id + 0 = %(brain)s), false)"""
_METADATA = f"""EXISTS (
    SELECT FROM versions v
    WHERE v.source_id = i.source_id AND v.version = i.version AND {has_metadata("v.metadata")})"""


def indexed(view: View) -> Predicate:
    """The rows `i` of `items` that make the brain's statistics, whoever asks."""
    sql = "i.brain_id = %(brain)s AND i.from_epoch <= %(epoch)s"
    sql += " AND (i.snapshot_id IS NULL OR i.snapshot_id = ANY(%(snapshots)s::bigint[]))"
    if view.lens.mode != "history":
        sql += " AND i.to_epoch > %(epoch)s"
    return Predicate(sql, {"brain": view.brain, "epoch": view.epoch, "snapshots": list(view.lens.snapshots)})


def eligible(view: View) -> Predicate:
    """The condition on a row `i` of `items`."""
    lens = view.lens
    present, scope = indexed(view), in_scope(lens.scope, "i.scope")
    rules = [
        (True, present.sql),
        (True, _UNEXPIRED),
        (True, scope.sql),
        (lens.collection is not None, "i.collection = %(collection)s"),
        (bool(lens.metadata), _METADATA),
        (lens.speaker is not None, "lower(i.speaker) = lower(%(speaker)s)"),
        (lens.occurred_from is not None, "i.occurred_at >= %(occurred_from)s"),
        (lens.occurred_before is not None, "i.occurred_at < %(occurred_before)s"),
        (lens.trusted_only, "i.trusted"),
        (lens.mode.startswith("strict"), "i.kind = 'claim'"),
    ]
    params = msgspec.structs.asdict(lens) | present.params | scope.params
    params |= {"now": view.now, "metadata": Jsonb(lens.metadata)}
    return Predicate(" AND ".join(sql for applies, sql in rules if applies), params)
