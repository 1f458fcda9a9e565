"""Whose something is, and where it applies."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from recallq.wire.base import Id, Request

Dimension = Literal["project", "user_id", "agent_id", "session_id", "environment", "repositories", "areas"]
IdSet = Annotated[list[Id], Field(max_length=100), AfterValidator(lambda ids: sorted(set(ids)))]


class Scope(Request):
    """A recall that names a dimension sees what has that value or has none. Lists match if they overlap."""

    project: Id | None = None
    user_id: Id | None = None
    agent_id: Id | None = None
    session_id: Id | None = None
    environment: Id | None = None
    repositories: IdSet = []
    areas: IdSet = []
