"""The fleet as its operator sees it. Nothing here holds a query or stored text."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from recallq.wire.base import Problem, Reply, Request
from recallq.wire.jobs import Progress, Stage, Status, Waiting

MAX_CONCURRENCY = 256

WorkerState = Literal["serving", "draining", "drained", "connecting", "stopping", "silent"]


class SlotHolder(Reply):
    job: str
    stage: str
    worker: str
    expires_at: datetime
    """When the lease lapses, unless its worker renews it."""


class Queue(Reply):
    name: str
    paused: bool
    depth: int
    """Tasks that wait for a worker, with those held back so that brains take turns, or until an outage is over."""
    oldest_seconds: float | None
    """How long the oldest of them has waited."""
    running: int
    waiting_for_slot: int
    workers: int
    """How many take tasks from it now."""
    slots: int | None
    """The limit of read slots. Null for a queue that takes none."""
    slot_holders: list[SlotHolder]


class QueueChange(Request):
    paused: bool | None = None
    slots: Annotated[int, Field(ge=1, le=10_000)] | None = None


class Worker(Reply):
    name: str
    state: WorkerState
    queues: list[str]
    concurrency: int
    busy: int
    tasks: int
    """How many it has begun since it started."""
    memory_bytes: int
    version: str
    protocol: int
    """A worker takes tasks only while this is the database's protocol number."""
    started_at: datetime
    heartbeat_at: datetime


class WorkerChange(Request):
    """It lasts until the worker's process ends."""

    concurrency: Annotated[int, Field(ge=1, le=MAX_CONCURRENCY)] | None = None
    draining: bool | None = None
    """True: finish the tasks in hand, and take no more. False: take tasks again."""


class Backlog(Reply):
    brain: str
    recalls: int
    """Unfinished."""
    durable_jobs: int
    """Unfinished."""


class RedisLoss(Reply):
    """Redis lost its data between two times: the recalls in flight, the cache, and the figures up to then."""

    last_seen_at: datetime
    noticed_at: datetime
    unfinished_recalls: int
    """When it was last seen, which is up to a second before the loss."""
    reported_lost: int
    """The jobs that have since been answered with `job_lost`. Some may have ended before the loss."""


class Fleet(Reply):
    at: datetime
    queues: list[Queue]
    workers: list[Worker]
    backlogs: list[Backlog]
    """The ten brains with the most unfinished work."""
    dead_jobs: int
    """Durable jobs that failed for good, and that nobody has retried or dismissed."""
    unfinished_recalls: int
    """Each counts once, though it may have a stage on several queues."""
    redis_losses: list[RedisLoss]
    """The newest ten of the last seven days."""
    outages: list[Waiting]
    """What durable jobs are waiting for: a full disk, or an embedding model."""


class Period(Reply):
    """What became of the recalls that ended, or were refused, within some seconds."""

    start: datetime
    seconds: float
    recorded_seconds: float
    """How many of them the counts cover. At 0 nothing is known: Redis has lost the counts, or the fleet was down."""
    succeeded: int
    partial: int
    """Of those, the ones that went on without a channel that failed."""
    failed: int
    cancelled: int
    refused: int
    """By admission control."""
    rate_limited: int
    """Requests of any kind that were refused by their token's rate."""
    cache_hits: int
    cache_misses: int
    p50_ms: float | None
    """From the submit to the end, cache hits aside. Within 2% of the time of the recall of that rank."""
    p95_ms: float | None
    durable_succeeded: int
    """Writes, purges and the other durable jobs."""
    durable_failed: int


class QueueActivity(Reply):
    """The stages that ended on a queue, and their mean times."""

    name: str
    stages: int
    queue_wait_ms: float
    slot_wait_ms: float
    run_ms: float


class Activity(Reply):
    total: Period
    periods: list[Period]
    """Oldest first. The last is still filling."""
    queues: list[QueueActivity]


class FleetStage(Stage):
    worker: str | None = None
    """That of its latest attempt."""
    cause: str | None = None
    """The code of its failure, if the recall went on without it."""


class FleetJob(Reply):
    """A job of any brain, without its request or its result."""

    id: str
    kind: str
    durable: bool
    """It lives in PostgreSQL and runs on the ingest queue. Any other is a recall, kept for 15 minutes."""
    brain: str | None
    """Null once the brain is erased."""
    token: str | None
    """The ID of the token that submitted it. Null for the service's own work."""
    status: Status
    error: Problem | None
    waiting: Waiting | None = None
    dead: bool = False
    retriable: bool
    cached: bool = False
    partial: bool = False
    """It succeeded without a channel that failed."""
    joined_at_ms: float = 0
    """If it joined the run of an earlier recall, how long that run had been going. Otherwise 0."""
    stages: list[FleetStage]
    progress: Progress | None = None
    submitted_at: datetime
    deadline_at: datetime | None = None
    finished_at: datetime | None
    elapsed_ms: float
