"""Query parameters that narrow a caller for one call, as a pin would."""

from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Query

from recallq.wire.base import Id
from recallq.wire.scope import IdSet
from recallq_api.auth import Access, ReadAccess, WriteAccess
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope


def _no_ids() -> list[str]:
    """Pydantic reads a factory's signature on every request, and that of `list` itself is very slow to read."""
    return []


Named = Annotated[Id | None, Query()]
Several = Annotated[IdSet, Query(default_factory=_no_ids)]


async def _asked(
    repositories: Several,
    areas: Several,
    project: Named = None,
    user_id: Named = None,
    agent_id: Named = None,
    session_id: Named = None,
    environment: Named = None,
) -> NamedScope:
    single = {"project": project, "user_id": user_id, "agent_id": agent_id, "session_id": session_id}
    asked = {**single, "environment": environment, "repositories": repositories, "areas": areas}
    return {name: value for name, value in asked.items() if value}


Asked = Annotated[NamedScope, Depends(_asked)]


async def _reading(access: ReadAccess, asked: Asked) -> Access:
    return replace(access, pin=scopes.narrow(access.pin, asked))


async def _writing(access: WriteAccess, asked: Asked) -> Access:
    return await _reading(access, asked)


NarrowedReading = Annotated[Access, Depends(_reading)]
NarrowedWriting = Annotated[Access, Depends(_writing)]
Shared = Annotated[
    bool, Query(description="If false, only what has the named scope itself, and nothing that it shares with others")
]
