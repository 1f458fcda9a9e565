"""A worker's side of a recall: one stage and its read slot, held by leases that must be renewed."""

import threading
import time
from collections.abc import Callable, Collection, Set
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import msgspec

from recallq_shared.jobs.broker import Argument, Script, client, key
from recallq_shared.jobs.plans import Plan
from recallq_shared.jobs.runs import MACHINE
from recallq_shared.jobs.runs.results import StoredResult
from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings

_step = Script(__file__, "progress", "slots", "claims", "step")
_rest = Script(__file__, *MACHINE, "slots", "claims", "stage")
_try_slot = Script(__file__, "slots", "try_slot")
_decode_plan = msgspec.json.Decoder(Plan).decode
_encode = msgspec.msgpack.encode

AMPLE_SECONDS = 2.0
"""With this much time left, a renewal tells Redis which stage is running before the run's deadline error names one."""


def _listed(queues: Collection[str]) -> str:
    return f" {' '.join(queues)} "


class LeaseLostError(Exception):
    """The run or job has ended, or another attempt has its stage or step. There is nobody to report to."""


class OverrunError(Exception):
    """The recall's deadline has passed."""


@dataclass(frozen=True, slots=True)
class StageOutput:
    body: bytes
    round_state: bytes = b""
    cache_until: datetime | None = None
    rests_on: Set[int] | None = None
    """The last stage lists every item of which its result shows or names anything. Erasing one withholds it."""


@dataclass(slots=True)
class _Claim:
    """One worker's part in a run, shared by the stages that it runs side by side or one after another."""

    run: str
    job: str
    plan: Plan
    worker: str
    ahead: list[tuple[str, str]]
    """The stages that the worker may go on to without asking, each with its queue."""
    outputs: dict[str, bytes] = field(default_factory=dict)
    unreported: dict[str, float] = field(default_factory=dict)
    """The stages that ended with no call to Redis, and when. Every later call tells of them all."""
    running: set[str] = field(default_factory=set)
    lock: threading.Lock = field(default_factory=threading.Lock)
    """Held while a stage ends, so that of two side by side, one is the last."""

    def given(self, reply: list[Any]) -> "Lease":
        """The stage that Redis has given. It does not send the outputs that the worker has from the stage before."""
        stage, queue, attempt, time_left, inputs, lost = reply
        self.outputs.update({name.decode(): output for name, output in inputs if output is not None})
        lease = Lease(self, stage.decode(), queue.decode(), attempt, time_left)
        lease.inputs = {name.decode(): self.outputs[name.decode()] for name, _ in inputs}
        lease.lost = {name.decode(): code.decode() for name, code in lost}
        return lease

    def next_ahead(self, time_left: list[int]) -> "Lease":
        """It follows all that have ended."""
        lease = Lease(self, *self.ahead[0], attempt=1, time_left=time_left)
        lease.inputs = dict(self.outputs)
        return lease

    def report(self, *, with_outputs: bool) -> list[Argument]:
        """The unreported stages, as `claims.lua` reads them. From now on, each stage is reported as it ends.

        Redis will then know which stage is running. If the worker died later, that one would be blamed.
        """
        with self.lock:
            self.ahead = []
        now = time.monotonic()
        ended: list[Argument] = []
        for stage, at in self.unreported.items():
            ended += (stage, 1000 * (now - at), self.outputs[stage] if with_outputs else b"")
        return [*ended, len(self.unreported)]


def claim(run: str, stage: str, queue: str, worker: str, serves: Collection[str]) -> "list[Lease]":
    """The stage, and its companion if the worker `serves` that one's queue.

    Nothing if the stage is not there to be taken, as when a message is delivered twice.
    """
    return _leases_in(_step("claim", run, stage, queue, "", worker, _listed(serves), settings().lease_seconds), worker)


def _leases_in(reply: list[Any] | None, worker: str) -> "list[Lease]":
    if not reply:
        return []
    run, job, plan, ahead, leases = reply
    later = [(stage.decode(), queue.decode()) for stage, queue in ahead]
    claimed = _Claim(run.decode(), job.decode(), _decode_plan(plan), worker, later)
    return list(map(claimed.given, leases))


class Lease:
    def __init__(self, claimed: _Claim, stage: str, queue: str, attempt: int, time_left: list[int]) -> None:
        self.run, self.plan, self.stage, self.queue, self.attempt = claimed.run, claimed.plan, stage, queue, attempt
        self.job = claimed.job
        """The job that started the run."""
        self.inputs: dict[str, bytes] = {}
        """The output of each stage that this one follows."""
        self.lost: dict[str, str] = {}
        """For each earlier stage that was dropped, the code of its error."""
        self.interrupt: Callable[[], None] = lambda: None
        """Called on finding that the lease is lost, as a rule by the thread that renews it."""
        self._claim, self._holder, self._held = claimed, "", True
        claimed.running.add(stage)
        self._update_deadlines(time_left)

    def seconds_left(self) -> float:
        """How long the stage may go on. Raises if it must stop now."""
        now = time.monotonic()
        if not self._held:
            raise LeaseLostError
        if now >= self._deadline:
            raise OverrunError
        if now >= self._budget_end:
            detail = "The graph work of this recall used up its budget. Ask for fewer hops, or name the relations."
            raise ProblemError(504, "graph_budget_exceeded", detail)
        return min(self._deadline, self._budget_end) - now

    def renew(self, slot_seconds: float | None = None) -> bool:
        """Keep the stage, and its slot for at least this much longer. False if it has no slot."""
        return self._update_deadlines(self._run_action("renew", (slot_seconds or settings().lease_seconds) * 1000))

    def wait_for_slot(self, limit: Callable[[], int]) -> None:
        """Block until the stage has a read slot, which it then keeps until it ends."""
        brain, released = self.plan.view.brain, key(f"slots:{self.queue}:released")
        self._holder = f"{brain} {self.job} {self.stage} {self.attempt} {self._claim.worker}"
        if _try_slot(self.queue, self._holder, limit(), settings().lease_seconds):
            return
        while not self._update_deadlines(self._run_action("take_slot", limit())):
            client().blpop([f"{released}:{brain}", released], timeout=min(max(self.seconds_left(), 0.01), 0.1))

    def begin_paid_call(self) -> bytes | None:
        """Note that a paid embedding call is about to be made.

        Returns None if this attempt may make it. Otherwise an earlier attempt did, and this returns the vector that it
        saved, or no bytes if it saved none.
        """
        reply = self._run_action("pay")
        if not reply:
            raise LeaseLostError
        return None if reply[0] else bytes(reply[1])

    def save_paid_vector(self, vector: bytes) -> None:
        self._run_action("paid", vector)

    def succeed(self, output: StageOutput, serves: Collection[str]) -> "list[Lease]":
        """End the stage. If that lets one begin on a queue that the worker `serves`, take it.

        After the last stage, that is the first of the brain's next run, with its companion as in `claim`.
        """
        if output.rests_on is not None:
            return self._finish(output, output.rests_on, serves)
        claimed = self._claim
        with claimed.lock:
            claimed.outputs[self.stage] = output.body
            claimed.running.discard(self.stage)
            claimed.ahead = [(stage, queue) for stage, queue in claimed.ahead if stage != self.stage]
            now = time.monotonic()
            # A slot must be given back at once.
            can_wait = not self._holder and self._deadline - now > AMPLE_SECONDS
            if can_wait and claimed.ahead and claimed.ahead[0][1] in serves:
                claimed.unreported[self.stage] = now
                time_left = [int(1000 * (self._deadline - now)), self._graph_budget, 0]
                return [] if claimed.running else [claimed.next_ahead(time_left)]
            claimed.ahead = []
        reply = self._run_action("succeed", _listed(serves), output.body)
        return [claimed.given(reply)] if reply else []

    def restart(self, plan: Plan) -> None:
        """Begin the whole run again."""
        self._run_action("restart", msgspec.json.encode(plan), plan.view.latest_epoch)

    def fail(self, problem: ProblemError, *, retry: bool = False) -> None:
        self._run_action("retry" if retry else "fail", msgspec.json.encode(problem.document()))

    def overrun(self) -> None:
        self._run_action("overrun")

    def abandon(self) -> None:
        """Give back the slot of a stage whose lease is lost."""
        self._run_action("abandon")

    def _finish(self, output: StageOutput, rests_on: Set[int], serves: Collection[str]) -> "list[Lease]":
        result = StoredResult.of(output.body, output.round_state, rests_on)
        until = output.cache_until.timestamp() * 1000 if output.cache_until else 0
        items = [str(item) for item in rests_on]
        reply = self._run_action("finish", _listed(serves), _encode(result), until, _encode(items))
        return _leases_in(reply, self._claim.worker)

    def _run_action(self, action: str, *arguments: Argument) -> Any:
        own = (self.run, self.stage, self.queue, self._holder, self.attempt)
        ended = self._claim.report(with_outputs=action != "finish")
        script = _step if action == "succeed" else _rest
        return script(action, *own, *arguments, *ended, settings().lease_seconds)

    def _update_deadlines(self, time_left: list[int] | None) -> bool:
        """Update the deadlines from a script's reply, and return whether a slot is held."""
        if not time_left:
            self._held = False
            self.interrupt()
            return False
        now, (deadline, self._graph_budget, has_slot) = time.monotonic(), time_left
        self._deadline = now + deadline / 1000
        self._budget_end = now + self._graph_budget / 1000 if self.queue == "graph" else float("inf")
        return bool(has_slot)
