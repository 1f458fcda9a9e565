"""A private Redis, reached only through a Unix socket in its folder."""

import os
import signal
import socket
from dataclasses import dataclass
from pathlib import Path

from recallq_deploy import sockets
from recallq_deploy.process import Command
from recallq_deploy.programs import server_program

_SOCKET = "redis.sock"


@dataclass(frozen=True)
class Redis:
    """The server in `data`/redis. It saves nothing: all that must last is in PostgreSQL."""

    data: Path

    @property
    def folder(self) -> Path:
        return self.data / "redis"

    def url(self) -> str:
        return f"unix://{self._socket()}"

    def command(self) -> Command:
        options = ["--port", "0", "--unixsocket", _SOCKET, "--unixsocketperm", "700", "--save", ""]
        return Command(
            name="redis",
            argv=[server_program("redis-server"), *options],
            env={"PATH": os.defpath, "LC_ALL": "C"},
            cwd=self.folder,
            orphan_signal=signal.SIGTERM,
            prepare=self._prepare,
            is_ready=self._answers,
        )

    def _socket(self) -> Path:
        return sockets.short_path(self.data) / "redis" / _SOCKET

    def _prepare(self) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        sockets.link(self.data)

    def _answers(self) -> bool:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(1)
                connection.connect(str(self._socket()))
                connection.sendall(b"PING\r\n")
                return connection.recv(16).startswith(b"+PONG")
        except OSError:
            return False
