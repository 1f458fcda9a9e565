"""Query parameters that narrow a caller for one call, as a pin would, and that meet a brain's `require_scope`."""

from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Query

from recallq.wire.base import Id
from recallq.wire.scope import ForAll, IdSet
from recallq_api.auth import Access, ReadAccess, WriteAccess
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope


def _no_ids() -> list[str]:
    """Pydantic reads a factory's signature on every request, and that of `list` itself is very slow to read."""
    return []


Named = Annotated[Id | None, Query()]
Several = Annotated[IdSet, Query(default_factory=_no_ids)]
ForAllQuery = Annotated[
    ForAll, Query(default_factory=_no_ids, description="Dimensions that the brain requires, left out on purpose")
]


async def _narrowed(
    access: ReadAccess,
    repositories: Several,
    areas: Several,
    project: Named = None,
    user_id: Named = None,
    agent_id: Named = None,
    session_id: Named = None,
    environment: Named = None,
    unowned: Annotated[bool, Query(description="If no user is named, reach only what has no user")] = False,
) -> Access:
    single = {"project": project, "user_id": user_id, "agent_id": agent_id, "session_id": session_id}
    given = {**single, "environment": environment, "repositories": repositories, "areas": areas}
    asked: NamedScope = {name: value for name, value in given.items() if value}
    pin = scopes.narrow(access.pin, asked)
    return replace(access, pin=scopes.or_nobody(pin) if unowned else pin)


async def _reading(access: Annotated[Access, Depends(_narrowed)], for_all: ForAllQuery) -> Access:
    scopes.require(access.brain.require_scope, access.pin, for_all, field="")
    return access


async def _writing(_: WriteAccess, access: Annotated[Access, Depends(_reading)]) -> Access:
    return access


async def _storing(_: WriteAccess, access: Annotated[Access, Depends(_narrowed)]) -> Access:
    return access


NarrowedReading = Annotated[Access, Depends(_reading)]
NarrowedWriting = Annotated[Access, Depends(_writing)]
NarrowedStoring = Annotated[Access, Depends(_storing)]
"""For a route whose body has a scope of its own, by which it may meet `require_scope`."""
Shared = Annotated[
    bool, Query(description="If false, only what has the named scope itself, and nothing that it shares with others")
]
