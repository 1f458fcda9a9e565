"""Erasing a source, a message, a user or a brain, and what has expired."""

import secrets
from functools import partial

from recallq.wire.erasure import Erased
from recallq_shared.access import scopes
from recallq_shared.access.eligibility import belonging_to
from recallq_shared.access.scopes import NamedScope
from recallq_shared.code.erase import erase_snapshots, snapshots_within
from recallq_shared.erasure.log import Recorder
from recallq_shared.erasure.tombstones import (
    column,
    drop_supports,
    erase_claims,
    erase_items,
    erase_sources,
    queue_purge,
    touch_claims,
)
from recallq_shared.jobs import durable
from recallq_shared.problems import ProblemError, not_found
from recallq_shared.sources import uploads
from recallq_shared.sources.retire import hold_own
from recallq_shared.storage.changes import NEVER, Change, changing, lock_brain
from recallq_shared.storage.database import Connection, named_queries, rows_as

SQL = named_queries(__file__)
EXPIRED_AT_ONCE = 5000


def erase_source(change: Change, pin: NamedScope, key: str) -> None:
    was_uploaded = uploads.erase_source(change, pin, key)
    try:
        source = hold_own(change.connection, change.brain.id, pin, key)
    except ProblemError as problem:
        # A file that has not been read yet has no source.
        if not (was_uploaded and problem.status == 404):
            raise
        Recorder(change.connection, change.brain.id).ids("source", [key], pin)
    else:
        Recorder(change.connection, change.brain.id).sources([source])
        erase_sources(change, [source])


def erase_message(change: Change, pin: NamedScope, key: str, message_id: str) -> None:
    source = hold_own(change.connection, change.brain.id, pin, key)
    Recorder(change.connection, change.brain.id).message(source, message_id)
    remove_message(change, source, message_id)


def remove_message(change: Change, source: int, message_id: str) -> None:
    """Erase a message from every version of its conversation, without logging it."""
    connection, named = change.connection, {"source": source, "message": message_id}
    # A version's digests hash its messages, so they are replaced: they could confirm a guess at the erased text, and
    # would make the conversation look unchanged if it were sent again.
    unlinked = named | {"salt": secrets.token_bytes(16)}
    if not connection.execute(SQL["delete_message"], unlinked).rowcount:
        raise not_found("message")
    change.erased.messages += 1
    connection.execute(SQL["unlink_items"], unlinked)
    erase_items(change, column(change, SQL["items_of_message"], **named))
    drop_supports(change, column(change, SQL["supports_in_message"], **named))
    touch_claims(change, column(change, SQL["mark_supports_changed"], **named, epoch=change.epoch, never=NEVER))


def erase_user(change: Change, pin: NamedScope, user_id: str) -> list[str]:
    """Erase all that belongs to the user, within the pin. Returns the IDs of the tokens that lost their role."""
    theirs = scopes.narrow(pin, {"user_id": user_id}, field="path")
    recorder = Recorder(change.connection, change.brain.id)
    recorder.ids("user", [user_id], theirs)
    recorder.ids("source", _of_user(change, theirs, "unread_files_of_user"), theirs)
    recorder.sources(_of_user(change, theirs, "sources_of_user"))
    snapshots = snapshots_within(change, theirs).values()
    recorder.ids("repository", {*snapshots, *(repository for repository, _ in snapshots)}, theirs)
    return remove_user(change, theirs)


def remove_user(change: Change, theirs: NamedScope) -> list[str]:
    """As `erase_user`, without logging it. `theirs` is the pin with the user's ID."""
    run, user_id = partial(_of_user, change, theirs), str(theirs["user_id"])
    queue_purge(change, user_id=user_id)
    change.affect(theirs)
    sources = run("sources_of_user")
    uploads.erase_user(change, theirs, sources)
    erase_sources(change, sources)
    erase_snapshots(change, list(snapshots_within(change, theirs)))
    erase_claims(change, run("claims_of_user"))
    run("cancel_claims_of_user")
    change.erased.tasks = len(run("delete_tasks_of_user"))
    change.erased.operations = len(run("delete_operations_of_user"))
    tokens = [str(token) for token in run("delete_roles_of_user")]
    _forget_tokens(change, tokens)
    return tokens


def _of_user(change: Change, theirs: NamedScope, query: str) -> list[int]:
    own = belonging_to(theirs, "scope")
    return column(
        change, SQL[query].format(theirs=own.sql), **own.params, user=theirs["user_id"], name=change.brain.name
    )


def erase_brain(change: Change) -> None:
    """Erase a brain. Its name is free at once, and no role on it passes to a new brain of that name."""
    connection, named = change.connection, {"brain": change.brain.id, "name": change.brain.name}
    connection.execute(SQL["bury_brain"], named)
    [change.erased] = rows_as(Erased, connection, SQL["count_brain"], named)
    _forget_tokens(change, [token for (token,) in connection.execute(SQL["delete_roles"], named)])
    for name in ("detach_audit", "cancel_jobs"):
        connection.execute(SQL[name], named)


def _forget_tokens(change: Change, tokens: list[str]) -> None:
    """These have lost their role on the brain. A token's name and its pin often name a person."""
    change.erased.tokens = len(tokens)
    for name in ("delete_idle_tokens", "note_lost_roles", "unname_tokens"):
        change.connection.execute(SQL[name], {"tokens": tokens, "name": change.brain.name})


def erase_expired(connection: Connection, brain_id: int) -> bool:
    """Erase some expired sources, which recalls already hide. Returns whether there may be more."""
    with connection.transaction():
        lock_brain(connection, brain_id)
        if expired := [source for (source,) in connection.execute(SQL["expired"], [brain_id, EXPIRED_AT_ONCE])]:
            with changing(connection, brain_id) as change:
                queue_purge(change, on_request=False)
                uploads.forget_files_of(connection, expired)
                erase_sources(change, expired)
    durable.wake()
    return len(expired) == EXPIRED_AT_ONCE
