"""Erasing again, from a restored database or an imported brain, what was erased after its file was written."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import psycopg

from recallq.wire.erasure import ErasureEntry
from recallq_shared.code.erase import erase_snapshots
from recallq_shared.erasure import erase, log, unlogged
from recallq_shared.erasure.tombstones import erase_claims, erase_sources, queue_purge
from recallq_shared.storage.changes import Change, changing
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


Replayed = Counter[str]
"""How many `tokens`, `brains`, `sources` and so on a newer log took out."""


def catch_up(
    connection: Connection, entries: Iterable[ErasureEntry], newer: Connection | None = None, *, revive: bool = False
) -> Replayed:
    """Add the entries that the database's log lacks, and carry them out. Doing it twice changes nothing.

    `newer` is the database that they come from, if it is at hand. With `revive`, only revocations count.
    """
    with connection.transaction():
        new = {"ids": log.add(connection, (entry for entry in entries if entry.kind == "token" or not revive))}
        replayed = Counter(tokens=connection.execute(SQL["revoke"], new).rowcount)
        for (brain_id,) in connection.execute(SQL["erased_brains"], new).fetchall():
            with changing(connection, brain_id) as change:
                queue_purge(change)
                erase.erase_brain(change)
            replayed["brains"] += 1
        by_brain = {(brain_id, family): ids for brain_id, family, ids in connection.execute(SQL["by_brain"], new)}
        for (brain_id,) in connection.execute(SQL["brains"]).fetchall():
            with changing(connection, brain_id) as change:
                if ids := by_brain.get((brain_id, log.digests_of(connection, brain_id).family)):
                    _carry_out(change, ids)
                if newer and not revive:
                    unlogged.follow_original(change, change.brain.epoch, newer)
                if not change.erases:
                    raise psycopg.Rollback
            replayed.update(dict(change.erased))
    return replayed


def adopt(change: Change, key: bytes | None, epoch: int, *, revive: bool) -> None:
    """Give a brain that has just been loaded its archive's key, and what the log says of all brains with that key.

    An erasure ends with a new epoch, so the archive lacks exactly those that are later than its `epoch`.
    """
    connection, brain = change.connection, {"brain": change.brain.id}
    connection.execute(SQL["adopt_key"], brain | {"key": key})
    family = brain | {"family": log.digests_of(connection, change.brain.id).family}
    connection.execute(SQL["inherit"], family)
    logged = connection.execute(SQL["inherited"], family | {"epoch": epoch}).fetchall()
    if logged:
        _carry_out(change, [] if revive else [id for id, is_later in logged if is_later])
    if key is None and not revive:
        unlogged.follow_original(change, epoch)


def _carry_out(change: Change, ids: Sequence[int]) -> None:
    """Digests cannot be reversed, so this compares them with those of all that the brain holds."""
    connection, brain = change.connection, {"brain": change.brain.id}
    digests = log.digests_of(connection, change.brain.id)
    logged: defaultdict[str, defaultdict[str, list[tuple[str, dict[str, str]]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for kind, subject, part, scope in connection.execute(SQL["entries"], [list(ids)]):
        logged[kind][subject].append((part, scope))
    queue_purge(change)

    sources = {digests.of("source", key): (id, scope) for id, key, scope in connection.execute(SQL["sources"], brain)}
    whole = {
        subject
        for subject, erasures in logged["source"].items()
        # An upload that was erased unread is logged with its own scope, and says nothing of another user's source.
        if subject in sources and any(_same_user(scope, digests.scope(sources[subject][1])) for _, scope in erasures)
    }
    erase_sources(change, [sources[subject][0] for subject in whole])
    for subject in logged["message"].keys() & sources.keys() - whole:
        source, parts = sources[subject][0], {part for part, _ in logged["message"][subject]}
        for id in {id for _, id, mark in log.stored_marks(connection, digests, [source]) if id and mark.part in parts}:
            erase.remove_message(change, source, id)

    claims = connection.execute(SQL["claims"], brain)
    erase_claims(change, [id for id, key in claims if digests.of("claim", key) in logged["claim"]])
    snapshots = connection.execute(SQL["snapshots"], brain)
    erase_snapshots(change, [id for id, *name in snapshots if digests.of("snapshot", name) in logged["snapshot"]])

    for (scope,) in connection.execute(SQL["user_scopes"], brain | {"name": change.brain.name}).fetchall():
        for _, erased in logged["user"].get(digests.of("user", scope["user_id"]), ()):
            if erased.items() <= digests.scope(scope).items():
                erase.remove_user(change, {name: scope[name] for name in erased})


def _same_user(erased: dict[str, str], held: dict[str, str]) -> bool:
    return "user_id" not in erased or erased["user_id"] == held.get("user_id")
