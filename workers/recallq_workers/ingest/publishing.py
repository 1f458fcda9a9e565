"""Publishing stored versions: working out how their sources' items change, and making that change."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from recallq_shared.claims.freshness import follow_sources
from recallq_shared.models import model_in_use
from recallq_shared.problems import ProblemError
from recallq_shared.sources.versions import Turn, Version
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.changes import NEVER, Change, Entry
from recallq_shared.storage.database import Connection, dict_rows, named_queries, one
from recallq_shared.storage.parameters import as_json
from recallq_workers.ingest.extraction_queue import enqueue
from recallq_workers.ingest.fragments import fragments_of
from recallq_workers.ingest.indexing import StaleError, lacking_vectors, prepare, publishing, with_vectors
from recallq_workers.ingest.revisions import CurrentItem, ItemChanges, for_new_version
from recallq_workers.ingest.vectors import SMALL_ITEMS, embedding_meanwhile

SQL = named_queries(__file__)
_CONTENTS = SQL["contents"].format(columns=", ".join(f"v.{name}" for name in Version.__struct_fields__))
SETTLE = SQL["settle"].format(lock_unchanged=SQL["lock_unchanged"])
_decode_turns = msgspec.json.Decoder(list[Turn]).decode


@dataclass(frozen=True, slots=True)
class PendingVersion:
    """A version to publish, and how its source stood when it was read."""

    position: int
    source_id: int
    version: int
    key: str
    named: bool
    settled: int
    erasures: int
    visible: int | None
    size: int
    """Of the text to be cut: in an append, that of the new messages."""
    lacks_vectors: bool


@dataclass(frozen=True, slots=True)
class Content:
    """What there is to cut."""

    version: Version
    turns: list[Turn]
    next_position: int | None
    """In an append, that of its first fragment, and `turns` are only the new messages. Otherwise None."""


def publish(
    connection: Connection, brain_id: int, dues: list[PendingVersion], if_embedded: Callable[[], None] | None
) -> bool:
    """Cut the versions and index their words. Returns whether their vectors went in too, as a local model's few do.

    In that case `if_embedded` is called within the transaction. Only a whole job's versions come with one.
    """
    brain, contents = read_brain_state(connection, brain_id), read_contents(connection, dues)
    revisions = {due: _revise(connection, due, content) for due, content in contents.items()}
    items = [item for revision in revisions.values() for item in revision.added]
    with embedding_meanwhile(connection, brain, items, is_whole_job=if_embedded is not None) as published:
        prepared = prepare(brain, items)
        if len(items) <= SMALL_ITEMS and not model_in_use(brain.space.model).paid:
            # A model that cannot be used fails again when the vectors follow, and by then the words are in.
            with suppress(ProblemError):
                prepared = with_vectors(prepared, lacking_vectors(connection, brain.space, prepared.texts))
        with publishing(connection, prepared) as change:
            ids = _apply(change, contents, revisions, prepared.entries)
            if if_embedded and prepared.vectors is not None:
                if_embedded()
        published.update(zip(ids, (entry.digest for entry in prepared.entries), strict=True))
    return prepared.vectors is not None


def _apply(
    change: Change,
    contents: dict[PendingVersion, Content],
    revisions: dict[PendingVersion, ItemChanges],
    entries: list[Entry],
) -> range:
    """Returns the IDs of the entries."""
    connection, brain_id, dues = change.connection, change.brain.id, list(contents)
    asked = {"dues": as_json(dues), "brain": brain_id, "epoch": change.epoch}
    settled, extracts = one(connection.execute(SETTLE, asked))
    if settled < len(dues):
        raise StaleError
    change.close([item for revision in revisions.values() for item in revision.closed])
    if replaced := [due for due in dues if due.settled and contents[due].next_position is None]:
        change.touch(item for (item,) in connection.execute(SQL["moved"], [as_json(replaced)]))
    ids = change.add(entries)
    for due, revision in revisions.items():
        # A version that changes no fragment still changes the version that they cite.
        change.affect(contents[due].version.scope)
        if revision.shifts:
            connection.execute(SQL["shift"], [revision.shifts, due.source_id, due.version])
    if extracts:
        enqueue(connection, brain_id, {d.source_id: d.visible for d in dues if contents[d].version.text is None})
    follow_sources(change, [due.source_id for due in dues if contents[due].next_position is None])
    return ids


def read_contents(
    connection: Connection, dues: list[PendingVersion], *, whole: bool = False
) -> dict[PendingVersion, Content]:
    """With `whole`, no version is taken for an append."""
    rows = dict_rows(connection, _CONTENTS, {"dues": as_json(dues), "whole": whole})
    found = {
        row["source_id"]: Content(msgspec.convert(row, Version), _decode_turns(row["turns"]), row["next_position"])
        for row in rows
    }
    if len(found) < len(dues):
        raise StaleError
    return {due: found[due.source_id] for due in dues}


def lock_unchanged(connection: Connection, dues: list[PendingVersion]) -> None:
    if connection.execute(SQL["lock_unchanged"], {"dues": as_json(dues)}).rowcount < len(dues):
        raise StaleError


def current_items(connection: Connection, due: PendingVersion) -> list[CurrentItem]:
    asked = {"source": due.source_id, "visible": due.visible, "never": NEVER}
    return [CurrentItem(*row) for row in connection.execute(SQL["current"], asked)]


def _revise(connection: Connection, due: PendingVersion, content: Content) -> ItemChanges:
    fragments = fragments_of(due.key, content.version, content.turns, named=due.named, first=content.next_position or 0)
    if content.next_position is not None:
        return ItemChanges(fragments)
    return for_new_version(content.version, fragments, current_items(connection, due) if due.visible else [])
