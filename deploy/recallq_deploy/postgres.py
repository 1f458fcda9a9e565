"""A private PostgreSQL cluster, reached only through a Unix socket in its folder."""

import os
import pwd
import shutil
import signal
import sys
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import psutil

from recallq_deploy import sockets
from recallq_deploy.errors import StackError
from recallq_deploy.process import Command, Process
from recallq_deploy.programs import POSTGRES_MAJOR, server_program

_MEGABYTE = 1 << 20
_STATUS_LINE = 7  # of postmaster.pid


@dataclass(frozen=True)
class Postgres:
    """The cluster `name` in `data`/postgres. Who can enter `data` is trusted, so that folder must be private."""

    data: Path
    name: str = "main"
    port: int = 5432
    """Only a part of the socket's name: nothing listens on the network."""

    @property
    def folder(self) -> Path:
        return self.data / "postgres"

    @property
    def cluster(self) -> Path:
        return self.folder / self.name

    def url(self, database: str = "recallq") -> str:
        return f"postgresql://recallq@/{database}?host={sockets.short_path(self.data)}/postgres&port={self.port}"

    def command(self) -> Command:
        return Command(
            name="postgres" if self.name == "main" else f"postgres-{self.name}",
            argv=[server_program("postgres"), "-D", self.path_from_inside(self.cluster)],
            env=_environment(),
            cwd=self.cluster,
            user=self._user(),
            # SIGTERM would wait for every client to leave.
            stop_signal=signal.SIGINT,
            orphan_signal=signal.SIGINT,
            prepare=self._prepare,
            is_ready=self._is_ready,
        )

    def create(self, logs: Path) -> None:
        """Make the cluster unless it exists. It gets its name last, so half a cluster is never taken for a whole."""
        if self.cluster.exists():
            self._check_version()
            return
        unfinished = self.folder / f"{self.name}.unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        for folder in (self.folder, unfinished):
            folder.mkdir(mode=0o700, exist_ok=True)
            self._hand_over(folder)
        inside = self.path_from_inside(unfinished)
        access = ["--username=recallq", "--auth-local=trust", "--auth-host=reject"]
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        single_user = 'echo "CREATE DATABASE recallq" | "$0" --single -D "$1" -c exit_on_error=on postgres'
        steps: list[list[str | Path]] = [
            [server_program("initdb"), "-D", inside, *access, *locale],
            ["/bin/sh", "-c", single_user, server_program("postgres"), inside],
        ]
        for argv in steps:
            Process(Command("initdb", argv, _environment(), cwd=unfinished, user=self._user()), logs).finish()
        unfinished.rename(self.cluster)

    def path_from_inside(self, folder: Path) -> Path:
        """How a server that was started in `folder` names it.

        Under root the server runs as another user, to whom the folders above (/root, say) are closed and should
        stay so. It enters its own folder before it changes user, and from then on needs no path through them.
        """
        return Path("/proc/self/cwd") if self._user() and sys.platform == "linux" else folder

    def _user(self) -> pwd.struct_passwd | None:
        """PostgreSQL refuses to run as root."""
        if os.geteuid() != 0:
            return None
        accounts = {account.pw_name: account for account in pwd.getpwall()}
        return accounts.get("recallq") or pwd.getpwnam("nobody")

    def _hand_over(self, path: Path) -> None:
        if user := self._user():
            os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)

    def _check_version(self) -> None:
        version = self.cluster / "PG_VERSION"
        found = version.read_text().strip() if version.exists() else "an unknown version"
        if found != str(POSTGRES_MAJOR):
            raise StackError(
                f"{self.cluster} was made by PostgreSQL {found}, and this recallq runs {POSTGRES_MAJOR}. "
                "Back it up with the recallq that made it, and restore it into a new home folder."
            )

    def _prepare(self) -> None:
        sockets.link(self.data)
        # A home that was copied or restored from an archive has lost its owner and modes.
        if (user := self._user()) and self.cluster.stat().st_uid != user.pw_uid:
            for path in [*self.cluster.rglob("*"), self.folder, self.cluster]:
                self._hand_over(path)
        self.cluster.chmod(0o700)
        configuration = self.cluster / "postgresql.conf"
        configuration.unlink(missing_ok=True)
        with configuration.open("x") as file:
            file.write(self._configuration())
        self._hand_over(configuration)
        # PostgreSQL takes any process with the recorded ID for a live server: a stranger after a reboot, or a zombie.
        if not self._server_is_alive():
            (self.cluster / "postmaster.pid").unlink(missing_ok=True)
            (self.folder / f".s.PGSQL.{self.port}.lock").unlink(missing_ok=True)

    def _configuration(self) -> str:
        memory = psutil.virtual_memory().total // _MEGABYTE
        template = files(__package__).joinpath("postgresql.conf").read_text()
        return template.format(
            port=self.port,
            shared_buffers=min(max(memory // 8, 128), 4096),
            effective_cache_size=memory // 2,
            maintenance_work_mem=min(max(memory // 16, 64), 2048),
            dynamic_shared_memory_type="sysv" if sys.platform == "linux" else "posix",
        )

    def _pid_file(self) -> list[str]:
        try:
            return (self.cluster / "postmaster.pid").read_text(errors="replace").splitlines()
        except FileNotFoundError:
            return []

    def _server_is_alive(self) -> bool:
        try:
            server = psutil.Process(int(self._pid_file()[0]))
            if server.status() == psutil.STATUS_ZOMBIE or server.name() != "postgres":
                return False
            return Path(server.cwd()).samefile(self.cluster)
        except psutil.AccessDenied:
            return True
        except (IndexError, ValueError, OSError, psutil.NoSuchProcess):
            return False

    def _is_ready(self) -> bool:
        lines = self._pid_file()
        return len(lines) > _STATUS_LINE and lines[_STATUS_LINE].strip() == "ready"


def _environment() -> dict[str, str]:
    """Nothing is inherited: the caller's PG* variables are meant for other servers, and its secrets for no server."""
    return {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}
