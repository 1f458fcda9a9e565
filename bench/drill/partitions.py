"""Network partitions: every packet between a process and a server is dropped, and neither is told."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psycopg

from bench.drill.traffic import BRAIN
from tests.stack import wait_for

SERVERS = {
    "Redis": ("redis",),
    "PostgreSQL": ("postgres", "postgres-replica"),
    "both servers": ("redis", "postgres", "postgres-replica"),
}
"""The hosts to cut a process from, by what the fault's name calls them."""
NOTICED_WITHIN = 12
"""Seconds until a worker that is cut off no longer counts as serving, and until its locks are free."""

_LOCK_BRAIN = "SELECT FROM brains WHERE name = %s FOR NO KEY UPDATE"
_WAITING_FOR_US = """
SELECT pid FROM pg_stat_activity WHERE client_addr = %s AND pg_backend_pid() = ANY(pg_blocking_pids(pid))
"""
_IS_IN_TRANSACTION = "SELECT FROM pg_stat_activity WHERE pid = %s AND xact_start IS NOT NULL"


def cut(process, servers, fleet):
    network = fleet.stack.servers.network
    return network.cut([network.host(process)], [network.host(server) for server in servers])


@contextmanager
def cut_worker(queue, servers, fleet):
    """It was frozen by the drill's aim, and goes on with its task once it is cut off."""
    with cut(queue, servers, fleet):
        fleet.stack.workers[queue].send_signal(signal.SIGCONT)
        began = time.monotonic()
        yield
        if time.monotonic() - began > NOTICED_WITHIN:
            workers = fleet.traffic.insist("GET", "/v1/fleet").json()["workers"]
            if any(worker["state"] == "serving" and worker["queues"] == [queue] for worker in workers):
                fleet.traffic.ledger.violation("cut off, and still serving", f"{queue}, from {servers}")


@contextmanager
def cut_replica(fleet):
    """The channel turns to the primary, so recalls go on."""
    with cut("lexical", ["postgres-replica"], fleet):
        fleet.traffic.finished("POST", f"{BRAIN}/recalls", json={"query": fleet.traffic.new_name()})
        yield


@contextmanager
def cut_lock_holder(process, fleet):
    """`process` is the API, which takes the brain's lock to erase, or the ingest worker, which takes it to index.

    The drill takes the lock first, and lets go once the process waits for it and has been cut off.
    """
    traffic, name = fleet.traffic, fleet.traffic.new_name()
    address, brain = fleet.stack.servers.network.host(process).address, BRAIN.rpartition("/")[2]
    if process == "api":
        traffic.write(name, wait=30)
    with (
        psycopg.connect(fleet.stack.servers.database_url, autocommit=True) as database,
        ThreadPoolExecutor(1) as caller,
        ExitStack() as partition,
    ):

        def waiter():
            database.execute("SELECT pg_stat_clear_snapshot()")
            return database.execute(_WAITING_FOR_US, [address]).fetchone()

        with database.transaction():
            database.execute(_LOCK_BRAIN, [brain])
            call = caller.submit(traffic.erase if process == "api" else traffic.write, name)
            (session,) = wait_for(waiter, f"{process} to wait for the brain's lock", interval=0.01)
            partition.enter_context(cut(process, SERVERS["PostgreSQL"], fleet))
        time.sleep(0.1)
        if database.execute(_IS_IN_TRANSACTION, [session]).rowcount:
            traffic.ledger.count("transactions cut off with the brain's lock")
        try:
            database.execute(f"SET statement_timeout = '{NOTICED_WITHIN}s'")
            database.execute(_LOCK_BRAIN, [brain])
        except psycopg.errors.QueryCanceled:
            traffic.ledger.violation("lock not freed", f"{process} has held it for {NOTICED_WITHIN} s")
        yield
        partition.close()
        call.result()
