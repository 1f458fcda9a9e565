"""Counting the round trips that pass a relay, by the process that makes each and the command that it sends."""

import hashlib
import re
import struct
import threading
from collections import Counter
from pathlib import Path
from typing import NamedTuple

_REDIS_COMMAND = re.compile(rb"\*\d+\r\n\$\d+\r\n(\w+)\r\n(?:\$\d+\r\n(\w{40})\r\n)?")
_REDIS_EVAL = re.compile(rb"\$4\r\nEVAL\r\n\$(\d+)\r\n")
_SQL_COMMENT = re.compile(r"--.*")
_SQL_SHOWN = 110


class Trip(NamedTuple):
    server: str
    process: str
    command: str


class RoundTrips:
    """Commands that are sent together, as in a pipeline, are one round trip. A published notice is none."""

    def __init__(self, network, code: Path) -> None:
        self._network = network
        self._counts: Counter[Trip] = Counter()
        self._lock = threading.Lock()
        self._lua = {path.read_bytes(): path.stem for path in code.glob("[!.]*/recallq_*/**/*.lua")}
        self._scripts: dict[bytes, str] = {}

    def take(self) -> Counter[Trip]:
        """Those since the last call."""
        with self._lock:
            counts, self._counts = self._counts, Counter()
        return counts

    def redis_observer(self, client: str):
        return self._observer("Redis", client, self._redis_command)

    def postgres_observer(self, client: str):
        prepared: dict[bytes, bytes] = {}
        return self._observer("PostgreSQL", client, lambda data: _statement(data, prepared))

    def _observer(self, server, client, command_in):
        process = next(host.name for host in self._network.hosts.values() if host.address == client)

        def observe(data: bytes, begins: bool) -> None:
            command = command_in(data)
            if begins:
                with self._lock:
                    self._counts[Trip(server, process, command)] += 1

        return observe

    def _redis_command(self, data: bytes) -> str:
        """A script is named after its last file, which is learnt when its source first passes."""
        if sent := _REDIS_EVAL.search(data):
            source = data[sent.end() : sent.end() + int(sent[1])]
            unnumbered = re.sub(rb"'rq:\d+:", b"'rq:", source)
            name = next((stem for text, stem in self._lua.items() if unnumbered.endswith(text)), "a script")
            self._scripts[hashlib.sha1(source, usedforsecurity=False).hexdigest().encode()] = f"{name}.lua"
        command = _REDIS_COMMAND.match(data)
        return self._scripts.get(command[2], command[1].decode()) if command else "(other)"


def _statement(data: bytes, prepared: dict[bytes, bytes]) -> str:
    """The beginning of the first statement among messages of PostgreSQL's protocol: Query, Parse or Bind."""
    statements, at = [], 0
    while data[at : at + 1].isalpha() and at + 5 <= len(data):
        kind, (length,) = data[at : at + 1], struct.unpack_from("!I", data, at + 1)
        first, second, *_ = [*data[at + 5 : at + 1 + length].split(b"\0", 2), b""]
        if kind == b"P":
            prepared[first] = second
        statements.append({b"Q": first, b"P": second, b"B": prepared.get(second), b"d": b"(rows for COPY)"}.get(kind))
        at += 1 + length
    text = next(filter(None, statements), b"(other)").decode(errors="replace")
    return " ".join(_SQL_COMMENT.sub("", text).split())[:_SQL_SHOWN]
