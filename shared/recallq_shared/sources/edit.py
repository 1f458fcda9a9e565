"""Replacing the text of one message."""

import re
import secrets

from msgspec.structs import replace

from recallq.wire.base import size_of
from recallq.wire.sources import FRAMEWORK_COPY, has_framework_copy
from recallq_shared.problems import ProblemError, not_found
from recallq_shared.sources.accept import Accepted, Writer, check_size, lock_sources, store
from recallq_shared.sources.retire import hold_own
from recallq_shared.sources.roles import role_of
from recallq_shared.sources.versions import Turn
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
_TOOL_TEXT = re.compile(rb"^\[tool (?:call|result|error)\]", re.MULTILINE)


def edit_message(
    connection: Connection, brain: BrainState, writer: Writer, key: str, message_id: str, text: str, job_id: str
) -> None:
    """Store a new version of the conversation as the job's work. Only the new text will be embedded."""
    hold_own(connection, brain.id, writer.pin, key)
    current = lock_sources(connection, brain, [(key, True, {})])[key]
    latest = current.latest
    assert latest is not None
    if latest.text is not None:
        raise ProblemError(409, "not_a_conversation", "This source is a document. Send it again whole.", field="id")
    if current.retired:
        raise ProblemError(409, "source_retired", "This source is retired. Send it again to bring it back.", field="id")
    if not (row := connection.execute(SQL["message"], [current.id, message_id, latest.base]).fetchone()):
        raise not_found("message")
    old = Turn(*row)
    if old.text == text:
        store(connection, brain, job_id, [Accepted(current.id, latest.version, "unchanged")], [current], [], [])
        return
    # A digest that was made from the last one could confirm a guess at the old text.
    salt = secrets.token_bytes(16)
    version = replace(latest, digest=salt, text_digest=salt, size=latest.size + size_of(text) - size_of(old.text))
    version.trusted &= writer.trusted
    check_size(version, "text")
    accepted = current.follow_with(version, appends=False)
    new = replace(_reworded(old, text), base=version.base, version=version.version, trusted=writer.trusted)
    store(connection, brain, job_id, [accepted], [current], [version], [new])
    connection.execute(
        SQL["copy_others"], {"source": current.id, "old": old.base, "new": new.base, "position": old.position}
    )


def _reworded(old: Turn, text: str) -> Turn:
    metadata, tools_from = dict(old.metadata or {}), None
    if old.tools_from is not None:
        tools_from = mark.start() if (mark := _TOOL_TEXT.search(text.encode())) else None if old.tools_from else 0
    # A framework's copy holds the old text. Without it a message comes back as plain text, which a tool call cannot.
    if has_framework_copy(metadata):
        if old.tools_from is not None or role_of(old.speaker, old.role) == "tool":
            detail = "This is a framework's tool call or result, which it could not read back once edited. Erase it."
            raise ProblemError(409, "message_conflict", detail, field="message_id")
        del metadata[FRAMEWORK_COPY]
    return replace(old, text=text, tools_from=tools_from, metadata=metadata or None)
