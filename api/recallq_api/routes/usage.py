"""What a brain has used."""

from datetime import date
from typing import Annotated

from fastapi import Query

from recallq.wire.base import Page
from recallq.wire.usage import Usage
from recallq_api.auth import ReadAccess, require_unpinned
from recallq_api.routing import PageSize, brain_router, page_of
from recallq_shared.storage.database import primary
from recallq_shared.usage import days

router = brain_router("brains")


@router.get("/usage", response_model=Page[Usage])
def list_usage(
    access: ReadAccess,
    after: Annotated[date | None, Query(description="The `next` of the page before: earlier days follow")] = None,
    limit: PageSize = 100,
) -> object:
    """Today, and then each earlier day on which the brain was used. Counts are at most a minute behind."""
    require_unpinned(access.pin, "read the whole brain's usage")
    with primary().connection() as connection:
        listed = days.listed(connection, access.brain.id, after or date.max, limit + 1)
    return page_of(listed, limit, lambda usage: usage.day)
