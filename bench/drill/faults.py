"""The faults. Each is a context manager: broken inside, and on the way out its cause has been removed."""

import signal
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import psutil
import psycopg

from bench.drill.fleet import DRILLED, Fleet
from bench.drill.outages import embedding_outage, full_disk, why_no_mounting
from bench.drill.partitions import SERVERS, cut, cut_lock_holder, cut_replica, cut_worker
from bench.drill.rewind import forgotten
from tests.network.namespaces import why_no_namespaces
from tests.stack import wait_for

_PARSING_BYTES = 80 << 20


@dataclass(frozen=True)
class Fault:
    name: str
    during: Callable[[Fleet], AbstractContextManager]
    queue: str | None = None
    """Before the fault, this queue's worker is frozen with a task in hand."""
    dependency_down: bool = False
    """Callers must be told 503, promptly."""
    longest: float = 2
    """How many seconds it may last."""
    why_impossible: Callable[[], str | None] = lambda: None
    """On this machine, or for this user."""
    across_hosts: bool = False
    """It needs each process on a host of its own."""


_partition = partial(Fault, longest=16, why_impossible=why_no_namespaces, across_hosts=True)


@contextmanager
def _killed(process):
    process.kill()
    yield
    process.start()


def _kill_worker(queue, fleet):
    return _killed(fleet.stack.workers[queue])


@contextmanager
def _frozen(queue, fleet):
    """It was frozen by the drill's aim."""
    try:
        yield
    finally:
        fleet.stack.workers[queue].send_signal(signal.SIGCONT)


@contextmanager
def _kill_reader(fleet):
    """Workers run tasks on threads. Their only child is the one that reads uploaded files."""
    fleet.traffic.upload_slow_file()
    children = wait_for(psutil.Process(fleet.stack.workers["ingest"].pid).children, "a reader", interval=0.01)
    with suppress(psutil.NoSuchProcess):
        # It grows past this only once it is parsing.
        while children[0].memory_info().rss < _PARSING_BYTES and children[0].status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
        children[0].kill()
        fleet.traffic.ledger.count("readers killed")
    yield


@contextmanager
def _stopped(process):
    process.stop()
    yield
    process.start()


@contextmanager
def _lag_replica(fleet):
    with psycopg.connect(fleet.replica_url, autocommit=True) as replica:
        replica.execute("SELECT pg_wal_replay_pause()")
        try:
            yield
        finally:
            replica.execute("SELECT pg_wal_replay_resume()")


@contextmanager
def _rewind(fleet):
    """One user's text is lost, and another's takes its epoch and its item ID. The replica keeps what was lost."""
    traffic, name = fleet.traffic, fleet.traffic.new_name().lower()
    brain, users = f"/v1/brains/{name}", ("ana", "bo")

    def write(user):
        source = {"text": f"The safe code belongs to {user}.", "scope": {"user_id": user}}
        traffic.finished("POST", f"{brain}/sources", json={"sources": [{"id": user, **source}]})

    def recall(user):
        job = traffic.finished("POST", f"{brain}/recalls", json={"query": "safe code", "scope": {"user_id": user}})
        return [item["text"] for item in job["result"]["context"]["items"]]

    traffic.insist("PUT", brain, json={})
    # The drill's own sources must all outlive the rewind, so that it can go on checking them.
    with traffic.not_writing(), forgotten(fleet.stack.servers):
        write("ana")
        for user in users:
            recall(user)
    write("bo")
    if (seen := [recall(user) for user in users]) != [[], ["The safe code belongs to bo."]]:
        traffic.ledger.violation("leak after a rewind", f"ana and bo saw {seen}")
    fleet.rebuild_replica()
    yield


FAULTS = (
    *(Fault(f"kill the {queue} worker", partial(_kill_worker, queue), queue) for queue in DRILLED),
    *(Fault(f"freeze the {queue} worker", partial(_frozen, queue), queue, longest=12) for queue in DRILLED),
    Fault("kill a worker's child", _kill_reader),
    Fault("kill the API", lambda fleet: _killed(fleet.stack.api)),
    Fault("restart Redis with its data", lambda fleet: fleet.stack.redis.saved(), dependency_down=True),
    Fault("kill Redis, losing its data", lambda fleet: _killed(fleet.stack.redis), dependency_down=True),
    Fault("restart PostgreSQL", lambda fleet: _stopped(fleet.stack.postgres), dependency_down=True),
    Fault("kill PostgreSQL", lambda fleet: _killed(fleet.stack.postgres), dependency_down=True),
    Fault("take PostgreSQL back in time", _rewind, longest=0),
    Fault("fail the embedding service", embedding_outage, longest=5),
    Fault("fill the disk", full_disk, longest=5, why_impossible=why_no_mounting),
    Fault("let the replica lag", _lag_replica, longest=5),
    *(
        _partition(f"cut the {queue} worker from {name}", partial(cut_worker, queue, hosts), queue)
        for queue in DRILLED
        for name, hosts in SERVERS.items()
    ),
    *(
        _partition(f"cut the API from {name}", partial(cut, "api", hosts), dependency_down=True, longest=5)
        for name, hosts in SERVERS.items()
    ),
    _partition("cut the ingest worker off with the brain's lock", partial(cut_lock_holder, "ingest"), longest=5),
    _partition("cut the API off with the brain's lock", partial(cut_lock_holder, "api"), longest=5),
    _partition("cut the lexical worker from its replica", cut_replica, longest=5),
)
