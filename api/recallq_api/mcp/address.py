"""What a connection's URL fixes: its brain, its scope, its operation and whether it may read old versions."""

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import QueryParams

from recallq.connection import DEFAULT_BRAIN
from recallq.wire.base import BrainName, Id
from recallq.wire.scope import Dimension, Scope
from recallq_shared.access.scopes import LISTS
from recallq_shared.problems import ProblemError, invalid


class Address(Scope):
    brain: BrainName = DEFAULT_BRAIN
    operation: Id | None = None
    for_all: tuple[Dimension, ...] = ()
    history: bool = False


def read_address(query: QueryParams) -> Address:
    """A parameter that is misspelt, blank or given twice is refused: passing over it would widen the scope."""
    fields: dict[str, str | list[str]] = {}
    for name in query:
        values = query.getlist(name)
        if name not in Address.model_fields:
            detail = f"`{name[:80]}` is not a parameter of /mcp, which takes: {', '.join(Address.model_fields)}."
            raise ProblemError(422, "unknown_field", detail, field=name[:80])
        if name in (*LISTS, "for_all"):
            fields[name] = values
        elif len(values) > 1:
            raise invalid(name, "must be given once")
        else:
            fields[name] = values[0]
    try:
        return Address.model_validate(fields)
    except ValidationError as error:
        raise refused(error) from None


def refused(error: ValidationError) -> RequestValidationError:
    """The same error as the type that the API turns into a problem document."""
    return RequestValidationError([{**found, "loc": ("mcp", *found["loc"])} for found in error.errors()])
