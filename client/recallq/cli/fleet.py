"""`recallq fleet`."""

import time
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import note, print_fields, print_json, print_table, say
from recallq.wire.queues import QUEUES, ChannelQueueName, QueueName

if TYPE_CHECKING:
    from recallq.client import Client
    from recallq.wire.fleet import Fleet, FleetJob, Queue, Worker

app = Commands(
    name="fleet", help="See and steer the queues, workers and jobs. It needs a fleet admin.", no_args_is_help=True
)

WorkerName = Annotated[str, typer.Argument(metavar="WORKER", help="Its name, or enough of it to tell it from others.")]
JobId = Annotated[str, typer.Argument(metavar="JOB", help="The job's ID.")]
JobIds = Annotated[list[str], typer.Argument(metavar="JOB...", help="The jobs' IDs.")]
Limit = Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to list.")]
OfBrain = Annotated[str | None, typer.Option("--brain", "-b", metavar="NAME", help="Only those of this brain.")]


@app.command()
def status(client: options.ServiceClient, as_json: options.Json = False) -> None:
    """Show the queues, who holds their read slots, and the workers."""
    fleet = _fleet(client)
    if as_json:
        return print_json(fleet)
    _print_queues(fleet.queues)
    if holders := [(q.name, h.stage, h.job, h.worker) for q in fleet.queues for h in q.slot_holders]:
        say("")
        print_table(("slot of", "stage", "job", "worker"), holders)
    say("")
    _print_workers(fleet)
    for loss in fleet.redis_losses[:1]:
        counts = f"{loss.unfinished_recalls} recalls were in flight, and {loss.reported_lost} were answered as lost"
        say(f"\nRedis lost its data after {loss.last_seen_at:%Y-%m-%d %H:%M:%S %Z}: {counts}.")
    if fleet.dead_jobs:
        say(f"\nDead jobs: {fleet.dead_jobs}. See `recallq fleet dead`.")
    return None


@app.command()
def workers(client: options.ServiceClient, as_json: options.Json = False) -> None:
    """List the workers, and their heartbeats."""
    fleet = _fleet(client)
    return print_json(fleet.workers) if as_json else _print_workers(fleet)


@app.command()
def pause(queue: QueueName, client: options.ServiceClient, as_json: options.Json = False) -> None:
    """Have workers take no more tasks from a queue. Writes wait for it; recalls wait until their deadlines."""
    _change_queue(client, queue, {"paused": True}, as_json)


@app.command()
def resume(
    name: Annotated[str, typer.Argument(metavar="QUEUE|WORKER", help="A paused queue, or a drained worker.")],
    client: options.ServiceClient,
    as_json: options.Json = False,
) -> None:
    """Undo `pause` or `drain`."""
    if name in QUEUES:
        return _change_queue(client, name, {"paused": False}, as_json)
    worker = _change_worker(client, name, {"draining": False})
    return print_json(worker) if as_json else say(f"{worker.name} takes tasks again.")


@app.command()
def slots(
    queue: ChannelQueueName,
    limit: Annotated[int, typer.Argument(help="How many of its tasks may read the database at once, fleet-wide.")],
    client: options.ServiceClient,
    as_json: options.Json = False,
) -> None:
    """Change a queue's limit of read slots."""
    _change_queue(client, queue, {"slots": limit}, as_json)


@app.command()
def concurrency(
    name: WorkerName,
    tasks: Annotated[int, typer.Argument(help="How many tasks it may run at once.")],
    client: options.ServiceClient,
    as_json: options.Json = False,
) -> None:
    """Change a worker's concurrency, until its process ends."""
    worker = _change_worker(client, name, {"concurrency": tasks})
    return print_json(worker) if as_json else say(f"{worker.name} runs up to {worker.concurrency} tasks at once.")


@app.command()
def drain(name: WorkerName, client: options.ServiceClient, as_json: options.Json = False) -> None:
    """Have a worker take no more tasks, and wait until it has finished those in hand. Its process stays up."""
    worker = _change_worker(client, name, {"draining": True})
    if worker.state == "draining":
        note(f"Waiting for its tasks in hand: {worker.busy}.")
    while worker.state == "draining":
        time.sleep(0.25)
        worker = _find_worker(client, worker.name)
    if worker.state != "drained":
        raise Failure(f"{worker.name} is now {worker.state}, and not drained.")
    return print_json(worker) if as_json else say(f"{worker.name} is drained. Stop it, or use `recallq fleet resume`.")


@app.command()
def jobs(
    client: options.ServiceClient,
    status: Annotated[
        Literal["queued", "running", "succeeded", "failed", "cancelled"] | None, typer.Option(help="Only these.")
    ] = None,
    brain: OfBrain = None,
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as recall or ingest.")] = None,
    min_ms: Annotated[float | None, typer.Option(min=0, help="Only those that took at least this long.")] = None,
    limit: Limit = 20,
    as_json: options.Json = False,
) -> None:
    """List the jobs of all brains, newest first."""
    found = _list_jobs(client, limit, status=status, brain=brain, kind=kind, min_ms=min_ms)
    if as_json:
        return print_json(found)
    rows = ((j.id, j.kind, j.brain, _outcome(j), j.submitted_at, _duration(j.elapsed_ms)) for j in found)
    return print_table(("id", "kind", "brain", "status", "submitted", "took"), rows, "No job matches.")


@app.command()
def dead(
    client: options.ServiceClient, brain: OfBrain = None, limit: Limit = 100, as_json: options.Json = False
) -> None:
    """List the durable jobs that failed for good, each with its cause. `retry` or `dismiss` them."""
    found = _list_jobs(client, limit, brain=brain, dead=True)
    if as_json:
        return print_json(found)
    rows = ((j.id, j.kind, j.brain, j.finished_at, j.error and f"{j.error.code}: {j.error.detail}") for j in found)
    return print_table(("id", "kind", "brain", "failed", "cause"), rows, "There are no dead jobs.")


@app.command()
def job(job_id: JobId, client: options.ServiceClient, as_json: options.Json = False) -> None:
    """Show a job, and where each of its stages spent its time."""
    found = _job_call(client, "GET", job_id)
    if as_json:
        return print_json(found)
    named = ("id", "kind", "brain", "token", "submitted_at", "deadline_at", "finished_at", "progress")
    more = {"status": _outcome(found), "took": _duration(found.elapsed_ms), "cause": found.error and found.error.detail}
    print_fields([*((name, getattr(found, name)) for name in named), *more.items()])
    if found.stages:
        say("")
        rows = (
            (s.name, s.status, s.attempts, *map(_duration, (s.queue_wait_ms, s.slot_wait_ms, s.run_ms)), s.worker)
            for s in found.stages
        )
        print_table(("stage", "status", "attempts", "queue wait", "slot wait", "run", "worker"), rows)
    return None


@app.command()
def cancel(job_ids: JobIds, client: options.ServiceClient) -> None:
    """Cancel jobs. One that has ended stays as it is."""
    from recallq.exchange import segment

    for job_id in job_ids:
        say(f"{job_id} {client._send('DELETE', f'/v1/jobs/{segment(job_id)}').json()['status']}")


@app.command()
def retry(job_ids: JobIds, client: options.ServiceClient) -> None:
    """Try failed jobs again, and print the IDs to watch. A recall gets a new one."""
    for job_id in job_ids:
        say(_job_call(client, "POST", job_id, "/retry").id)


@app.command()
def dismiss(job_ids: JobIds, client: options.ServiceClient) -> None:
    """Take dead jobs off the list. They can still be retried."""
    for job_id in job_ids:
        say(f"{_job_call(client, 'POST', job_id, '/dismiss').id} dismissed")


@app.command()
def clear_cache(client: options.ServiceClient) -> None:
    """Drop the cached contexts of all brains. Writes never call for this: the cache follows them by itself."""
    client._send("DELETE", "/v1/fleet/cache")
    say("The cache is cleared.")


def _fleet(client: "Client") -> "Fleet":
    from recallq.wire.fleet import Fleet

    return client._call("GET", "/v1/fleet", Fleet)


def _change_queue(client: "Client", name: str, change: dict[str, int], as_json: bool) -> None:
    from recallq.wire.fleet import Queue

    queue = client._call("PATCH", f"/v1/fleet/queues/{name}", Queue, body=change)
    return print_json(queue) if as_json else _print_queues([queue])


def _find_worker(client: "Client", name: str) -> "Worker":
    known = _fleet(client).workers
    matches = [w for w in known if w.name == name] or [w for w in known if name in w.name and w.state != "silent"]
    if len(matches) == 1:
        return matches[0]
    names = ", ".join(worker.name for worker in matches or known) or "none"
    if matches:
        raise Failure(f"{name!r} fits several workers: {names}. Give more of the name.", Exit.BAD_INPUT)
    raise Failure(f"There is no worker {name!r}. The workers are: {names}.", Exit.NOT_FOUND)


def _change_worker(client: "Client", name: str, change: dict[str, int]) -> "Worker":
    from recallq.exchange import segment
    from recallq.wire.fleet import Worker

    return client._call("PATCH", f"/v1/fleet/workers/{segment(_find_worker(client, name).name)}", Worker, body=change)


def _list_jobs(client: "Client", limit: int, **wanted: object) -> "list[FleetJob]":
    from recallq.wire.fleet import FleetJob

    pages = client._pages("/v1/fleet/jobs", FleetJob, limit=min(limit, 200), **wanted)
    return list(islice(client._iterate(pages), limit))


def _job_call(client: "Client", method: str, job_id: str, action: str = "") -> "FleetJob":
    from recallq.exchange import segment
    from recallq.wire.fleet import FleetJob

    return client._call(method, f"/v1/fleet/jobs/{segment(job_id)}{action}", FleetJob)


def _print_queues(queues: "list[Queue]") -> None:
    def row(queue: "Queue") -> tuple[object, ...]:
        state = "paused" if queue.paused else "open" if queue.workers else "no worker"
        oldest = queue.oldest_seconds and _duration(queue.oldest_seconds * 1000)
        slots = (f"{len(queue.slot_holders)}/{queue.slots}", queue.waiting_for_slot) if queue.slots else (None, None)
        return queue.name, state, queue.workers, queue.depth, oldest, queue.running, *slots

    print_table(("queue", "state", "workers", "depth", "oldest", "running", "slots", "want a slot"), map(row, queues))


def _print_workers(fleet: "Fleet") -> None:
    def row(worker: "Worker") -> tuple[object, ...]:
        heard, up = ((fleet.at - moment).total_seconds() * 1000 for moment in (worker.heartbeat_at, worker.started_at))
        load, memory = f"{worker.busy}/{worker.concurrency}", f"{worker.memory_bytes / 2**20:.0f} MiB"
        times = _duration(up), f"{_duration(heard)} ago"
        return worker.name, worker.state, load, worker.tasks, memory, *times, worker.protocol

    headings = ("worker", "state", "busy", "tasks", "memory", "up", "heartbeat", "protocol")
    print_table(headings, map(row, fleet.workers), "There are no workers. Start one with `recallq worker`.")


def _outcome(job: "FleetJob") -> str:
    reason = job.error.code if job.error else "cached" if job.cached else "partial" if job.partial else None
    return f"{job.status} ({reason})" if reason else job.status


def _duration(milliseconds: float) -> str:
    for unit, size in (("d", 86_400_000), ("h", 3_600_000), ("min", 60_000), ("s", 1000)):
        if milliseconds >= size:
            return f"{milliseconds / size:.1f} {unit}"
    return f"{max(milliseconds, 0):.1f} ms"
