"""Proposing and revising: the changes to what a claim says, for which a worker must index an item."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

import msgspec
from psycopg.types.json import Jsonb

from recallq.wire.claims import NewClaim, Revise
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims import citing, revisions
from recallq_shared.claims.citing import Citation
from recallq_shared.claims.revisions import Revision, StoredClaim, Topic
from recallq_shared.problems import invalid
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.changes import Change, Entry, NewItem, item_key
from recallq_shared.storage.database import Connection, named_queries, one

SQL = named_queries(__file__)
PREFIX = "c_"


@dataclass(frozen=True, slots=True)
class Draft:
    topic: Topic
    revision: Revision
    citations: list[Citation]
    """Empty if the supports stay as they are."""
    item: NewItem | None
    """None if the item of the revision before says the same."""


def propose(
    connection: Connection, brain: BrainState, pin: NamedScope, author: str, asked: NewClaim
) -> Draft | StoredClaim:
    """Draft a new claim. If an equal one exists, with the same supports, return that, so that a retry is harmless."""
    citations = citing.cite(connection, brain.id, pin, asked.supports)
    scope = _agreed(citations) | scopes.narrow(pin, scopes.named(asked.scope))
    scopes.require_of_write(brain, scope, asked.for_all)
    topic = Topic("", asked.subject, asked.predicate, scope, asked.multi_valued)
    revision = Revision(
        value=asked.value,
        valid_from=asked.valid_from,
        valid_until=asked.valid_until,
        note=asked.note,
        author=author,
        standing=asked.standing,
    )
    _check(connection, brain, topic, revision)
    places = [(s.source_key, s.fact, s.version, s.message_id, s.span, s.digest) for s in (c.support for c in citations)]
    times = [moment and moment.astimezone(UTC) for moment in (asked.valid_from, asked.valid_until)]
    for attempt in count():
        topic.key = PREFIX + item_key(
            asked.subject, asked.predicate, asked.value, sorted(scope.items()), times, places, attempt
        )
        if not connection.execute(SQL["taken"], [brain.id, topic.key]).rowcount:
            break
        if (twin := revisions.find(connection, brain, pin, topic.key)) and _repeats(twin.newest, revision):
            if asked.standing and not twin.newest.standing:
                return revise(
                    connection, brain, pin, author, topic.key, Revise(revision=twin.newest.revision, standing=True)
                )
            return twin
    return Draft(topic, revision, citations, _item(topic, revision, _latest(citations)))


def revise(connection: Connection, brain: BrainState, pin: NamedScope, author: str, key: str, asked: Revise) -> Draft:
    """Draft a new revision. Its review and operational state start afresh, since they were about the old text."""
    held = revisions.hold(connection, brain, pin, key, asked.revision)
    before, number, given = held.newest, asked.revision + 1, asked.model_fields_set
    if before.review == "rejected":
        raise revisions.rejection_stands()
    citations = citing.cite(connection, brain.id, pin, asked.supports or [])
    if _agreed(citations).keys() - held.topic.scope.keys():
        raise invalid("supports", "have a narrower scope than this claim; propose a new claim with them")
    revision = Revision(
        claim_id=before.claim_id,
        revision=number,
        base=number if citations else before.base,
        item_id=before.item_id,
        value=asked.value or before.value,
        valid_from=asked.valid_from if "valid_from" in given else before.valid_from,
        valid_until=asked.valid_until if "valid_until" in given else before.valid_until,
        note=asked.note,
        author=author,
        standing=before.standing if asked.standing is None else asked.standing,
    )
    if asked.standing is not None and not (asked.value or citations or given & {"valid_from", "valid_until"}):
        revision = msgspec.structs.replace(
            before, revision=number, note=asked.note, author=author, standing=asked.standing
        )
    _check(connection, brain, held.topic, revision)
    if (revision.value, revision.valid_from, revision.standing) == (before.value, before.valid_from, before.standing):
        return Draft(held.topic, revision, citations, None)
    cited_at = (
        _latest(citations) if citations else one(connection.execute(SQL["cited_at"], [before.claim_id, before.base]))[0]
    )
    return Draft(held.topic, revision, citations, _item(held.topic, revision, cited_at))


def write(change: Change, draft: Draft, entries: Sequence[Entry]) -> None:
    """`entries` are for the draft's item, if it has one."""
    topic, revision = draft.topic, msgspec.structs.replace(draft.revision)
    if not revision.claim_id:
        row = [change.brain.id, topic.key, topic.subject, topic.predicate, topic.digest, Jsonb(topic.scope)]
        row += [topic.multi_valued, topic.replaces]
        revision.claim_id = one(change.connection.execute(SQL["create"], row))[0]
        change.connection.execute(SQL["has_claims"], [change.brain.id])
    for entry in entries:
        change.close([revision.item_id] if revision.item_id else [])
        entry.item.claim_id = revision.claim_id
        [revision.item_id] = change.add([entry])
    citing.store(change, revision.claim_id, revision.base, draft.citations)
    revisions.append(change, revision)


def _agreed(citations: Sequence[Citation]) -> NamedScope:
    """The scope that all the supports share. The claim keeps it, so that erasing a support shows it to nobody new."""
    of_supports = [citation.support.scope for citation in citations]
    values = {name: [scope[name] for scope in of_supports if name in scope] for name in scopes.SINGLE + scopes.LISTS}
    return {name: found[0] for name, found in values.items() if found and found.count(found[0]) == len(found)}


def _check(connection: Connection, brain: BrainState, topic: Topic, revision: Revision) -> None:
    if revision.valid_from and revision.valid_until and revision.valid_from >= revision.valid_until:
        raise invalid("valid_until", "must be later than `valid_from`")
    revisions.refuse_if_rejected(connection, brain.id, topic, revision)


def _repeats(newest: Revision, asked: Revision) -> bool:
    said = [(r.base, r.value, r.valid_from, r.valid_until) for r in (newest, asked)]
    return newest.stands and said[0] == said[1]


def _latest(citations: Sequence[Citation]) -> datetime | None:
    return max((citation.occurred_at for citation in citations if citation.occurred_at), default=None)


def _item(topic: Topic, revision: Revision, cited_at: datetime | None) -> NewItem:
    """The claim's item. It mentions none of the supports, so it need not change when one of them is erased."""
    text = f"{topic.subject} {topic.predicate} {revision.value}"
    return NewItem(
        kind="claim",
        key=item_key(topic.key, revision.revision),
        source_key=topic.key,
        text=text,
        span=[0, len(text.encode()), 1, 1],
        scope=topic.scope,
        occurred_at=revision.valid_from or cited_at,
        lineage=[item_key(topic.key)],
        standing=revision.standing,
    )
