"""Updating claims' supports when their sources change. That adds no revision: only a writer's act does."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from psycopg.rows import namedtuple_row
from psycopg.types.json import Jsonb

from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims.facts import Fact, SnapshotFacts
from recallq_shared.claims.quotes import Extent, QuoteRange, text_digest, trace
from recallq_shared.claims.source_versions import SourceVersion, read_version
from recallq_shared.code.catalog import Catalog
from recallq_shared.erasure.tombstones import touch_claims
from recallq_shared.storage.changes import NEVER, Change
from recallq_shared.storage.database import named_queries

SQL = named_queries(__file__)


class SupportState(NamedTuple):
    """What a support's source is like at some epoch. The table `sightings` holds these."""

    intact: bool
    scope: NamedScope
    collection: str | None
    metadata: dict[str, Any]


def check_support(
    extent: Extent, place: QuoteRange, cited: SourceVersion, current: SourceVersion | None
) -> tuple[SupportState, list[int]]:
    """The support's state, and the current items that hold the cited text. `current` is None for a retired source."""
    if current is None:
        metadata = cited.metadata | cited.message_metadata(place.message_id)
        return SupportState(False, cited.scope, cited.collection, metadata), []
    traced = trace(extent, place, cited.texts, current.texts)
    items = current.items_at(traced.places)
    if extent == "source" and not traced.intact:
        unchanged = {text for _, text in cited.fragments()}
        items += [item for item, text in current.fragments() if text in unchanged]
    # A filter that hides a message must hide the claims that quote it, also once the conversation has lost it.
    holder, held_at = (current, traced.places[0]) if place.message_id and traced.places else (cited, place)
    metadata = current.metadata | holder.message_metadata(held_at.message_id)
    return SupportState(traced.intact, current.scope, current.collection, metadata), items


def check_code_support(digest: bytes, scope: NamedScope, current: Fact | None) -> tuple[SupportState, list[int]]:
    """As `check_support`, for code: `current` is the fact in its repository's newest snapshot, if it is there."""
    if current and text_digest(current.text) == digest:
        return SupportState(True, current.scope, None, {}), current.items
    return SupportState(False, current.scope if current else scope, None, {}), []


def follow_sources(change: Change, source_ids: Sequence[int]) -> None:
    """Update the supports that cite these sources. Call it after their new versions are published, or they retire."""
    if not change.brain.has_claims:
        return
    read = lru_cache(2)(lambda source, version: read_version(change.connection, source, version))
    moved = []
    for (source, visible), rows in groupby(_rows(change, "of_sources", source_ids), lambda r: (r.source_id, r.visible)):
        current = read_version(change.connection, source, visible)
        for row in rows:
            before = _state_of(row)
            cited, place = read(source, row.version), QuoteRange(row.message_id, *row.span[:2])
            after, items = before._replace(intact=False), list[int]()
            if cited and current:
                after, items = check_support(row.extent, place, cited, current)
            after = after._replace(intact=after.intact and row.digest is not None)
            if record(change, row.id, before, after, items):
                moved.append(row.claim_id)
    touch_claims(change, moved)


def follow_repository(change: Change, repository: str) -> None:
    """Update the supports that cite a repository. Call it after another snapshot has become its newest."""
    rows = _rows(change, "of_repository", repository) if change.brain.has_claims else []
    newest = Catalog(change.connection, change.brain.id, {}).find(repository, None) if rows else None
    if newest is None:
        return
    facts, moved = SnapshotFacts(change.connection, newest.id, [row.fact for row in rows]), []
    for row in rows:
        if record(change, row.id, _state_of(row), *check_code_support(row.digest, row.scope, facts.find(row.fact))):
            moved.append(row.claim_id)
    touch_claims(change, moved)


def record(
    change: Change, support_id: int, before: SupportState | None, after: SupportState, items: Iterable[int]
) -> bool:
    """Store a support's new state and the items that it cites. Returns whether anything changed."""
    named = {"support": support_id, "brain": change.brain.id, "epoch": change.epoch, "never": NEVER}
    added = change.connection.execute(SQL["cite"], named | {"items": list(items)}).rowcount
    if after != before:
        change.connection.execute(SQL["end"], named)
        as_json = {"scope": Jsonb(after.scope), "metadata": Jsonb(after.metadata)}
        change.connection.execute(SQL["begin"], named | after._asdict() | as_json)
    return after != before or added > 0


def _state_of(row: Any) -> SupportState:
    return SupportState(row.intact, row.scope, row.collection, row.metadata)


def _rows(change: Change, name: str, owners: object) -> list[Any]:
    with change.connection.cursor(row_factory=namedtuple_row) as cursor:
        return cursor.execute(SQL[name], {"owners": owners, "brain": change.brain.id, "never": NEVER}).fetchall()
