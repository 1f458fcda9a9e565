"""The home folder of `recallq up`: what is kept where, and the lock that gives it one user at a time."""

import contextlib
import fcntl
import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from recallq.atomic_files import replace_file
from recallq.connection import CONNECTION_FILE, Connection
from recallq_deploy.errors import HomeInUseError, StackError


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def data(self) -> Path:
        """The servers' files and sockets. Only the owner can enter this folder, which is what keeps other users out."""
        return self.path / "data"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def connection(self) -> Path:
        return self.path / CONNECTION_FILE

    @property
    def children(self) -> Path:
        return self.data / "children.json"

    @property
    def admin_token_file(self) -> Path:
        return self.data / "admin-token"

    @property
    def _lock(self) -> Path:
        return self.path / "up.lock"

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder. The kernel lets go of it when this process ends, however it ends."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = self._lock.open("a+")
        except OSError as error:
            raise StackError(
                f"Cannot use {self.path} as the home folder: {error.strerror}. Choose another with --home."
            ) from error
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise HomeInUseError(
                    f"The home folder {self.path} is in use by another recallq (process {self._lock.read_text()}). "
                    "Use that one, stop it, or choose another folder with --home."
                ) from None
            lock.truncate(0)
            lock.write(str(os.getpid()))
            lock.flush()
            self._make_data_private()
            self.connection.unlink(missing_ok=True)
            yield

    def is_in_use(self) -> bool:
        try:
            with self._lock.open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def admin_token(self) -> str:
        """Made once, so that agents and scripts that hold it go on working after a restart."""
        if (token := self.stored_admin_token()) is None:
            token = f"rq_{secrets.token_urlsafe(32)}"
            replace_file(self.admin_token_file, f"{token}\n".encode())
        return token

    def stored_admin_token(self) -> str | None:
        if not self.admin_token_file.exists():
            return None
        return self.admin_token_file.read_text().strip() or None

    @contextlib.contextmanager
    def announced(self, connection: Connection) -> Iterator[None]:
        """Tell the command line where the service is, for as long as it is there."""
        connection.write(self.connection)
        try:
            yield
        finally:
            self.connection.unlink(missing_ok=True)

    def _make_data_private(self) -> None:
        self.data.mkdir(mode=0o700, exist_ok=True)
        if self.data.stat().st_uid != os.geteuid():
            raise StackError(f"{self.data} belongs to another user. Run as that user, or choose another --home.")
        self.data.chmod(0o700)
