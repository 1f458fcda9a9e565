"""The fleet under drill: a worker for each queue, and a streaming replica that two channels read from."""

import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from bench.drill.traffic import Traffic
from recallq.wire.queues import QUEUES
from recallq_deploy.postgres import Postgres
from recallq_deploy.programs import server_program
from tests.stack import Server, Servers, Stack, Worker


@dataclass(frozen=True)
class Fleet:
    stack: Stack
    replica_url: str
    traffic: Traffic


@contextmanager
def running_fleet(ledger):
    with ExitStack() as cleanup:
        servers = cleanup.enter_context(Servers())
        cluster = Postgres(servers.folder, name="replica", port=5433)
        _copy_primary(servers, cluster)
        replica = Server(cluster.command(), servers.logs)
        cleanup.callback(replica.stop)
        replica.start()
        env = {"RECALLQ_LEXICAL_DATABASE_URL": cluster.url(), "RECALLQ_GRAPH_DATABASE_URL": cluster.url()}
        workers = [Worker(queue, (queue,)) for queue in QUEUES]
        stack = cleanup.enter_context(Stack(servers=servers, env=env, workers=workers))
        yield Fleet(stack, cluster.url(), Traffic(stack, ledger))


def _copy_primary(servers, replica):
    options = ["--checkpoint=fast", "--no-sync", "--create-slot", "--slot=replica"]
    backup = [server_program("pg_basebackup"), "--dbname", servers.database_url, "--pgdata", replica.cluster]
    subprocess.run([*backup, *options], check=True)
    sockets = replica.path_from_inside(replica.cluster) / ".."
    (replica.cluster / "standby.signal").touch()
    (replica.cluster / "postgresql.auto.conf").write_text(
        f"primary_conninfo = 'host={sockets} port=5432 user=recallq'\n"
        "primary_slot_name = replica\n"
        "hot_standby_feedback = on\n"
    )
