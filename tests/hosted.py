"""The programs that hosted services put in front of a fleet: PgBouncer, and Valkey with a replica and a sentinel."""

import os
import shutil
import socket

import psycopg
import pytest
import redis
from psycopg.conninfo import conninfo_to_dict

from recallq_deploy.postgres import Postgres
from recallq_deploy.process import Command
from recallq_deploy.programs import provide
from tests.stack import HOST, Running, Server, free_port, temporary_folder, wait_for

PASSWORD = "p@ss"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Hosted(Running):
    """Stands in front of the running `servers`, with a new database that keeps pgvector in the schema `extensions`."""

    def __init__(self, servers):
        self._servers = servers

    def _start(self):
        self.folder = self._cleanup.enter_context(temporary_folder())
        self.direct_url = self._servers.create_database()
        with psycopg.connect(self.direct_url, autocommit=True) as connection:
            connection.execute("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
            connection.execute(f"ALTER DATABASE {connection.info.dbname} SET TimeZone = 'Asia/Tokyo'")
        self.database_url = self._start_pgbouncer()
        self.redis_url = self._start_valkey()

    def _run(self, name, argv, port, **options):
        command = Command(name, argv, {"PATH": os.defpath}, is_ready=lambda: listens(port), **options)
        server = Server(command, self.folder / "logs")
        self._cleanup.callback(server.kill)
        server.start()
        return server

    def _start_pgbouncer(self):
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        if program is None:
            pytest.fail("This test needs `pgbouncer` on the PATH. On Debian: apt-get install pgbouncer")
        port, direct, postgres = free_port(), conninfo_to_dict(self.direct_url), Postgres(self._servers.folder)
        # It refuses to run as root, so it runs as PostgreSQL does: as the same user, and from within its folder.
        sockets = postgres.path_from_inside(postgres.folder)
        (postgres.folder / "pgbouncer.ini").write_text(
            f"[databases]\nrecallq = host={sockets} dbname={direct['dbname']} user=recallq\n"
            f"[pgbouncer]\nlisten_addr = {HOST}\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            # Whatever a transaction leaves in its session is then lost at once, and not only now and then.
            "pool_mode = transaction\ndefault_pool_size = 6\nserver_reset_query_always = 1\n"
        )
        self._run("pgbouncer", [program, "pgbouncer.ini"], port, cwd=postgres.folder, user=postgres.command().user)
        return f"postgresql://recallq@{HOST}:{port}/recallq"

    def _start_valkey(self):
        program = provide(["valkey-server"]) / "valkey-server"
        first, second, watcher, nobody = (free_port() for _ in range(4))
        common = ["--bind", HOST, "--save", "", "--requirepass", PASSWORD, "--masterauth", PASSWORD]
        common += ["--repl-diskless-sync-delay", "0"]
        self.primary = self._run("primary", [program, "--port", str(first), *common], first, cwd=self.folder)
        following = ["--port", str(second), "--replicaof", HOST, str(first), *common]
        self._run("replica", [program, *following], second, cwd=self.folder)
        with redis.Redis(HOST, second, password=PASSWORD) as replica:
            wait_for(lambda: replica.info("replication")["master_link_status"] == "up", "the replica")
        (self.folder / "sentinel.conf").write_text(
            f"bind {HOST}\nport {watcher}\nrequirepass watching\nsentinel monitor main {HOST} {first} 1\n"
            f"sentinel auth-pass main {PASSWORD}\nsentinel down-after-milliseconds main 3000\n"
            "sentinel failover-timeout main 5000\n"
        )
        self._run("sentinel", [program, "sentinel.conf", "--sentinel"], watcher, cwd=self.folder)
        self.replica_url = f"redis://:p%40ss@{HOST}:{second}"
        return f"redis+sentinel://:p%40ss@{HOST}:{nobody},{HOST}:{watcher}/main/2?sentinel_password=watching"
