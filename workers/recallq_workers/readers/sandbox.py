"""Reading in a child process, so that no file can hang a worker, crash it or use up its memory."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Self

from recallq.wire.sources import Source
from recallq_shared.checkpoints import checkpoint
from recallq_shared.text.storable import storable
from recallq_workers.readers.file import ExportedChat, Refusal
from recallq_workers.readers.formats import ParsedFile, read_file

CPU_SECONDS = 120.0
MEMORY_BYTES = 2 << 30
_CLOCK_FACTOR = 5
"""A file's limit by the clock, as a multiple of its limit of CPU time. It allows for a busy machine."""
_CHECK_SECONDS = 0.2
_INHERITED = ("PATH", "PYTHONPATH", "PYTHONHOME", "HOME", "LD_LIBRARY_PATH", "TESSDATA_PREFIX")
"""The child parses what strangers wrote, and gets none of the worker's credentials."""


class Sandbox:
    """One child reads file after file, since starting it costs as much as reading hundreds of small ones."""

    def __init__(self, cpu_seconds: float = CPU_SECONDS, memory_bytes: int = MEMORY_BYTES) -> None:
        self._cpu_seconds = cpu_seconds
        self._memory_bytes = memory_bytes
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def read(self, name: str, data: bytes) -> ParsedFile:
        """Raises `Refusal`, or what a checkpoint raises. After that the sandbox must be closed."""
        return self._read(name, data, may_retry=True)

    def _read(self, name: str, data: bytes, *, may_retry: bool) -> ParsedFile:
        process, pipe = self._child = self._child or self._start()
        try:
            pipe.send_bytes(name.encode())
            pipe.send_bytes(data)
            answer = json.loads(pipe.recv_bytes()) if self._answers_in_time(pipe) else None
        except (EOFError, OSError) as error:
            self._stop()
            if process.returncode in (-signal.SIGTERM, -signal.SIGINT):  # the worker is being stopped
                raise InterruptedError from error
            if process.returncode == -signal.SIGKILL and may_retry:  # the system may be short of memory
                return self._read(name, data, may_retry=False)
            if process.returncode != -signal.SIGPROF:
                raise Refusal(
                    "broken_file", "crashed its reader: it is damaged or too complex; save it again"
                ) from error
            answer = None
        if answer is None:
            self._stop()
            raise Refusal("limit_exceeded", f"takes more than the limit of {self._cpu_seconds:g} s to read; split it")
        if "code" in answer:
            raise Refusal(answer["code"], answer["detail"])
        sources = [(ExportedChat if "app" in source else Source).model_validate(source) for source in answer["sources"]]
        return ParsedFile(sources, answer["warnings"])

    def _answers_in_time(self, pipe: Connection) -> bool:
        until = time.monotonic() + self._cpu_seconds * _CLOCK_FACTOR
        while not pipe.poll(_CHECK_SECONDS):
            checkpoint()
            if time.monotonic() > until:
                return False
        return True

    def _start(self) -> tuple[subprocess.Popen[bytes], Connection]:
        ours, theirs = Pipe()
        with theirs:
            arguments = (theirs.fileno(), self._cpu_seconds, self._memory_bytes)
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *map(str, arguments)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # libraries quote the file in their warnings
                env={name: os.environ[name] for name in _INHERITED if name in os.environ} | {"OMP_NUM_THREADS": "1"},
            )
        try:
            ours.recv_bytes()
        except EOFError:  # no fault of the file
            raise ChildProcessError(f"the reader of files ended with status {process.wait()} as it started") from None
        return process, ours

    def _stop(self) -> None:
        if self._child:
            (process, pipe), self._child = self._child, None
            process.kill()
            process.wait()
            pipe.close()


def _serve(pipe: Connection, cpu_seconds: float, memory_bytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS refuses
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    sys.setrecursionlimit(10_000)  # a page that never closes its tags is as deep as it is long
    pipe.send_bytes(b"ready")
    with suppress(EOFError):
        while True:
            name, data = pipe.recv_bytes().decode(), pipe.recv_bytes()
            # The kernel ends the process when the timer runs out, even inside a C library or without a parent.
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
            pipe.send_bytes(_answer(name, data, memory_bytes))


def _answer(name: str, data: bytes, memory_bytes: int) -> bytes:
    try:
        reading = read_file(name, data)
        sources = [source.model_dump(exclude_unset=True) for source in reading.sources]
        if (mended := storable(sources)) != sources:
            reading.warnings.append("each NUL or lone surrogate in it was replaced with U+FFFD")
        answer = {"sources": mended, "warnings": storable(reading.warnings)}
        return json.dumps(answer, default=str, ensure_ascii=False).encode()
    except Refusal as refusal:
        code, detail = refusal.code, refusal.detail
    except MemoryError:
        code, detail = (
            "limit_exceeded",
            f"takes more than the limit of {memory_bytes >> 20:,} MiB of memory to read; split it",
        )
    return json.dumps({"code": code, "detail": storable(detail)}).encode()


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])), float(sys.argv[2]), int(sys.argv[3]))
