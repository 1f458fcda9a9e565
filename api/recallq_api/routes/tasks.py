"""Tasks, whose scope can change, and operations, which freeze it."""

import secrets
from typing import Any

from psycopg.types.json import Jsonb

from recallq.wire.access import NewOperation, Operation, Task, TaskScope
from recallq.wire.base import Page
from recallq_api.auth import Access, ReadAccess, WriteAccess
from recallq_api.narrowing import NarrowedReading, NarrowedWriting
from recallq_api.routing import After, PageSize, PathId, brain_router, page_of
from recallq_shared.access import scopes
from recallq_shared.access.eligibility import in_scope
from recallq_shared.problems import ProblemError, forbidden, not_found
from recallq_shared.storage.database import Connection, dict_rows, named_queries, primary

SQL = named_queries(__file__)
router = brain_router("tasks")


@router.get("/tasks", response_model=Page[Task])
def list_tasks(access: NarrowedReading, after: After = None, limit: PageSize = 100) -> object:
    with primary().connection() as connection:
        return page_of(
            _rows(connection, access, "list", after=after or "", limit=limit + 1), limit, lambda row: row["id"]
        )


@router.put("/tasks/{id:path}", response_model=Task)
def set_task(access: WriteAccess, id: PathId, body: TaskScope) -> object:
    """Operations that have begun keep the scope that they froze."""
    scope = Jsonb(scopes.narrow(access.pin, scopes.named(body.scope)))
    with primary().connection() as connection, connection.transaction():
        [before] = _rows(connection, access, "hold", id=id, scope=scope)
        if not scopes.belongs_to(before["scope"], access.pin):
            raise ProblemError(409, "task_scope_conflict", "This ID belongs to a task with another scope.", field="id")
        return _rows(connection, access, "set", id=id, scope=scope)[0]


@router.get("/tasks/{id:path}", response_model=Task)
def read_task(access: NarrowedReading, id: PathId) -> object:
    with primary().connection() as connection:
        return _task(connection, access, id)


@router.delete("/tasks/{id:path}", status_code=204)
def delete_task(access: NarrowedWriting, id: PathId) -> None:
    with primary().connection() as connection, connection.transaction():
        if not scopes.belongs_to(_task(connection, access, id)["scope"], access.pin):
            raise forbidden("This task is shared beyond the token's scope, so it can be read but not changed.")
        _rows(connection, access, "delete", id=id)


@router.post("/operations", status_code=201, response_model=Operation)
def begin_operation(access: ReadAccess, body: NewOperation) -> object:
    """Freezes the caller and the task's scope under a new ID, for recalls to name."""
    with primary().connection() as connection, connection.transaction():
        scope = Jsonb(scopes.narrow(access.pin, _task(connection, access, body.task)["scope"], field="task.scope"))
        return _rows(connection, access, "begin", id=f"op_{secrets.token_hex(10)}", task=body.task, scope=scope)[0]


@router.get("/operations/{id}", response_model=Operation)
def read_operation(access: ReadAccess, id: PathId) -> object:
    with primary().connection() as connection:
        rows = _rows(connection, access, "operation", id=id, oversees=access.role == "admin" and not access.pin)
    if not rows:
        raise not_found("operation")
    return rows[0]


def _task(connection: Connection, access: Access, task_id: str) -> dict[str, Any]:
    rows = _rows(connection, access, "task", id=task_id)
    if not rows:
        raise not_found("task")
    return rows[0]


def _rows(connection: Connection, access: Access, name: str, **params: object) -> list[dict[str, Any]]:
    scope = in_scope(access.pin, "scope")
    params |= scope.params | {"brain": access.brain.id, "actor": access.token_id}
    return dict_rows(connection, SQL[name].format(in_scope=scope.sql), params)
