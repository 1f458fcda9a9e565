"""Keeping a worker's last thread from a brain that has all the others. A stage holds one even while it waits."""

import logging
import threading
from collections import Counter

from recallq_shared.jobs.queues import share_of
from recallq_workers.runtime.maintenance import Maintenance
from recallq_workers.runtime.stages.running import run_stage

log = logging.getLogger(__name__)
Task = tuple[str, str, str]
"""A queue, a run and a stage."""


class SharedThreads:
    """A task that would take the last thread is left for the next of its brain's own threads to come free.

    Its stage is unclaimed meanwhile, so after a while it is sent again, and another worker may take it.
    """

    def __init__(self, maintenance: Maintenance) -> None:
        self._maintenance = maintenance
        self._running: Counter[int] = Counter()
        self._deferred: dict[int, dict[Task, None]] = {}
        """Oldest first, and each once however often it is sent."""
        self._lock = threading.Lock()

    def run(self, queue: str, run: str, stage: str, brain: int) -> None:
        task: Task | None = (queue, run, stage)
        with self._lock:
            deferred = self._deferred.setdefault(brain, {})
            if self._running[brain] >= share_of(self._maintenance.concurrency):
                deferred[queue, run, stage] = None
                return
            self._running[brain] += 1
        while task:
            try:
                run_stage(self._maintenance, *task)
            except Exception:
                log.exception("a task failed", extra={"stage": task[2]})
            task = self._next(brain)

    def _next(self, brain: int) -> Task | None:
        """With None, the brain has one thread fewer."""
        with self._lock:
            while deferred := self._deferred[brain]:
                del deferred[task := next(iter(deferred))]
                if self._maintenance.takes_tasks(task[0]):
                    return task
            self._running[brain] -= 1
            if not self._running[brain]:
                del self._running[brain], self._deferred[brain]
            return None
