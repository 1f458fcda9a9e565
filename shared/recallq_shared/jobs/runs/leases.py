"""A worker's side of a recall: one stage and its read slot, held by leases that must be renewed."""

import time
from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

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


def _stage(action: str, *arguments: Argument) -> Any:
    return (_step if action in ("claim", "succeed") else _rest)(action, *arguments, settings().lease_seconds)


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


class Lease:
    def __init__(self, claimed: list[Any], worker: str, plan: Plan, known: Mapping[str, bytes]) -> None:
        """Redis does not send the outputs that are `known` to the worker from the run's stage before."""
        run, stage, queue, attempt, time_left, job, inputs, lost = claimed
        self.run: str = run.decode()
        self.stage: str = stage.decode()
        self.queue: str = queue.decode()
        self.attempt: int = attempt
        self.job: str = job.decode()
        """The job that started the run."""
        self.plan = plan
        self.inputs: dict[str, bytes] = {
            name.decode(): known[name.decode()] if output is None else output for name, output in inputs
        }
        """The output of each stage that this one follows."""
        self.lost: dict[str, str] = {name.decode(): code.decode() for name, code in lost}
        """For each earlier stage that was dropped, the code of its error."""
        self.interrupt: Callable[[], None] = lambda: None
        """Called on finding that the lease is lost, as a rule by the thread that renews it."""
        self._worker, self._holder, self._held = worker, "", True
        self._update_deadlines(time_left)

    @classmethod
    def claim(cls, run: str, stage: str, queue: str, worker: str, serves: Collection[str]) -> list[Self]:
        """The stage, and its companion if the worker `serves` that one's queue.

        Nothing if the stage is not there to be taken, as when a message is delivered twice.
        """
        if not (reply := _stage("claim", run, stage, queue, "", worker, _listed(serves))):
            return []
        plan = _decode_plan(reply[0])
        return [cls(claimed, worker, plan, {}) for claimed in reply[1:]]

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
        self._holder = f"{brain} {self.job} {self.stage} {self.attempt} {self._worker}"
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
        """Store the stage's output. If that lets a stage begin on a queue that the worker `serves`, claim it.

        After the last stage, that is the first of the brain's next run, with its companion as in `claim`.
        """
        encode = msgspec.msgpack.encode
        if output.rests_on is None:
            reply = self._run_action("succeed", _listed(serves), output.body)
        else:
            result = StoredResult.of(output.body, output.round_state, output.rests_on)
            until = output.cache_until.timestamp() * 1000 if output.cache_until else 0
            items = [str(item) for item in output.rests_on]
            reply = self._run_action("finish", _listed(serves), encode(result), until, encode(items))
        sent, *claims = reply or [None]
        plan, known = _decode_plan(sent) if sent else self.plan, self.inputs | {self.stage: output.body}
        return [Lease(claimed, self._worker, plan, known) for claimed in claims]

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

    def _run_action(self, action: str, *arguments: Argument) -> Any:
        return _stage(action, self.run, self.stage, self.queue, self._holder, self.attempt, *arguments)

    def _update_deadlines(self, time_left: list[int] | None) -> bool:
        """Update the deadlines from a script's reply, and return whether a slot is held."""
        if not time_left:
            self._held = False
            self.interrupt()
            return False
        now, (deadline, budget, has_slot) = time.monotonic(), time_left
        self._deadline = now + deadline / 1000
        self._budget_end = now + budget / 1000 if self.queue == "graph" else float("inf")
        return bool(has_slot)
