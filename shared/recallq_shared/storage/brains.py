"""A brain's present state: its epoch, its settings, and how its text is indexed."""

from datetime import datetime
from typing import Any

import msgspec

from recallq_shared.problems import not_found
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)


class Space(msgspec.Struct, frozen=True):
    """The vectors of one brain under one model."""

    id: int
    model: str
    dimension: int
    indexed: bool
    always_mean: bool = False
    """Its vectors are the mean over 256 tokens, whatever pooling and window a local model declares."""
    needs_entry: bool = False
    """Its vectors are of an operator's model, and not of the built-in one that has the same name."""


class BrainState(msgspec.Struct, frozen=True):
    id: int
    name: str
    epoch: int
    stamp: datetime
    """Of the epoch: see `storage.timeline`."""
    erased_epoch: int
    last_item: int
    generation: int
    analyser: int
    cutter: int
    language: str
    chosen: list[str]
    """Which of `language` and `embedding` an admin has set. The others follow the brain's text."""
    require_scope: list[str]
    retention: dict[str, Any]
    """The limits of a `Retention` that are set."""
    reranker: str | None
    has_claims: bool
    has_code: bool
    has_users: bool
    """Some source, claim or snapshot has a `user_id`."""
    damaged: bool
    """Verification found that the serving generation differs from what it is derived from."""
    created_at: datetime
    space: Space
    indexing: bool
    """Some source is stored and not yet searchable."""
    now: datetime
    last_expiry: datetime | None
    next_expiry: datetime | None
    """The last and the next time at which a source expires, or a claim starts or stops holding."""


decode_brain_state = msgspec.json.Decoder(BrainState).decode


def read_brain_state(connection: Connection, brain_id: int) -> BrainState:
    row = connection.execute(f"{SQL['state']} AND b.id = %s", [brain_id]).fetchone()
    if row is None:
        raise not_found("brain")
    return decode_brain_state(row[0])


def record_expiry(connection: Connection, brain_id: int, at: datetime, user_id: object = None) -> None:
    """Note a time at which answers change without a write, so that cached results expire then.

    With a `user_id`, it is only the answers that may show something of that user.
    """
    connection.execute(SQL["record_expiry"], [brain_id, at, user_id])
