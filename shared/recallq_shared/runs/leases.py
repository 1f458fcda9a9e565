"""A recall as a worker meets it: one stage, held by a lease that must be renewed."""

import time
from datetime import datetime
from typing import Any, Literal, Self

import msgspec

from recallq_shared.broker import Argument, Script
from recallq_shared.plans import Plan
from recallq_shared.problems import ProblemError

_stage = Script(__file__, "observe", "run", "stage")
_decode_plan = msgspec.json.Decoder(Plan).decode


class LeaseLostError(Exception):
    """The run has ended, or another attempt has the stage. There is nobody to report to."""


class OverrunError(Exception):
    """The recall's deadline has passed."""


class Lease:
    def __init__(self, run: str, stage: str, queue: str, claimed: list[Any]) -> None:
        attempt, time_left, job, plan, inputs, lost = claimed
        self.run, self.stage, self.queue = run, stage, queue
        self.attempt: int = attempt
        self.job: str = job.decode()
        """The job that started the run."""
        self.plan = _decode_plan(plan)
        self.inputs: dict[str, bytes] = {name.decode(): output for name, output in inputs}
        """The output of each stage that this one follows."""
        self.lost: dict[str, str] = {name.decode(): code.decode() for name, code in lost}
        """Why any of them has none."""
        self._held = True
        self._set_time_left(time_left)

    @classmethod
    def claim(cls, run: str, stage: str, queue: str, worker: str) -> Self | None:
        """None if the stage is not there to be taken, as when a message is delivered twice."""
        claimed = _stage("claim", run, stage, worker)
        return cls(run, stage, queue, claimed) if claimed else None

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

    def renew(self, status: Literal["", "waiting_for_slot", "running"] = "") -> None:
        if time_left := self._tell("renew", status):
            self._set_time_left(time_left)
        else:
            self._held = False

    def mark_payment(self) -> bytes | None:
        """None to the one attempt that may call the provider. To any other, what that call got, if anything."""
        reply = self._tell("pay")
        if not reply:
            raise LeaseLostError
        return None if reply[0] else bytes(reply[1])

    def keep_purchase(self, vector: bytes) -> None:
        self._tell("paid", vector)

    def succeed(self, output: bytes, carry: bytes = b"", cache_until: datetime | None = None) -> None:
        self._tell("succeed", output, carry, cache_until.timestamp() * 1000 if cache_until else 0)

    def fail(self, problem: ProblemError, *, retry: bool = False) -> None:
        self._tell("retry" if retry else "fail", msgspec.json.encode(problem.document()))

    def overrun(self) -> None:
        self._tell("overrun")

    def _tell(self, action: str, *arguments: Argument) -> Any:
        return _stage(action, self.run, self.stage, self.attempt, *arguments)

    def _set_time_left(self, milliseconds: list[bytes]) -> None:
        deadline, budget_end = (time.monotonic() + int(left) / 1000 for left in milliseconds)
        self._deadline = deadline
        self._budget_end = budget_end if self.queue == "graph" else float("inf")
