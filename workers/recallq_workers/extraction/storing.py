"""Making claims of a model's proposals, one change at a time."""

from dataclasses import dataclass
from datetime import datetime

from recallq.wire.claims import NewClaim
from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims import revisions, stating
from recallq_shared.claims.revisions import StoredClaim, wording_digest
from recallq_shared.claims.stating import Draft
from recallq_shared.jobs import durable
from recallq_shared.models import model_in_use
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import BrainState, read_brain_state
from recallq_shared.storage.database import Connection, named_queries, rows_as
from recallq_workers.extraction.known import KnownClaim, owner_of, related_claims
from recallq_workers.extraction.proposals import Proposal, Statement
from recallq_workers.ingest.indexing import StaleError, lacking_vectors, prepare, publishing, with_vectors

SQL = named_queries(__file__)


@dataclass(frozen=True, slots=True)
class Pending:
    id: int
    source_id: int
    source_key: str | None
    scope: NamedScope
    model: str
    needs_review: bool
    proposal: str


def store_next(connection: Connection, brain_id: int) -> bool:
    """False if no proposal is waiting. Raises `StaleError` if it must be tried again."""
    if not (waiting := rows_as(Pending, connection, SQL["next"], [brain_id])):
        return False
    pending, brain = waiting[0], read_brain_state(connection, brain_id)
    if (draft := _draft(connection, brain, pending)) is None:
        with connection.transaction():
            _settle(connection, brain_id, pending, is_kept=False)
        return True
    prepared = prepare(brain, [draft.item] if draft.item else [])
    if not model_in_use(brain.space.model).paid:
        prepared = with_vectors(prepared, lacking_vectors(connection, brain.space, prepared.texts))
    with publishing(connection, prepared) as change:
        if change.brain.epoch != brain.epoch and _draft(connection, change.brain, pending) != draft:
            raise StaleError
        _settle(connection, brain_id, pending, is_kept=True)
        stating.write(change, draft, prepared.entries)
        if prepared.vectors is None:
            # An embedding service may be slow or down, so the vector follows.
            durable.create(connection, brain_id, "embed")
        revisions.replace_earlier(change, owner_of(pending.scope), StoredClaim(draft.topic, draft.revision))
    return True


def _settle(connection: Connection, brain_id: int, pending: Pending, *, is_kept: bool) -> None:
    """Another worker, or an erasure, may have taken the proposal first."""
    connection.execute(SQL["count"], {"brain": brain_id, "kept": int(is_kept)})
    if not connection.execute(SQL["take"], [pending.id]).rowcount:
        raise StaleError


def _draft(connection: Connection, brain: BrainState, pending: Pending) -> Draft | None:
    """None if the claim is known already or has been rejected, or its source is gone."""
    proposal = Proposal.model_validate_json(pending.proposal)
    said, topic = proposal.statement, wording_digest(proposal.statement.subject, proposal.statement.predicate)
    related = related_claims(connection, brain, pending.source_id, pending.scope, topic, proposal.replaces)
    on_topic = [known for known in related if wording_digest(known.subject, known.predicate) == topic]
    # A recall that names this session would not see another session's claim, so that one cannot stand in for this.
    session = pending.scope.get("session_id")
    seen_here = [known for known in on_topic if session is None or known.session_id in (None, session)]
    if pending.source_key is None or any(_repeats(said, known, brain.now) for known in seen_here):
        return None
    # A model that calls one allergy single-valued must not thereby wipe out the others.
    multi_valued = said.multi_valued or any(known.multi_valued for known in on_topic)
    # In a conversation of no one user, anybody could otherwise put words before everybody's questions.
    standing = said.standing and "user_id" in pending.scope
    support = proposal.model_dump(include={"version", "message_id", "bytes"}) | {"source_id": pending.source_key}
    decided = {"multi_valued": multi_valued, "standing": standing, "for_all": [*brain.require_scope, "user_id"]}
    asked = NewClaim.model_validate(said.model_dump() | decided | {"supports": [support]})
    try:
        draft = stating.propose(connection, brain, {}, f"model:{pending.model}", asked)
    except ProblemError as problem:
        if problem.status >= 500:
            raise
        return None
    if isinstance(draft, StoredClaim) or draft.revision.claim_id:
        return None
    draft.revision.review = "proposed" if pending.needs_review else "accepted"
    rivals = [known for known in related if known.key in proposal.replaces or (known in on_topic and not multi_valued)]
    _date_among_rivals(draft, [known for known in rivals if _overlaps(said, known)], proposal.said_at, brain.now)
    return draft


def _date_among_rivals(draft: Draft, rivals: list[KnownClaim], said_at: datetime | None, now: datetime) -> None:
    """What was said last wins, in whatever order it was read. `rivals` are newest first."""
    if draft.revision.valid_until and draft.revision.valid_until <= now:
        return
    if said_at and rivals and rivals[0].said_at > said_at:
        draft.revision.superseded_by = rivals[0].key
    else:
        draft.topic.replaces = [known.key for known in rivals]


def _repeats(said: Statement, known: KnownClaim, now: datetime) -> bool:
    same_end = known.valid_until == said.valid_until
    still_holds = said.valid_until is None and (known.valid_until is None or known.valid_until > now)
    return wording_digest(known.value) == wording_digest(said.value) and (same_end or still_holds)


def _overlaps(said: Statement, known: KnownClaim) -> bool:
    ends = ((said.valid_from, known.valid_until), (known.valid_from, said.valid_until))
    return not any(begins and until and until <= begins for begins, until in ends)
