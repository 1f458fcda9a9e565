"""Real servers and real recallq processes for tests and benchmarks.

    with Servers() as servers:                  # PostgreSQL and Redis
        servers.database_url, servers.redis_url
        servers.redis.restart()

    with Stack(env={...}, workers=[Worker("a", ("lexical",), 2), ...]) as stack:    # and the API and workers
        stack.url, stack.token, stack.env
        stack.workers["a"].kill(); stack.workers["a"].start(); stack.wait_until_ready()

Every child is a `recallq_deploy.process.Process`: start, stop, kill, send_signal, running, pid, log.
"""

import atexit
import os
import secrets
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import psycopg
import redis
from psycopg import sql
from redis.backoff import NoBackoff
from redis.retry import Retry

from recallq_deploy import ports, sockets
from recallq_deploy.postgres import Postgres
from recallq_deploy.process import Command, Process
from recallq_deploy.programs import provide
from recallq_deploy.redis import Redis
from recallq_deploy.services import LOCAL_WORKERS, Worker, api_command, role, worker_command

__all__ = ["Server", "Servers", "Stack", "Worker", "clean_environment", "free_port", "temporary_folder", "wait_for"]

HOST = "127.0.0.1"


def free_port():
    return ports.free_port(HOST, 0)


def wait_for(condition, what="the condition", timeout=60, interval=0.05):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {what}")
        time.sleep(interval)
    return value


def clean_environment():
    """This process's environment, less the settings that would point a test at somebody's real recallq."""
    kept = {"RECALLQ_PROGRAMS_DIR"}
    return {name: value for name, value in os.environ.items() if name in kept or not name.startswith("RECALLQ_")}


@contextmanager
def temporary_folder():
    with tempfile.TemporaryDirectory(prefix="recallq-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


class Server(Process):
    """A child whose `start` returns once it takes connections."""

    def start(self):
        super().start()
        self.wait_until_ready()

    def restart(self):
        self.stop()
        self.start()


class RedisServer(Server):
    @contextmanager
    def saved(self):
        """Inside, the server is down. It comes back with the data that it had."""
        with redis.Redis(unix_socket_path=str(self.command.cwd / "redis.sock"), retry=Retry(NoBackoff(), 0)) as client:
            client.shutdown(save=True)
        self.wait_or_kill(30)
        yield
        self.start()
        (self.command.cwd / "dump.rdb").unlink()

    def restart(self, *, keep_data=False):
        if keep_data:
            with self.saved():
                return
        super().restart()


class Running:
    """Starts on entry; whatever was registered with `_cleanup` is undone on exit, or if the start fails."""

    def start(self):
        self._cleanup = ExitStack()
        try:
            self._start()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self):
        self._cleanup.close()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


@cache
def _empty_cluster():
    """Made once, since copying it is several times quicker than initdb."""
    folder = Path(tempfile.mkdtemp(prefix="recallq-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    postgres = Postgres(folder)
    postgres.create(folder / "logs")
    return postgres.cluster


class Servers(Running):
    """PostgreSQL with pgvector, and Redis, in a temporary folder."""

    fsync = True
    """Tests turn it off: it guards only against the machine's own crash. Benchmarks keep it."""

    def _start(self):
        provide()
        self.folder = self._cleanup.enter_context(temporary_folder())
        self._cleanup.callback(sockets.unlink, self.folder)
        self.logs = self.folder / "logs"
        self._cluster = Postgres(self.folder)
        shutil.copytree(_empty_cluster(), self._cluster.cluster)
        if not self.fsync:
            (self._cluster.cluster / "postgresql.auto.conf").write_text("fsync = off\n")
        broker = Redis(self.folder)
        self.database_url, self.redis_url = self._cluster.url(), broker.url()
        self.postgres = Server(self.placed(self._cluster.command()), self.logs)
        self.redis = RedisServer(self.placed(broker.command()), self.logs)
        for server in (self.postgres, self.redis):
            self._cleanup.callback(server.stop)
            server.start()

    def placed(self, command):
        """A server's command, changed to run on its host. Here there is only this machine: see tests/network."""
        return command

    def create_database(self):
        """Return the URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.database_url, autocommit=True) as connection:
            connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        return self._cluster.url(name)


class Stack(Running):
    """The servers, the schema, the API and the workers. Nothing restarts a child but the test.

    Given running `servers`, it uses those and leaves them running. With `wait=False` it does not wait for /readyz,
    as a layout that lacks a queue needs.
    """

    def __init__(self, *, env=None, workers=LOCAL_WORKERS, servers=None, wait=True):
        self._extra_env, self._layout, self.servers, self._wait = env or {}, workers, servers, wait

    def _start(self):
        self.servers = self.servers or self._cleanup.enter_context(Servers())
        self.postgres, self.redis = self.servers.postgres, self.servers.redis
        self.logs = self._cleanup.enter_context(temporary_folder())
        database_url, redis_url = self._server_urls()
        self.env = {
            **clean_environment(),
            "RECALLQ_DATABASE_URL": database_url,
            "RECALLQ_REDIS_URL": redis_url,
            "RECALLQ_ADMIN_TOKEN": secrets.token_urlsafe(32),
            # Or a test that writes some other language would download a model, and start jobs that it does not expect.
            "RECALLQ_DETECT_LANGUAGES": "false",
            **self._extra_env,
        }
        self.token = self.env["RECALLQ_ADMIN_TOKEN"]
        self.database_url, self.redis_url = self.env["RECALLQ_DATABASE_URL"], self.env["RECALLQ_REDIS_URL"]
        Process(self._placed(Command("migrate", role("migrate"), self.env)), self.logs).finish()
        self.api = self._run(self._api_command())
        self.workers = {}
        for worker in self._layout:
            self.add_worker(worker)
        if self._wait:
            self.wait_until_ready()

    def _server_urls(self):
        return self.servers.database_url, self.servers.redis_url

    def _api_command(self):
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        return api_command(HOST, self.port, self.env)

    def _placed(self, command):
        return command

    def _run(self, command):
        process = Process(self._placed(command), self.logs)
        self._cleanup.callback(process.kill)
        process.start()
        return process

    def add_api(self, name):
        """A further API process, and its port."""
        port = free_port()
        return self._run(api_command(HOST, port, self.env, name)), port

    def add_worker(self, worker, env=None):
        self.workers[worker.name] = self._run(worker_command(worker, self.env | (env or {})))
        return self.workers[worker.name]

    def wait_until_ready(self, timeout=180):
        """Wait until a recall would succeed. A child that has failed by itself ends the wait, with its log."""

        def ready():
            for process in (self.api, *self.workers.values()):
                if (process.exit_code or 0) > 0:
                    raise process.failure(process.ending())
            return self.api.command.is_ready()

        try:
            wait_for(ready, "/readyz", timeout, interval=0.1)
        except TimeoutError as error:
            raise TimeoutError(f"{error}\n{self.log_text()[-8000:]}") from None

    def log_text(self):
        """All that the API and the workers have logged."""
        return "".join(f"== {log.name}\n{log.read_text(errors='replace')}" for log in sorted(self.logs.glob("*.log")))
