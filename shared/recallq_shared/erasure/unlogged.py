"""Erasures from before a database had the log. They can only be inferred from what is missing."""

from collections.abc import Mapping, Sequence

from recallq.wire.sources import Message
from recallq_shared.code.erase import erase_snapshots
from recallq_shared.erasure.erase import remove_message
from recallq_shared.erasure.log import Recorder, digests_of
from recallq_shared.erasure.tombstones import erase_claims, erase_sources
from recallq_shared.storage.changes import Change
from recallq_shared.storage.database import Connection, named_queries, one

SQL = named_queries(__file__)


def log_gaps(connection: Connection, brain_id: int, conversations: Mapping[str | None, Sequence[Message]]) -> None:
    """An erased message leaves a gap in its conversation. If a file agrees with the rest, log what it has there."""
    for source, key, length in connection.execute(SQL["with_gaps"], [brain_id, list(conversations)]).fetchall():
        digests, sent = digests_of(connection, brain_id), conversations[key][:length]
        held: dict[int, str] = dict(connection.execute(SQL["held"], [source]))
        gaps = [message for place, message in enumerate(sent) if place not in held]
        agrees = held and all(place < len(sent) and sent[place].whole_text == text for place, text in held.items())
        if agrees and not connection.execute(SQL["is_logged"], [digests.of("source", key), brain_id]).rowcount:
            marks = [digests.message(gap.id or "", gap.whole_text, gap.occurred_at) for gap in gaps]
            Recorder(connection, brain_id).messages(source, marks)


def follow_original(change: Change, epoch: int, elsewhere: Connection | None = None) -> None:
    """The brain comes from an archive or a backup of this epoch. Erase what its original has lost since.

    The original is looked for in the same database, or else in `elsewhere`.
    """
    connection, own, newer = change.connection, change.brain.id, elsewhere or change.connection
    key, stamp = one(connection.execute(SQL["state"], [epoch, own]))
    asked = {"key": key, "epoch": epoch, "stamp": stamp, "own": own, "elsewhere": bool(elsewhere)}
    if not (found := newer.execute(SQL["original"], asked).fetchone()):
        return

    def lost(query: str) -> list[tuple[int, str]]:
        """The query gives an internal ID, a name, and whatever else tells one thing from another."""
        kept = {row[1:] for row in newer.execute(SQL[query], found)}
        return [row[:2] for row in connection.execute(SQL[query], [own]) if row[1:] not in kept]

    recorder = Recorder(connection, own)
    if sources := [source for source, _ in lost("sources")]:
        recorder.sources(sources)
        erase_sources(change, sources)
    for source_key, base, positions in newer.execute(SQL["positions"], found).fetchall():
        for source, message_id in connection.execute(SQL["in_gaps"], [own, source_key, base, positions]).fetchall():
            recorder.message(source, message_id)
            remove_message(change, source, message_id)
    erase_claims(change, [claim for claim, _ in lost("claims")])
    erase_snapshots(change, [snapshot for snapshot, _ in lost("snapshots")])
