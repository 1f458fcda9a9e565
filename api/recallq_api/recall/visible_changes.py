"""The brain as one scope sees it, so that writes and expiries in other scopes leave its cached results alone."""

from datetime import datetime
from typing import NamedTuple

import msgspec
from psycopg.types.json import Jsonb

from recallq_shared.access.eligibility import in_scope
from recallq_shared.access.scopes import NamedScope
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import async_primary, named_queries
from recallq_shared.storage.timeline import rewound

SQL = named_queries(__file__)
LOGGED = ("project", "user_id", "agent_id", "session_id")
"""The dimensions by which `raise_epoch` logs each change."""
MAX_PENDING = 200
"""With more sources and items than this waiting to be indexed, some are taken to be in the scope."""


class Seen(NamedTuple):
    brain: BrainState
    """With the expiries and the indexing that concern the scope."""
    last_change: tuple[int, datetime] | None
    """An epoch, with its stamp, after which no item of the scope has changed."""


async def seen_from(scope: NamedScope, brain: BrainState) -> Seen:
    logged = {name: scope[name] for name in LOGGED if name in scope}
    # Where there are no users, a recall that names none sees every change.
    if not (any(logged.values()) or (logged and brain.has_users)):
        return Seen(brain, None)
    pending = in_scope(scope, "v.scope")
    params = pending.params | {"brain": brain.id, "epoch": brain.epoch, "stamp": brain.stamp, "now": brain.now}
    params |= {
        "logged": Jsonb(logged),
        "user": scope.get("user_id"),
        "indexing": brain.indexing,
        "last_item": brain.last_item,
    }
    query = SQL["seen"].format(in_scope=pending.sql, max_pending=MAX_PENDING)
    rows = await async_primary().rows(query, params, prepare=True)
    if not rows:
        raise rewound()
    epoch, stamp, indexing, last_expiry, next_expiry = rows[0]
    seen = msgspec.structs.replace(brain, indexing=indexing)
    if "user_id" in scope:
        seen = msgspec.structs.replace(seen, last_expiry=last_expiry, next_expiry=next_expiry)
    return Seen(seen, (epoch, stamp) if stamp else None)
