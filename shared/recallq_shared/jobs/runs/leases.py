"""A worker's side of a recall: one stage and its read slot, held by leases that must be renewed."""

import time
from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import msgspec

from recallq_shared.jobs.broker import Argument, Script, client, key
from recallq_shared.jobs.plans import Plan
from recallq_shared.jobs.runs.results import StoredResult
from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings

_script = Script(__file__, "observe", "run", "slots", "stage")
_try_slot = Script(__file__, "slots", "try_slot")
_decode_plan = msgspec.json.Decoder(Plan).decode


def _stage(*arguments: Argument) -> Any:
    return _script(*arguments, settings().lease_seconds)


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
    def __init__(
        self, claimed: list[Any], worker: str, plan_before: Plan | None = None, known: Mapping[str, bytes] = {}
    ) -> None:
        """Redis does not send the plan or the outputs that the worker has from the run's stage before."""
        run, stage, queue, attempt, time_left, job, plan, inputs, lost = claimed
        self.run: str = run.decode()
        self.stage: str = stage.decode()
        self.queue: str = queue.decode()
        self.attempt: int = attempt
        self.job: str = job.decode()
        """The job that started the run."""
        self.plan = plan_before if plan_before and not plan else _decode_plan(plan)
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
    def claim(cls, run: str, stage: str, queue: str, worker: str) -> Self | None:
        """None if the stage is not there to be taken, as when a message is delivered twice."""
        claimed = _stage("claim", run, stage, queue, "", worker)
        return cls(claimed, worker) if claimed else None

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

    def succeed(self, output: StageOutput, serves: Collection[str]) -> "Lease | None":
        """Store the stage's output. If that lets a stage begin on a queue that the worker `serves`, claim it.

        After the last stage, that is one of the brain's next run.
        """
        encode = msgspec.msgpack.encode
        queues = encode(dict.fromkeys(serves, True))
        if output.rests_on is None:
            claimed = self._run_action("succeed", output.body, queues)
        else:
            result = StoredResult.of(output.body, output.round_state, output.rests_on)
            until = output.cache_until.timestamp() * 1000 if output.cache_until else 0
            items = [str(item) for item in output.rests_on]
            claimed = self._run_action("succeed", encode(result), queues, until, encode(items))
        return Lease(claimed, self._worker, self.plan, self.inputs | {self.stage: output.body}) if claimed else None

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

    def _update_deadlines(self, time_left: list[bytes] | None) -> bool:
        """Update the deadlines from a script's reply, and return whether a slot is held."""
        if not time_left:
            self._held = False
            self.interrupt()
            return False
        now, (deadline, budget, has_slot) = time.monotonic(), map(int, time_left)
        self._deadline = now + deadline / 1000
        self._budget_end = now + budget / 1000 if self.queue == "graph" else float("inf")
        return bool(has_slot)
