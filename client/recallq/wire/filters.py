"""The types of a filter's values, and their limits. The service checks what a `where` says."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from recallq.wire.base import Id, at_most, small_json

MAX_LISTED_IDS = 1000
MAX_LISTED_BYTES = 32 * 1024
"""A continuation carries the recall's filters, and must itself fit in a request."""
_MAX_WHERE_LEVELS = 32
"""Of JSON. It leaves room for the deepest nesting of operators, around the deepest value."""


def _bounded_set(ids: list[str]) -> list[str]:
    at_most(MAX_LISTED_BYTES)("".join(ids))
    return sorted(set(ids))


IdList = Annotated[list[Id], Field(max_length=MAX_LISTED_IDS), AfterValidator(_bounded_set)]
Where = Annotated[dict[str, Any], AfterValidator(lambda where: small_json(where, _MAX_WHERE_LEVELS))]
