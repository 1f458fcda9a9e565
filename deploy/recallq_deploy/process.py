"""A child process that logs to a file, stops in order, and does not outlive its parent."""

import contextlib
import ctypes
import functools
import os
import pwd
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil

from recallq_deploy.errors import StackError

_PR_SET_PDEATHSIG = 1
_TAIL_BYTES = 16_384
# Linux sends the parent-death signal when the *thread* that forked ends, so one lasting thread forks every child.
_forker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="forker")


@dataclass(frozen=True)
class Command:
    """How to run one child."""

    name: str
    argv: Sequence[str | Path]
    env: Mapping[str, str]
    cwd: Path | None = None
    user: pwd.struct_passwd | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    orphan_signal: signal.Signals = signal.SIGKILL
    """What the child gets when its parent is killed."""
    prepare: Callable[[], None] = lambda: None
    """Called before every start."""
    is_ready: Callable[[], bool] = lambda: True


class Process:
    """One child, which can be started again after it has ended."""

    def __init__(self, command: Command, logs: Path) -> None:
        self.command = command
        self.name = command.name
        self.log = logs / f"{command.name}.log"
        self._child: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    @property
    def running(self) -> bool:
        return self._child is not None and self.exit_code is None

    @property
    def exit_code(self) -> int | None:
        child = self._child
        if child and child.returncode is None and child.poll() is not None:
            # A dead child's own children can no longer be found through it, but they are still in its process group.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        return child.returncode if child else None

    def start(self) -> None:
        if self.running:
            return
        self.command.prepare()
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._child = _forker.submit(_spawn, self.command, log.fileno()).result()

    def wait_until_ready(self, timeout: float = 120) -> None:
        deadline = time.monotonic() + timeout
        while not (self.running and self.command.is_ready()):
            if not self.running:
                raise self.failure(f"{self.ending()} while starting")
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready after {timeout:.0f} s")
            time.sleep(0.02)

    def finish(self) -> None:
        """Run a child that has one job to do, to its end."""
        self.start()
        try:
            if self._child and self._child.wait() != 0:
                raise self.failure(self.ending())
        finally:
            self.kill()

    def send_signal(self, number: signal.Signals) -> None:
        if self._child and self.running:
            self._child.send_signal(number)

    def ask_to_stop(self) -> None:
        self.send_signal(self.command.stop_signal)
        self.send_signal(signal.SIGCONT)

    def wait_or_kill(self, timeout: float) -> None:
        if self._child is None:
            return
        family = self._family()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(timeout)
        for member in [*family, *self._family()]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        self._child.wait()

    def stop(self, timeout: float = 30) -> None:
        self.ask_to_stop()
        self.wait_or_kill(timeout)

    def kill(self) -> None:
        """End the child and all that it started, at once."""
        self.wait_or_kill(0)

    def ending(self) -> str:
        code = self.exit_code or 0
        return f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"

    def failure(self, what: str) -> StackError:
        return StackError(f"{self.name} {what}. The end of {self.log}:\n{self.log_tail()}")

    def log_tail(self, lines: int = 15) -> str:
        """The last lines that the child wrote since it was last started."""
        with self.log.open("rb") as log:
            log.seek(max(self._log_start, log.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return "\n".join(log.read().decode(errors="replace").splitlines()[-lines:])

    def _family(self) -> list[psutil.Process]:
        if not self.running:
            return []
        try:
            child = psutil.Process(self.pid)
            return [child, *child.children(recursive=True)]
        except psutil.NoSuchProcess:
            return []


def _spawn(command: Command, output: int) -> subprocess.Popen[bytes]:
    """Start `command` in a session of its own, so that Ctrl-C reaches only the parent, which stops things in order."""
    user = command.user
    try:
        return subprocess.Popen(
            command.argv,
            env=command.env,
            cwd=command.cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            user=user.pw_uid if user else None,
            group=user.pw_gid if user else None,
            extra_groups=[] if user else None,
            start_new_session=True,
            preexec_fn=_die_with_parent(command.orphan_signal),
        )
    except OSError as error:
        account = f" as the user {user.pw_name}" if user else ""
        raise StackError(f"Could not run {command.argv[0]}{account}: {error.strerror}.") from error


def _die_with_parent(number: signal.Signals) -> Callable[[], object] | None:
    if sys.platform != "linux":
        return None
    return functools.partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(number))
