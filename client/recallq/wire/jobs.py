"""Work that the service has accepted."""

from datetime import datetime
from typing import Generic, Literal, TypeVar

from recallq.wire.base import Problem, Reply

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
R = TypeVar("R")


class Stage(Reply):
    name: str
    status: Literal["pending", "queued", "waiting_for_slot", "running", "succeeded", "failed", "skipped"]
    attempts: int
    queued_at_ms: float | None
    """When it was first put on its queue, from the start of the work."""
    queue_wait_ms: float
    slot_wait_ms: float
    run_ms: float


class Progress(Reply):
    done: int
    total: int


class Waiting(Problem):
    """Why accepted work does not go on just now. It goes on by itself once the cause has passed."""

    retry_at: datetime | None = None
    """When it is tried next. Null if it takes a write to try again."""


class Job(Reply, Generic[R]):
    id: str
    kind: str
    status: Status
    result: R | None
    error: Problem | None
    stages: list[Stage]
    submitted_at: datetime | None
    deadline_at: datetime | None = None
    finished_at: datetime | None = None
    progress: Progress | None = None
    warnings: list[str] = []
    waiting: Waiting | None = None
