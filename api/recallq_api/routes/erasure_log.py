"""The log of erasures and revocations."""

from typing import Annotated

from fastapi import Query

from recallq.wire.base import Page
from recallq.wire.erasure import ErasureEntry
from recallq_api.auth import FleetAdmin
from recallq_api.routing import PageSize, guarded_router, page_of
from recallq_shared.erasure import log
from recallq_shared.storage.database import primary

router = guarded_router("erasure")


@router.get("/erasures", response_model=Page[ErasureEntry])
def read_erasure_log(
    caller: FleetAdmin, after: Annotated[int, Query(ge=0, lt=2**63)] = 0, limit: PageSize = 100
) -> object:
    """The erasures and revocations of all brains, oldest first. Saved as JSON Lines, it is what a restore replays."""
    with primary().connection() as connection:
        return page_of(log.page(connection, after, limit + 1), limit, lambda entry: entry.id)
