"""Whose something is, and where it applies."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, WithJsonSchema, field_validator

from recallq.wire.base import Id, Request

Dimension = Literal["project", "user_id", "agent_id", "session_id", "environment", "repositories", "areas"]
IdSet = Annotated[list[Id], Field(max_length=100), AfterValidator(lambda ids: sorted(set(ids)))]
ForAll = Annotated[list[Dimension], Field(max_length=100)]
NOT_NULL = "must not be null; give it a value, or leave it out"

_Single = Annotated[Id | None, WithJsonSchema({"type": "string"}), Field(exclude_if=lambda value: value is None)]


class Scope(Request):
    """A recall that names a dimension sees what has that value or has none. Lists match if they overlap.

    One that names no `user_id` sees no user's items. A dimension has a value or is left out, and is never null.
    """

    project: _Single = None
    user_id: _Single = None
    agent_id: _Single = None
    session_id: _Single = None
    environment: _Single = None
    repositories: IdSet = []
    areas: IdSet = []

    @field_validator("*", mode="before")
    @classmethod
    def _not_null(cls, value: object) -> object:
        """A null is most often a variable that was never set, and must not pass for a choice."""
        if value is None:
            raise ValueError(NOT_NULL)
        return value
