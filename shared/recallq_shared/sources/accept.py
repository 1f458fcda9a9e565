"""Accepting sources and appended messages, inside the caller's transaction."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

import msgspec

from recallq.wire.base import MAX_TEXT_BYTES
from recallq.wire.sources import Append, Labels, Message, Source
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.problems import ProblemError, invalid, not_found
from recallq_shared.sources.repeats import warn_of_other_labels, without_repeats
from recallq_shared.sources.versions import Turn, Version, draft, extended, turns_of
from recallq_shared.storage.brains import BrainState, record_expiry
from recallq_shared.storage.database import Connection, dict_rows, named_queries
from recallq_shared.storage.parameters import as_json

SQL = named_queries(__file__)
_LOCK = SQL["lock"].format(lock_brain_name=SQL["lock_brain_name"])
_STORE = SQL["store"].format(attach=SQL["attach"])


@dataclass(frozen=True, slots=True)
class Writer:
    pin: NamedScope
    trusted: bool
    may_move: bool = True
    """Whether a new version may have another scope than the last."""


@dataclass(frozen=True, slots=True)
class Accepted:
    source_id: int
    version: int
    outcome: Literal["created", "updated", "unchanged"]


@dataclass(slots=True)
class LockedSource:
    """A source that this transaction has locked."""

    id: int
    user_id: str | None
    retired: bool
    expires_at: datetime | None
    latest: Version | None

    def follow_with(self, version: Version, *, appends: bool) -> Accepted:
        """Number the version that comes next."""
        latest, self.latest, self.retired = self.latest, version, False
        version.source_id = self.id
        version.version = latest.version + 1 if latest else 1
        version.base = latest.base if latest and appends else version.version
        return Accepted(self.id, version.version, "updated" if latest else "created")


def accept_sources(
    connection: Connection, brain: BrainState, writer: Writer, sources: Sequence[Source], job_id: str
) -> list[Accepted]:
    """Store each source that is new or changed, as the job's work. One that is sent twice gets two versions."""
    fields = [f"sources[{position}]." for position in range(len(sources))]
    scoped = [_scope_of(source, brain, writer, field) for source, field in zip(sources, fields, strict=True)]
    keys = [source.id or secrets.token_hex(8) for source in sources]
    rows = [(key, source.id is not None, scope) for key, source, scope in zip(keys, sources, scoped, strict=True)]
    held = lock_sources(connection, brain, rows)
    accepted: list[Accepted] = []
    versions: list[Version] = []
    turns: list[Turn] = []
    for source, field, key in zip(sources, fields, keys, strict=True):
        current = held[key]
        scope = _next_scope(current, source, writer)
        _check_owner(current, scope, writer, f"{field}id")
        scopes.require_of_write(brain, scope, source.for_all, f"{field}scope")
        _check_kind(current, source, f"{field}id")
        if current.latest and current.latest.scope != scope and not writer.may_move:
            raise _would_move(key, current.latest.scope, scope, f"{field}scope")
        if "expires_at" in source.model_fields_set:
            current.expires_at = source.expires_at
        latest, messages = current.latest, _numbered(source.messages or [], field)
        empty = draft(source, scope, trusted=writer.trusted, earlier=latest)
        # A conversation that is sent again whole, with more at its end, is an append.
        known = extended(empty, messages[: latest.messages if latest else 0])
        appends = latest is not None and known.digest == latest.digest
        added = messages[known.messages :]
        if latest and appends and not added and not current.retired:
            accepted.append(Accepted(current.id, latest.version, "unchanged"))
            continue
        version = extended(known, added)
        accepted.append(current.follow_with(version, appends=appends and source.text is None))
        versions.append(version)
        turns += turns_of(version, added if appends else messages)
    store(connection, brain, job_id, accepted, list(held.values()), versions, turns)
    return accepted


def accept_messages(
    connection: Connection, brain: BrainState, writer: Writer, key: str, append: Append, job_id: str
) -> None:
    """Append the messages that the conversation does not have yet, as the job's work."""
    current, scope = lock_for_append(connection, brain, writer, key, append)
    latest = current.latest
    if latest:
        warn_of_other_labels(connection, latest, append, job_id)
    current.expires_at = append.expires_at or current.expires_at
    unheld = without_repeats(connection, latest, append.messages, job_id) if latest else append.messages
    added = [m if m.id else m.model_copy(update={"id": secrets.token_hex(6)}) for m in unheld]
    if latest and not added and not current.retired:
        store(connection, brain, job_id, [Accepted(current.id, latest.version, "unchanged")], [current], [], [])
        return
    version = extended(latest or draft(append, scope, trusted=writer.trusted), added)
    check_size(version, "messages")
    version.trusted = writer.trusted
    accepted = current.follow_with(version, appends=True)
    turns = turns_of(version, added)
    # A message is dated by its arrival, unless it or this call says when it was.
    said_at = append.occurred_at or datetime.now(UTC)
    for turn in turns:
        turn.occurred_at = turn.occurred_at or said_at
    store(connection, brain, job_id, [accepted], [current], [version], turns)


def lock_for_append(
    connection: Connection, brain: BrainState, writer: Writer, key: str, append: Append
) -> tuple[LockedSource, NamedScope]:
    """The conversation, once it is sure that the writer may append to it, and the append's scope."""
    scope = _scope_of(append, brain, writer, "")
    scopes.require_of_write(brain, scope, append.for_all)
    current = lock_sources(connection, brain, [(key, True, scope)])[key]
    _check_owner(current, scope, writer, "id")
    if current.latest and current.latest.text is not None:
        raise ProblemError(409, "not_a_conversation", "This source is a document. Append to another ID.", field="id")
    if current.latest and not scopes.belongs_to(current.latest.scope, scopes.named(append.scope)):
        raise _taken("scope")
    return current, scope


def check_size(conversation: Version, field: str) -> None:
    if conversation.size > MAX_TEXT_BYTES:
        detail = f"The conversation would pass the limit of {MAX_TEXT_BYTES >> 20} MiB of text. Go on under a new ID."
        raise ProblemError(422, "limit_exceeded", detail, field=field)


def attach(connection: Connection, job_id: str, accepted: Sequence[Accepted]) -> None:
    """Add versions that are stored already to a job's work, and so to its result."""
    connection.execute(SQL["attach"], {"job": job_id, "accepted": as_json(accepted)})


def _scope_of(labels: Labels, brain: BrainState, writer: Writer, field: str) -> NamedScope:
    if labels.expires_at and labels.expires_at <= brain.now:
        raise invalid(f"{field}expires_at", "has already passed")
    scope = scopes.narrow(writer.pin, scopes.named(labels.scope), field=f"{field}scope")
    scopes.require(brain.require_scope, scope, labels.for_all, f"{field}scope")
    return scope


def _next_scope(current: LockedSource, labels: Labels, writer: Writer) -> NamedScope:
    # What another scope holds is refused by `_check_owner`, and must not show in any other error.
    earlier = current.latest.scope if current.latest and scopes.belongs_to(current.latest.scope, writer.pin) else {}
    return scopes.narrow(writer.pin, scopes.inherited(earlier, scopes.named(labels.scope), labels.for_all))


def _would_move(key: str, earlier: NamedScope, scope: NamedScope, field: str) -> ProblemError:
    detail = f"{key!r} is stored with {scopes.in_words(earlier)}, and would be replaced with {scopes.in_words(scope)}."
    return ProblemError(409, "would_move", detail, field=field)


def _numbered(messages: list[Message], field: str) -> list[Message]:
    """Give each message without an ID its position, from 1, as its ID, so that sending it again changes nothing."""
    numbered = [m if m.id else m.model_copy(update={"id": str(place)}) for place, m in enumerate(messages, start=1)]
    if len({message.id for message in numbered}) < len(numbered):
        raise invalid(f"{field}messages", "has one with no ID, whose number another has as its ID; give each an ID")
    return numbered


def lock_sources(
    connection: Connection, brain: BrainState, rows: list[tuple[str, bool, NamedScope]]
) -> dict[str, LockedSource]:
    """Lock the sources with these keys, making those that are missing. Always in key order, against deadlock."""
    first = {key: (is_named, scope.get("user_id")) for key, is_named, scope in reversed(rows)}
    sent = [{"key": key, "named": is_named, "user_id": user_id} for key, (is_named, user_id) in first.items()]
    sources = connection.execute(_LOCK, [brain.id, as_json(sent)]).fetchall()
    if not sources:
        raise not_found("brain")
    if any(expires_at and expires_at <= brain.now for *_, expires_at in sources):
        detail = "A source with one of these IDs is being erased at this moment. Send the request again."
        raise ProblemError(503, "being_erased", detail, retry_after=1)
    latest = _read_versions(connection, {pk: number for _, pk, number, *_ in sources if number})
    return {
        key: LockedSource(pk, user, retired, expires, latest.get(pk)) for key, pk, _, user, retired, expires in sources
    }


def _read_versions(connection: Connection, numbers: dict[int, int]) -> dict[int, Version]:
    """By source. It takes a statement of its own to see what was committed while the sources' locks were waited for."""
    if not numbers:
        return {}
    found = dict_rows(connection, SQL["versions"], [as_json(numbers)])
    return {row["source_id"]: msgspec.convert(row, Version) for row in found}


def _taken(field: str) -> ProblemError:
    detail = "This ID belongs to a source with another scope. Use another ID, or the scope that it was written with."
    return ProblemError(409, "source_scope_conflict", detail, field=field)


def _check_owner(current: LockedSource, scope: NamedScope, writer: Writer, field: str) -> None:
    if current.user_id != scope.get("user_id"):
        raise _taken(field)
    if current.latest and not scopes.belongs_to(current.latest.scope, writer.pin):
        raise _taken(field)


def _check_kind(current: LockedSource, source: Source, field: str) -> None:
    """A note that happens to have a conversation's ID must not take its place, nor the reverse."""
    if current.latest and not current.retired and (current.latest.text is None) != (source.text is None):
        held, sent = ("document", "conversation") if source.text is None else ("conversation", "document")
        detail = f"This ID is a {held}'s. Use another ID for the {sent}, or retire the {held} first."
        raise ProblemError(409, f"not_a_{sent}", detail, field=field)


def store(
    connection: Connection,
    brain: BrainState,
    job_id: str,
    accepted: list[Accepted],
    held: list[LockedSource],
    versions: list[Version],
    turns: list[Turn],
) -> None:
    sources = [{"id": s.id, "latest": s.latest.version if s.latest else 0, "expires_at": s.expires_at} for s in held]
    rows = {"accepted": accepted, "sources": sources, "versions": versions, "messages": turns}
    connection.execute(_STORE, {"job": job_id} | {name: as_json(each) for name, each in rows.items()})
    for moment, user_id in sorted({(source.expires_at, source.user_id or "") for source in held if source.expires_at}):
        record_expiry(connection, brain.id, moment, user_id or None)
