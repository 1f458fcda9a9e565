"""A claim's revisions, and the changes that leave its text alone: review, withdrawal and the like."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import msgspec
from psycopg.types.json import Jsonb

from recallq.wire.claims import ClaimChange, Lifecycle, Operational, OperationalState, Review, ReviewState, Supersede
from recallq_shared.access import eligibility, scopes
from recallq_shared.access.eligibility import ItemFilters, View
from recallq_shared.access.scopes import NamedScope
from recallq_shared.erasure.tombstones import touch_claims
from recallq_shared.problems import ProblemError, forbidden, invalid, not_found
from recallq_shared.sources.versions import digest_of
from recallq_shared.storage.brains import BrainState, record_expiry
from recallq_shared.storage.changes import NEVER, Change
from recallq_shared.storage.database import Connection, dict_rows, named_queries, one

SQL = named_queries(__file__)


class Revision(msgspec.Struct, kw_only=True):
    """What a row of `claim_revisions` says."""

    claim_id: int = 0
    revision: int = 1
    base: int = 1
    item_id: int = 0
    value: str
    valid_from: datetime | None
    valid_until: datetime | None
    review: ReviewState = "proposed"
    withholds: Literal["spans", "all"] | None = None
    lifecycle: Lifecycle = "active"
    superseded_by: str | None = None
    operational: OperationalState = "declared"
    environments: list[str] = []
    note: str | None
    author: str
    standing: bool = False

    @property
    def stands(self) -> bool:
        return self.lifecycle == "active" and self.review != "rejected" and self.superseded_by is None


class Topic(msgspec.Struct):
    """The parts of a claim that are the same in all its revisions."""

    key: str
    subject: str
    predicate: str
    scope: NamedScope
    multi_valued: bool = False
    replaces: list[str] = []
    """Of an extracted claim: the earlier claims that it takes the place of."""

    @property
    def digest(self) -> bytes:
        return wording_digest(self.subject, self.predicate)


@dataclass(frozen=True, slots=True)
class StoredClaim:
    topic: Topic
    newest: Revision


def wording_digest(*texts: str) -> bytes:
    """Equal for texts that differ only in case and spacing."""
    return digest_of(*(unicodedata.normalize("NFKC", text).casefold().split() for text in texts))


def view_of(brain: BrainState, pin: NamedScope) -> View:
    return View(
        brain.id, brain.epoch, brain.last_item, brain.epoch, brain.now, None, brain.has_claims, ItemFilters(scope=pin)
    )


def find(connection: Connection, brain: BrainState, pin: NamedScope, key: str) -> StoredClaim | None:
    query = SQL["find"].format(in_scope=eligibility.in_scope(pin, "c.scope").sql, supported=eligibility.supported(pin))
    rows = dict_rows(connection, query, eligibility.parameters(view_of(brain, pin)) | {"key": key})
    return StoredClaim(msgspec.convert(rows[0], Topic), msgspec.convert(rows[0], Revision)) if rows else None


def hold(
    connection: Connection, brain: BrainState, pin: NamedScope, key: str, revision: int | None = None
) -> StoredClaim:
    """Find a claim, and check that the holder of this pin may change it.

    It locks nothing: take the brain's lock first.
    """
    held = find(connection, brain, pin, key)
    if held is None:
        raise not_found("claim")
    if not scopes.belongs_to(held.topic.scope, pin):
        raise forbidden("This claim is shared beyond the caller's scope, so it can be read but not changed.")
    if revision not in (None, held.newest.revision):
        detail = (
            f"The claim's newest revision is {held.newest.revision}. Read it, and send the change again if it holds."
        )
        raise ProblemError(409, "revision_conflict", detail, field="revision")
    return held


def refuse_if_rejected(connection: Connection, brain_id: int, topic: Topic, revision: Revision) -> None:
    asserted = {"topic": topic.digest, "value_digest": wording_digest(revision.value), "scope": Jsonb(topic.scope)}
    if connection.execute(SQL["rejected"], msgspec.structs.asdict(revision) | asserted | {"brain": brain_id}).rowcount:
        raise rejection_stands()


def rejection_stands() -> ProblemError:
    detail = "A review rejected this assertion, and that stands. An admin can take the rejection back."
    return ProblemError(409, "claim_rejected", detail)


def append(change: Change, revision: Revision) -> None:
    named = {"brain": change.brain.id, "epoch": change.epoch, "never": NEVER}
    row = msgspec.structs.asdict(revision) | named | {"value_digest": wording_digest(revision.value)}
    change.connection.execute(SQL["replace"], row)
    change.connection.execute(SQL["add"], row)
    touch_claims(change, [revision.claim_id])
    for moment in (revision.valid_from, revision.valid_until):
        if moment and moment > change.brain.now:
            (user_id,) = one(change.connection.execute(SQL["user_of"], [revision.claim_id]))
            record_expiry(change.connection, change.brain.id, moment, user_id)


def qualify(change: Change, pin: NamedScope, author: str, key: str, asked: ClaimChange) -> int:
    """Review, supersede or set the operational state; a bare change withdraws. Returns the new revision's number."""
    held = hold(change.connection, change.brain, pin, key, asked.revision)
    revision = msgspec.structs.replace(held.newest, revision=asked.revision + 1, note=asked.note, author=author)
    if isinstance(asked, Review):
        revision.review, revision.withholds = asked.decision, None
        if asked.decision == "rejected" and asked.withhold_evidence is not False:
            revision.withholds = "all" if asked.withhold_evidence else "spans"
    elif isinstance(asked, Supersede):
        successor = find(change.connection, change.brain, pin, asked.by)
        if successor is None or not successor.newest.stands or asked.by == key:
            raise invalid("by", "must be the ID of another claim that is not withdrawn, rejected or superseded")
        if not scopes.belongs_to(held.topic.scope, successor.topic.scope):
            raise invalid("by", "has a narrower scope, so it cannot take this claim's place everywhere")
        revision.superseded_by = asked.by
    elif isinstance(asked, Operational):
        revision.operational, revision.environments = asked.state, _environments(held.topic.scope, asked)
    else:
        revision.lifecycle = "withdrawn"
    append(change, revision)
    if isinstance(asked, Review) and asked.decision == "accepted" and revision.stands:
        replace_earlier(change, pin, StoredClaim(held.topic, revision))
    return revision.revision


def replace_earlier(change: Change, pin: NamedScope, claim: StoredClaim) -> None:
    """Supersede what a claim `replaces`. Until it is accepted itself, those that are accepted stay, beside it."""
    begins = claim.newest.valid_from
    for key in claim.topic.replaces:
        earlier = find(change.connection, change.brain, pin, key)
        if earlier is None or not earlier.newest.stands or not scopes.belongs_to(earlier.topic.scope, pin):
            continue
        if earlier.newest.review == "accepted" and claim.newest.review != "accepted":
            continue
        last = earlier.newest
        revision = msgspec.structs.replace(last, revision=last.revision + 1, author=claim.newest.author, note=None)
        if begins is None or begins <= change.brain.now or (last.valid_from and last.valid_from >= begins):
            revision.superseded_by = claim.topic.key
        elif last.valid_until is None or last.valid_until > begins:
            # A change that is still to come leaves the earlier claim true until then.
            revision.valid_until = begins
        else:
            continue
        append(change, revision)


def _environments(scope: NamedScope, asked: Operational) -> list[str]:
    own = [str(scope["environment"])] if "environment" in scope else []
    if own and asked.environments not in ([], own):
        raise invalid("environments", "must be that of the claim's scope, or be left out")
    if asked.state in ("deployed", "verified") and not (own or asked.environments):
        raise invalid("environments", f"must say where the claim is {asked.state}")
    return own or asked.environments
