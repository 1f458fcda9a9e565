"""Keeps children running: starts again one that ends, and stops them all in order."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from recallq_deploy import leftovers
from recallq_deploy.errors import StackError
from recallq_deploy.home import Home
from recallq_deploy.process import Command, Process

_LONGEST_PAUSE = 8.0
_STEADY_AFTER = 30.0
_GRACE = 20.0
_LOG_BYTES = 20 << 20


@dataclass
class _Child:
    process: Process
    started_at: float = field(default_factory=time.monotonic)
    pause: float = 0.0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, home: Home, report: Callable[[str], None]) -> None:
        self._home = home
        self._report = report
        self._tiers: list[list[_Child]] = []

    @property
    def processes(self) -> list[Process]:
        return [child.process for tier in self._tiers for child in tier]

    def start(self, *commands: Command) -> None:
        """Start these side by side. They may depend on those started earlier, and are stopped before them."""
        tier = [_Child(Process(command, self._home.logs)) for command in commands]
        self._tiers.append(tier)
        for child in tier:
            self._start(child)

    def tend(self) -> None:
        """Call this a few times a second."""
        for tier in self._tiers:
            for child in tier:
                _rotate(child.process.log)
                if not child.process.running:
                    self._restart_when_due(child)

    def stop(self) -> None:
        """Stop the children in the reverse of their starting order, letting each finish its work.

        An interrupt kills the rest.
        """
        try:
            for tier in reversed(self._tiers):
                deadline = time.monotonic() + _GRACE
                for child in tier:
                    child.process.ask_to_stop()
                for child in tier:
                    child.process.wait_or_kill(max(deadline - time.monotonic(), 0))
        finally:
            for process in self.processes:
                process.kill()
            self._home.children.unlink(missing_ok=True)

    def _start(self, child: _Child) -> None:
        child.started_at, child.restart_at = time.monotonic(), None
        child.process.start()
        leftovers.record(self._home.children, self.processes)

    def _restart_when_due(self, child: _Child) -> None:
        now, process = time.monotonic(), child.process
        if child.restart_at is None:
            if now - child.started_at > _STEADY_AFTER:
                child.pause = 0
            child.restart_at = now + child.pause
            child.pause = min(max(2 * child.pause, 0.5), _LONGEST_PAUSE)
            self._report(f"{process.name} {process.ending()}; starting it again. Its log is {process.log}")
        if now >= child.restart_at:
            try:
                self._start(child)
            except (StackError, OSError) as error:  # a full disk, say: the others should go on
                self._report(f"Could not start {process.name}: {error}")


def _rotate(log: Path) -> None:
    """Copy and truncate, because the child keeps the file open."""
    try:
        if log.stat().st_size > _LOG_BYTES:
            shutil.copyfile(log, log.with_suffix(".log.1"))
            log.write_bytes(b"")
    except OSError:
        return
