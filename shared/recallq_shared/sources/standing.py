"""Marking a stored document as standing, or as no longer so."""

from recallq.wire.sources import Source
from recallq_shared.problems import ProblemError
from recallq_shared.sources.accept import Writer, accept_sources
from recallq_shared.sources.retire import hold_own
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, dict_rows, named_queries

SQL = named_queries(__file__)


def set_standing(
    connection: Connection, brain: BrainState, writer: Writer, key: str, job_id: str, *, standing: bool
) -> None:
    """It is a label, so this makes a new version with the same text."""
    source_id = hold_own(connection, brain.id, writer.pin, key)
    [fields] = dict_rows(connection, SQL["newest"], [source_id])
    if fields["text"] is None:
        detail = "This source is a conversation. Propose a standing claim that cites the message which matters."
        raise ProblemError(409, "not_a_document", detail, field="id")
    if fields.pop("retired"):
        raise ProblemError(409, "source_retired", "This source is retired. Send it again to bring it back.", field="id")
    # A trusted writer does not vouch for a text by marking it.
    writer = Writer(writer.pin, trusted=fields.pop("trusted") and writer.trusted)
    fields["relations"] = [dict(zip(("subject", "relation", "object"), r, strict=True)) for r in fields["relations"]]
    for_all = [name for name in (*brain.require_scope, "user_id") if name not in fields["scope"]]
    source = Source.model_validate(fields | {"standing": standing, "for_all": for_all})
    accept_sources(connection, brain, writer, [source], job_id)
