"""The API's side of a recall: submit, read and cancel."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import msgspec

from recallq.wire.jobs import Status
from recallq_shared.jobs.broker import Script, async_client, key
from recallq_shared.jobs.plans import StagePlan

_submit = Script(__file__, "observe", "run", "submit")
_job = Script(__file__, "observe", "run", "job")

Refusal = Literal["mismatch", "erased", "full"]


class Submission(msgspec.Struct, kw_only=True, omit_defaults=True):
    """What `submit.lua` is given. Times are in milliseconds."""

    job: str
    kind: str
    run: str
    """The ID that a run takes if this job needs a new one."""
    brain: str
    brain_name: str
    latest_epoch: int
    stamp: datetime | None
    """Of `latest_epoch`."""
    user: str | None = None
    """The digest of the scope's `user_id`."""
    token: str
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


class RunState(msgspec.Struct):
    started: float
    latest_epoch: int
    stages: list[StageState]


class JobState(msgspec.Struct):
    kind: str
    run: str
    brain: int
    brain_name: str
    token: str
    latest_epoch: int
    submitted: float
    deadline: float
    cached: bool
    shared: bool
    stamp: datetime
    user: str | None = None
    status: Status | None = None
    finished: float | None = None
    error: str = ""


@dataclass(frozen=True, slots=True)
class Report:
    id: str
    job: JobState
    run: RunState | None
    """None once an erasure has dropped it."""
    result: bytes | None
    round_state: bytes | None
    rests_on: list[int]
    """The items that the result shows or names."""
    look_again_in: float
    """The seconds until a deadline or a lease of its run falls due."""
    now: float

    @property
    def status(self) -> Status:
        begun = self.run is not None and any(stage.attempts for stage in self.run.stages)
        return self.job.status or ("running" if begun else "queued")


_decode_run = msgspec.msgpack.Decoder(RunState).decode


def decode_report(job_id: str, reply: Any) -> Report | None:
    if not reply:
        return None
    fields, (state, *outputs), wait, now = reply
    pairs = {name.decode(): value.decode() for name, value in zip(fields[::2], fields[1::2], strict=True)}
    job = msgspec.convert(pairs, JobState, strict=False)
    result, round_state, items = outputs if outputs and job.status == "succeeded" else (None, None, None)
    run, rests_on = _decode_run(state) if state else None, msgspec.json.decode(items) if items else []
    return Report(job_id, job, run, result, round_state, rests_on, int(wait) / 1000, int(now))


async def submit(submission: Submission, plan: bytes) -> Report | Refusal | None:
    """Returns the job, or the reason for refusing it. With an idempotency key, the job may be an earlier one."""
    reply = await _submit.run(msgspec.json.encode(submission), plan)
    if isinstance(reply, bytes):
        refusal: Refusal = msgspec.convert(reply.decode(), Refusal)
        return refusal
    return decode_report(reply[0].decode(), reply[1])


async def read(job_id: str, *, with_result: bool = True) -> Report | None:
    """None if Redis no longer has the job."""
    return decode_report(job_id, await _job.run("read" if with_result else "peek", job_id))


async def forget_purge(brain_id: int) -> None:
    """Admit plans again that read the brain before its last purge."""
    await async_client().delete(key(f"brain:{brain_id}:erased"))


async def cancel(job_id: str) -> Report | None:
    return decode_report(job_id, await _job.run("cancel", job_id))
