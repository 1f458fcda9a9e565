"""The claims that a conversation's new messages may repeat or replace."""

from dataclasses import dataclass
from datetime import datetime

from psycopg.types.json import Jsonb

from recallq_shared.access import eligibility
from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims.revisions import view_of
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries, rows_as

SQL = named_queries(__file__)
SHOWN = 40
"""The model sees this many, the newest. Any other is still found by its subject and predicate."""


@dataclass(frozen=True, slots=True)
class KnownClaim:
    key: str
    subject: str
    predicate: str
    value: str
    multi_valued: bool
    valid_from: datetime | None
    valid_until: datetime | None
    said_at: datetime
    """When its evidence was said, or when somebody last corrected it."""
    session_id: str | None = None


def owner_of(scope: NamedScope) -> NamedScope:
    """What a user says in one session replaces what they said in another, but not under another project or agent."""
    return {name: value for name, value in scope.items() if name != "session_id"}


def known_claims(connection: Connection, brain: BrainState, source_id: int, scope: NamedScope) -> list[KnownClaim]:
    whose = SQL["of_user" if "user_id" in scope else "of_conversation"]
    return _select(connection, brain, source_id, scope, whose, limit=SHOWN)


def related_claims(
    connection: Connection, brain: BrainState, source_id: int, scope: NamedScope, topic: bytes, keys: list[str]
) -> list[KnownClaim]:
    """Those with this subject and predicate, or one of these IDs."""
    return _select(connection, brain, source_id, scope, SQL["on_topic"], topic=topic, keys=keys, limit=None)


def _select(
    connection: Connection, brain: BrainState, source_id: int, scope: NamedScope, candidates: str, **params: object
) -> list[KnownClaim]:
    owner = owner_of(scope)
    query = SQL["known"].format(
        candidates=candidates, supported=eligibility.supported(owner), of_conversation=SQL["of_conversation"]
    )
    params |= eligibility.parameters(view_of(brain, owner)) | {"owner": Jsonb(owner), "source": source_id}
    return rows_as(KnownClaim, connection, query, params, prepare=False)
