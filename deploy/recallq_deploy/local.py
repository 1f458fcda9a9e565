"""The whole system on one machine: what `recallq up` runs."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from recallq.connection import Connection
from recallq_deploy import leftovers, sockets
from recallq_deploy.errors import StackError
from recallq_deploy.home import Home
from recallq_deploy.ports import free_port
from recallq_deploy.postgres import Postgres
from recallq_deploy.programs import provide
from recallq_deploy.redis import Redis
from recallq_deploy.services import api_command, call, only_needed, role, why_not_ready, worker_command
from recallq_deploy.sizing import this_machine, workers_for
from recallq_deploy.supervisor import Supervisor

HOST = "127.0.0.1"
_EXPLAIN_EVERY = 15
_GIVE_UP_AFTER = 600

Report = Callable[[str], None]


@dataclass(frozen=True)
class LocalSystem:
    connection: Connection
    home: Home
    _supervisor: Supervisor

    def sign_in_link(self) -> str | None:
        """A link that signs one browser in, so that the token itself is never shown."""
        status, reply = call(self.connection.url, "POST", "/v1/sessions/links", self.connection.token)
        return f"{self.connection.url}/#signin={reply['code']}" if status == 201 else None

    def supervise(self) -> NoReturn:
        """Keep the system running until a signal raises KeyboardInterrupt."""
        while True:
            time.sleep(0.25)
            self._supervisor.tend()
            with contextlib.suppress(StackError, OSError):
                sockets.link(self.home.data)


@contextlib.contextmanager
def running(folder: Path, port: int, report: Report, *, new_admin_token: bool = False) -> Iterator[LocalSystem]:
    """Start everything, yield once a recall would succeed, and stop everything. Port 0 means any free one."""
    if new_admin_token and os.environ.get("RECALLQ_ADMIN_TOKEN"):
        raise StackError("RECALLQ_ADMIN_TOKEN sets the admin token. Give that a new value, or unset it.")
    _interrupt_on_signals()
    report = _never_failing(report)
    home = Home(folder.expanduser().resolve())
    with home.claimed(), contextlib.ExitStack() as cleanup:
        leftovers.end(home.children)
        port = free_port(HOST, port)
        url = f"http://{HOST}:{port}"
        supervisor = Supervisor(home, report)
        cleanup.callback(sockets.unlink, home.data)
        cleanup.callback(supervisor.stop)

        if new_admin_token:
            home.admin_token_file.unlink(missing_ok=True)
        token = os.environ.get("RECALLQ_ADMIN_TOKEN") or home.admin_token()
        env = {**os.environ, **_start_servers(home, supervisor, report), "RECALLQ_ADMIN_TOKEN": token}
        _fetch_model(home, env, report)
        report("Starting the API and the workers")
        workers = workers_for(this_machine())
        supervisor.start(api_command(HOST, port, env), *(worker_command(worker, env) for worker in workers))
        _wait_until_ready(supervisor, url, report)

        connection = Connection(url, token)
        with home.announced(connection):
            yield LocalSystem(connection, home, supervisor)


def own_server_urls(home: Home) -> dict[str, str]:
    """The settings that point at this home's own servers, for those of the two that the environment does not name."""
    urls = {"RECALLQ_DATABASE_URL": Postgres(home.data).url(), "RECALLQ_REDIS_URL": Redis(home.data).url()}
    return {name: url for name, url in urls.items() if not os.environ.get(name)}


def _never_failing(report: Report) -> Report:
    """A closed terminal or pipe is no reason to stop serving."""

    def try_to_report(message: str) -> None:
        with contextlib.suppress(OSError):
            report(message)

    return try_to_report


def _interrupt_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # ignored under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def _start_servers(home: Home, supervisor: Supervisor, report: Report) -> dict[str, str]:
    urls = own_server_urls(home)
    if urls:
        provide()
    commands = []
    if "RECALLQ_DATABASE_URL" in urls:
        postgres = Postgres(home.data)
        if not postgres.cluster.exists():
            report(f"Creating a database in {home.path}")
        postgres.create(home.logs)
        commands.append(postgres.command())
    if "RECALLQ_REDIS_URL" in urls:
        commands.append(Redis(home.data).command())
    supervisor.start(*commands)
    for server in supervisor.processes:
        server.wait_until_ready(_GIVE_UP_AFTER)
    return urls


def _fetch_model(home: Home, env: dict[str, str], report: Report) -> None:
    """Workers fetch the model when they lack it, but into their logs. The first time, a person should see it come."""
    fetched = home.data / "model-fetched"
    if not fetched.exists():
        report("Fetching the embedding model")
        if subprocess.run(role("fetch-model"), env=only_needed(env), check=False).returncode != 0:
            raise StackError("Could not download the embedding model. The first start needs the network.")
        fetched.touch()


def _wait_until_ready(supervisor: Supervisor, url: str, report: Report) -> None:
    started = explained = time.monotonic()
    while reason := why_not_ready(url):
        for process in supervisor.processes:
            if not process.running:
                raise process.failure(f"{process.ending()} while starting")
        now = time.monotonic()
        if now - started > _GIVE_UP_AFTER:
            raise StackError(f"Not ready after {_GIVE_UP_AFTER} s. {reason} `recallq doctor` may say why.")
        if now - explained > _EXPLAIN_EVERY:
            explained = now
            report(f"Still starting. {reason}")
        time.sleep(0.05)
