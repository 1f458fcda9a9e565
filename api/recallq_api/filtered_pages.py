"""A page of a listing under `where`."""

from collections.abc import Callable
from itertools import compress
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import TypeAdapter, ValidationError

from recallq.wire.filters import Where
from recallq_api.routing import page_of
from recallq_shared.filters.conditions import Condition
from recallq_shared.filters.field_index import passing
from recallq_shared.filters.where import parse_where
from recallq_shared.storage.database import Row

MAX_EXAMINED = 10_000
"""One request tests this many rows. It then returns what it has, so that a rare match cannot hold the API up."""
ROWS_AT_ONCE = 500

_WHERE: TypeAdapter[dict[str, Any]] = TypeAdapter(Where)


def filtered_page(fetch: Callable[[str, int], list[Row]], where: str, after: str, limit: int) -> Row:
    """`fetch` gives up to so many rows after a cursor, each with its `id` and `metadata`."""
    condition, kept = _condition(where), list[Row]()
    for _ in range(MAX_EXAMINED // ROWS_AT_ONCE):
        rows = fetch(after, ROWS_AT_ONCE)
        kept += compress(rows, passing(condition, [{"metadata": row["metadata"]} for row in rows]))
        if len(kept) > limit or len(rows) < ROWS_AT_ONCE:
            return page_of(kept, limit, lambda row: row["id"])
        after = rows[-1]["id"]
    return {"items": kept, "next": after}


def _condition(where: str) -> Condition:
    try:
        return parse_where(_WHERE.validate_json(where))
    except ValidationError as error:
        raise RequestValidationError([found | {"loc": ("query", "where")} for found in error.errors()]) from None
