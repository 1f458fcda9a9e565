"""Keeping one brain's requests from taking all of what an API process has little of."""

import asyncio
from typing import Literal
from weakref import WeakValueDictionary

from fastapi import Request

Resource = Literal["primary_pool", "jobs_pool", "large_body"]
AT_ONCE: dict[Resource, int] = {"primary_pool": 8, "jobs_pool": 8, "large_body": 1}
"""Half of each pool of connections. Each connection in use also takes one of the process's 40 threads."""
_turns: WeakValueDictionary[tuple[Resource, str | None], asyncio.Semaphore] = WeakValueDictionary()


def turn(request: Request, resource: Resource) -> asyncio.Semaphore:
    """Hold it while using the resource. A brain's further requests wait for it, and hold nothing meanwhile."""
    return _turns.setdefault((resource, request.path_params.get("brain")), asyncio.Semaphore(AT_ONCE[resource]))
