"""What a call to the service can raise."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recallq.wire.base import Problem


class RecallqError(Exception):
    """The base of every error here. Its text says what happened and what to do."""


class NotConnectedError(RecallqError):
    """No service was found, or it did not answer."""


class ProblemError(RecallqError):
    """The service refused a request, or its job failed."""

    def __init__(self, problem: "Problem") -> None:
        super().__init__(problem)
        self.problem = problem
        self.status = problem.status
        self.code = problem.code
        self.field = problem.field

    def __str__(self) -> str:
        detail = self.problem.detail
        return f"{self.field}: {detail}" if self.field and self.field not in detail else detail


class WaitTimeoutError(RecallqError, TimeoutError):
    """A job outlasted the client's `timeout`. The service goes on with it."""

    def __init__(self, job_id: str, cause: str | None = None) -> None:
        super().__init__(job_id)
        self.job_id, self._cause = job_id, cause

    def __str__(self) -> str:
        advice = self._cause or "Check that the workers run, or raise `timeout`."
        return f"Job {self.job_id} has not ended yet, and goes on. {advice}"
