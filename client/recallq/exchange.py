"""How a call goes over HTTP: its retries, its job and its errors.

Nothing here does I/O. A call is a generator that yields a request to send or seconds to sleep, so `Client` and
`AsyncClient` run the same code.
"""

import copy
import json
import logging
import math
import random
import time
import uuid
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import IO, Any, TypeAlias, TypedDict, TypeVar, cast
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError
from typing_extensions import Unpack

from recallq.connection import Connection
from recallq.errors import NotConnectedError, ProblemError, WaitTimeoutError
from recallq.scoping import flattened
from recallq.wire.base import Problem
from recallq.wire.jobs import Job
from recallq.wire.sources import Labels

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

LONG_POLL_SECONDS = 25
"""Under the 30 s after which many proxies drop a silent request."""
PROGRESS_POLL_SECONDS = 0.5
TIMEOUT = httpx.Timeout(120, connect=10)
FILE_TIMEOUT = httpx.Timeout(None, connect=10)
_GRACE_SECONDS = 1
"""For the service to say why a job missed its deadline, and again for that reply to arrive."""
_CHUNK_BYTES = 256 * 1024
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 10.0
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class Sending(TypedDict, total=False):
    body: object
    """Sent as JSON: a wire model, or plain values that may hold models and times."""
    content: bytes
    """Sent as it is."""
    file: IO[bytes]
    """Sent as it is read. That cannot be done twice, so the call is not retried."""
    into: IO[bytes]
    """Takes the body of a successful response as it arrives. Likewise not retried."""
    params: Mapping[str, Any]
    """Those that are None are left out."""
    headers: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Send:
    request: httpx.Request
    into: IO[bytes] | None


Steps: TypeAlias = Generator[Send | float, httpx.Response, T]


class _FileStream(httpx.SyncByteStream, httpx.AsyncByteStream):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __iter__(self) -> Iterator[bytes]:
        while chunk := self._file.read(_CHUNK_BYTES):
            yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for chunk in self:
            yield chunk


def segment(name: str) -> str:
    """A name as one segment of a path. Dots are escaped, or `..` would step out of it."""
    if not name:
        raise ProblemError(_problem(422, "invalid", "An ID or a brain's name must not be empty."))
    escaped = quote(name, safe="", errors="replace")
    return escaped if escaped.strip(".") else escaped.replace(".", "%2E")


def encode(body: object) -> bytes:
    # A lone surrogate has no UTF-8. Its backslash form is a JSON escape, which the service mends with a warning.
    return json.dumps(body, default=_plain, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def _plain(value: object) -> object:
    if isinstance(value, Labels):
        # A label that was set to its default is cleared, and one that is left out is kept.
        return value.model_dump(exclude_unset=True) | value.model_dump(exclude_defaults=True)
    if isinstance(value, BaseModel):
        # Gemini's models hold pictures and signatures as bytes, and say how to write them.
        mode = "json" if "ser_json_bytes" in value.model_config else "python"
        return value.model_dump(mode=mode, exclude_defaults=True)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


def _problem(status: int, code: str, detail: str) -> Problem:
    return Problem(title=httpx.codes.get_reason_phrase(status), status=status, code=code, detail=detail)


def _refusal(response: httpx.Response) -> ProblemError:
    try:
        return ProblemError(Problem.model_validate_json(response.content))
    except ValidationError:
        return _unexpected(response)


def _unexpected(response: httpx.Response) -> ProblemError:
    detail = (
        f"{response.url.copy_with(query=None)} answered {response.status_code}, but not as recallq does. "
        "Check the URL, and any proxy on the way."
    )
    return ProblemError(_problem(response.status_code, "unexpected_reply", detail))


def _parsed(response: httpx.Response, reply: type[M]) -> M:
    try:
        return reply.model_validate_json(response.content)
    except ValidationError as error:
        raise _unexpected(response) from error


def _pause(attempt: int, response: httpx.Response | None) -> float:
    """The jitter keeps clients that were refused together from coming back together."""
    asked = response.headers.get("Retry-After", "") if response else ""
    backoff: float = min(_FIRST_PAUSE * 2 ** min(attempt, 16), _LONGEST_PAUSE)
    return (int(asked) if asked.isdecimal() else backoff / 2) + random.uniform(0, backoff / 2)


class Exchange:
    def __init__(self, connection: Connection, timeout: float | None, retries: int) -> None:
        self.connection = connection
        self._timeout = math.inf if timeout is None else timeout
        self._retries = retries
        self._http_timeout = TIMEOUT
        self._has_answered = False

    def within(self, seconds: float) -> "Exchange":
        """The same, but after about this long it stops retrying, polling, and waiting for a reply."""
        hurried = copy.copy(self)
        hurried._timeout = min(self._timeout, seconds + _GRACE_SECONDS)
        hurried._http_timeout = httpx.Timeout(seconds + 2 * _GRACE_SECONDS)
        return hurried

    def _request(self, method: str, path: str, sending: Sending, timeout: httpx.Timeout) -> httpx.Request:
        headers = {"Authorization": f"Bearer {self.connection.token}", "User-Agent": "recallq-python"}
        content = sending.get("content")
        if "body" in sending:
            content, headers["Content-Type"] = encode(sending["body"]), "application/json"
        request = httpx.Request(
            method,
            self.connection.url + path,
            params=flattened(sending.get("params", {})) or None,
            headers={**headers, **sending.get("headers", {})},
            content=_FileStream(sending["file"]) if "file" in sending else content,
            extensions={"timeout": timeout.as_dict()},
        )
        if "file" in sending:
            # httpx would wrap it for one kind of client only.
            request.stream = _FileStream(sending["file"])
        return request

    def _unreachable(self, error: httpx.RequestError) -> NotConnectedError:
        advice = "Is `recallq up` running?" if self.connection.is_local else "Check the URL and the network."
        return NotConnectedError(f"{self.connection.url} did not answer ({error or type(error).__name__}). {advice}")

    def send(self, method: str, path: str, **sending: Unpack[Sending]) -> Steps[httpx.Response]:
        """Get a successful response, trying again for as long as that is safe and may help."""
        streams = "file" in sending or "into" in sending
        request = self._request(method, path, sending, FILE_TIMEOUT if streams else self._http_timeout)
        retries = 0 if streams else self._retries
        repeatable = method != "POST" or "Idempotency-Key" in request.headers
        deadline = time.monotonic() + self._timeout
        maybe_done = False
        for attempt in count():
            failure: Exception
            response = None
            try:
                response = yield Send(request, sending.get("into"))
            except httpx.RequestError as error:
                failure = self._unreachable(error)
                failure.__cause__ = error
                if isinstance(error, _NEVER_SENT):
                    # A service that has never answered is more likely absent than restarting, so give up early.
                    again = self._has_answered or attempt < 2
                else:
                    again = maybe_done = repeatable
            else:
                self._has_answered = True
                status = response.status_code
                if response.is_success or (maybe_done and method == "DELETE" and status == 404):
                    return response
                failure = _refusal(response)
                again = status == 429 or (repeatable and status in (502, 503, 504))
            pause = _pause(attempt, response)
            if not again or attempt >= retries or time.monotonic() + pause > deadline:
                break
            yield pause
        raise failure

    def call(self, method: str, path: str, reply: type[M], **sending: Unpack[Sending]) -> Steps[M]:
        return _parsed((yield from self.send(method, path, **sending)), reply)

    def submit(
        self, path: str, result: type[M], wait: float = 0, method: str = "POST", **sending: Unpack[Sending]
    ) -> Steps[Job[M]]:
        """Start a job. The key makes a retry find the first attempt's job."""
        sending["headers"] = {"Idempotency-Key": uuid.uuid4().hex, **sending.get("headers", {})}
        sending["params"] = {"wait": wait or None, **sending.get("params", {})}
        job = cast(type[Job[M]], Job.__class_getitem__(result))
        return (yield from self.call(method, path, job, **sending))

    def finish(self, job: Job[M], watch: Callable[[Job[M]], object] | None = None, spent: float = 0) -> Steps[Job[M]]:
        """Wait for a job to end, however it ends. `watch` sees each state of it."""
        deadline = time.monotonic() + self._timeout - spent
        cause = None
        while True:
            if watch:
                watch(job)
            if job.status not in ("queued", "running"):
                return job
            if job.waiting and job.waiting.detail != cause:
                cause = job.waiting.detail
                logging.getLogger("recallq").warning("Job %s waits, and goes on by itself. %s", job.id, cause)
            if (left := deadline - time.monotonic()) <= 0:
                raise WaitTimeoutError(job.id, job.waiting.detail if job.waiting else None)
            wait = round(min(left, PROGRESS_POLL_SECONDS if watch else LONG_POLL_SECONDS), 3)
            job = yield from self.call("GET", f"/v1/jobs/{segment(job.id)}", type(job), params={"wait": wait})

    def work(self, path: str, result: type[M], method: str = "POST", **sending: Unpack[Sending]) -> Steps[Job[M]]:
        """Start a job and wait for it to end."""
        started = time.monotonic()
        job = yield from self.submit(path, result, min(self._timeout, LONG_POLL_SECONDS), method, **sending)
        return (yield from self.finish(job, spent=time.monotonic() - started))


def result_of(job: Job[M]) -> M:
    """What an ended job made. It raises if the job failed or was cancelled."""
    if job.result is None:
        raise ProblemError(job.error or _problem(409, "cancelled", f"Job {job.id} was cancelled before it ended."))
    return job.result
