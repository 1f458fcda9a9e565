"""The API's side of a recall: submit, read and cancel."""

from datetime import datetime
from typing import Any, Literal

import msgspec

from recallq.wire.jobs import Status
from recallq_shared.jobs.broker import Script, async_client, key
from recallq_shared.jobs.plans import StagePlan
from recallq_shared.jobs.runs import MACHINE
from recallq_shared.jobs.runs.results import StoredResult

_submit = Script(__file__, *MACHINE, "submit")
_job = Script(__file__, *MACHINE, "job")

Refusal = Literal["mismatch", "erased", "full"]


class JobState(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Times are in milliseconds. Redis sets the fields from `submitted` on."""

    kind: str
    run: str
    """In a submission, the ID that a run takes if this job needs a new one."""
    brain: int
    brain_name: str
    token: str
    latest_epoch: int
    stamp: datetime | None
    """Of `latest_epoch`."""
    user: str | None = None
    """The digest of the scope's `user_id`."""
    listeners: dict[str, bool] | None = None
    """The channels on which the job is sent once it has ended."""
    submitted: float = 0
    deadline: float = 0
    cached: bool = False
    shared: bool = False
    status: Status | None = None
    finished: float | None = None
    error: dict[str, Any] | None = None


class Submission(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What `submit.lua` is given. Times are in milliseconds."""

    id: str
    job: JobState
    brain: str
    key: str
    fresh: bool
    """Skip the cache and sharing."""
    stages: list[StagePlan]
    deadline: float
    graph_budget: float
    max_waiting: int
    width: int
    """Multiplies how many of the brain's runs may be on the queues at once.

    Above 1 for runs that mostly wait for an embedding service.
    """
    idempotency_key: str | None = None
    request_digest: str | None = None


class StageState(msgspec.Struct):
    name: str
    queue: str
    status: str
    attempts: int
    queue_wait: float
    slot_wait: float
    run: float
    since: float = 0
    queued_at: float | None = None
    worker: str | None = None
    lost: str | None = None
    """The code of its failure, if the run went on without it."""


class RunState(msgspec.Struct):
    started: float
    latest_epoch: int
    stages: list[StageState]


class Report(msgspec.Struct, frozen=True, array_like=True):
    id: str
    job: JobState
    run: RunState | None
    """None once an erasure has dropped it."""
    result: StoredResult | None
    """The run's, even if this job gave up before there was one."""
    look_again_ms: float
    """The time until a deadline or a lease of its run falls due."""
    now: float

    @property
    def status(self) -> Status:
        begun = self.run is not None and any(stage.attempts for stage in self.run.stages)
        return self.job.status or ("running" if begun else "queued")


decode_report = msgspec.msgpack.Decoder(Report).decode


async def submit(submission: Submission, plan: bytes) -> Report | Refusal | None:
    """Returns the job, or the reason for refusing it. With an idempotency key, the job may be an earlier one."""
    reply = await _submit.run(msgspec.json.encode(submission), plan)
    if isinstance(reply, list):
        refusal: Refusal = msgspec.convert(reply[0].decode(), Refusal)
        return refusal
    return decode_report(reply) if reply else None


async def read(job_id: str, *, with_result: bool = True, listener: str | None = None) -> Report | None:
    """None if Redis no longer has the job. If it has not ended, it is sent on the channel `listener` when it does."""
    reply = await _job.run("read" if with_result else "peek", job_id, *([listener] if listener else []))
    return decode_report(reply) if reply else None


async def forget_purge(brain_id: int) -> None:
    """Admit plans again that read the brain before its last purge."""
    await async_client().delete(key(f"brain:{brain_id}:erased"))


async def cancel(job_id: str) -> Report | None:
    reply = await _job.run("cancel", job_id)
    return decode_report(reply) if reply else None
