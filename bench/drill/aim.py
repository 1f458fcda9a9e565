"""Catching a worker with a task in hand. Tasks take milliseconds, so a fault at a random moment would mostly miss."""

import signal
import time

import msgspec
import psycopg
import redis

from recallq_shared.jobs.broker import key

_TRY_FOR = 5


class Aim:
    def __init__(self, stack):
        self._stack = stack

    def freeze_at_work(self, queue):
        """Freeze the queue's worker, and say whether it holds a task."""
        worker = self._stack.workers[queue]
        with redis.Redis.from_url(self._stack.servers.redis_url) as broker, self._database() as database:
            leases = (lambda: _steps(database)) if queue == "ingest" else (lambda: _stages(broker, queue))
            # A lease that is there already may be that of a worker that was killed earlier.
            earlier, deadline = leases(), time.monotonic() + _TRY_FOR
            while time.monotonic() < deadline:
                if leases() - earlier:
                    worker.send_signal(signal.SIGSTOP)
                    time.sleep(0.01)
                    if leases() - earlier:
                        return True
                    worker.send_signal(signal.SIGCONT)
                time.sleep(0.002)
        worker.send_signal(signal.SIGSTOP)
        return False

    def still_held(self):
        """Read slots, and places in a brain's admission count and window, whose leases have not run out."""
        with redis.Redis.from_url(self._stack.servers.redis_url, decode_responses=True) as broker:
            now = broker.time()[0] * 1000
            patterns = (key("slots:*"), key("brain:*:jobs"), key("brain:*:active"))
            keys = [name for pattern in patterns for name in broker.scan_iter(pattern, 1000, "zset")]
            return [f"{name} {holder}" for name in keys for holder in broker.zrangebyscore(name, now, "+inf")]

    def _database(self):
        return psycopg.connect(self._stack.servers.database_url, autocommit=True)


def _steps(database):
    return set(database.execute("SELECT id, lease FROM jobs WHERE finished_at IS NULL AND attempts > 0"))


def _stages(broker, queue):
    states = [broker.hget(key("run:").encode() + run, "state") for run in broker.zrange(key("due"), 0, -1)]
    return {
        (run["id"], stage["name"], stage["attempts"])
        for run in map(msgspec.msgpack.decode, filter(None, states))
        for stage in run["stages"]
        if stage["queue"] == queue and stage["status"] == "running"
    }
