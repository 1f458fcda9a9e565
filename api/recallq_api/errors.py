"""Turning every failure into an RFC 9457 problem document."""

import logging
from collections.abc import Sequence
from http import HTTPStatus

import psycopg
import redis
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from recallq_shared.jobs import outages
from recallq_shared.problems import ProblemError
from recallq_shared.protocol import refusal_in
from recallq_shared.settings import settings

log = logging.getLogger(__name__)
_LIMITS = {"limit_exceeded", "too_long", "string_too_long"}
_REASONS = {
    "missing": "is required",
    "too_short": "has too few entries, and needs at least {min_length}",
    "too_long": "has too many entries, and the limit is {max_length}",
}
"""In place of pydantic's words, such as "List should have at least 1 item after validation"."""


def field_name(path: Sequence[str | int]) -> str:
    """A field's path as errors spell it, such as `sources[3].text`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in path).removeprefix(".")


def _invalid(error: RequestValidationError) -> ProblemError:
    # A misspelt field is the likely cause of any other error, such as a missing one.
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    within = first.get("ctx", {}).get("field")
    field = field_name([*first["loc"][1:], *([within] if within else [])]) or "body"
    if first["type"] == "extra_forbidden":
        detail = f"`{field}` is not a field of this request. Check its spelling against /openapi.json."
        return ProblemError(422, "unknown_field", detail, field=field)
    reason = first["msg"].removeprefix("Value error, ")
    if first["type"] in _REASONS:
        reason = _REASONS[first["type"]].format(**first.get("ctx", {}))
    detail = f"`{field}`: {reason}." if reason[0].isupper() else f"`{field}` {reason}."
    return ProblemError(422, "limit_exceeded" if first["type"] in _LIMITS else "invalid", detail, field=field)


def problem_of(error: Exception) -> ProblemError:
    if isinstance(error, ProblemError):
        return error
    if isinstance(error, RequestValidationError):
        return _invalid(error)
    if isinstance(error, HTTPException):
        phrase = HTTPStatus(error.status_code).phrase
        return ProblemError(error.status_code, phrase.lower().replace(" ", "_"), f"{phrase}. See /openapi.json.")
    if outages.is_disk_full(error):
        problem = outages.disk_full()
        outages.report(problem, 0)
        problem.retry_after = 5
        return problem
    if refusal := refusal_in(error):
        return ProblemError(503, "not_ready", refusal, retry_after=1)
    if isinstance(error, psycopg.OperationalError):
        return ProblemError(503, "database_unavailable", "PostgreSQL is unavailable. Try again shortly.", retry_after=1)
    if isinstance(error, redis.RedisError):
        return ProblemError(503, "redis_unavailable", "Redis is unavailable. Try again shortly.", retry_after=1)
    log.error("a request failed", exc_info=error)
    return ProblemError(500, "internal_error", "The request failed inside the service. Its log has the place.")


def _challenge() -> str:
    """Tells an MCP host where to learn how to sign in (RFC 9728)."""
    if (oidc := settings().oidc) is None:
        return "Bearer"
    return f'Bearer resource_metadata="{oidc.url}/.well-known/oauth-protected-resource/mcp", scope="{oidc.scope}"'


def respond(error: Exception) -> JSONResponse:
    problem = problem_of(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if problem.retry_after is not None:
        headers["Retry-After"] = str(problem.retry_after)
    if problem.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = _challenge()
    if problem.status == HTTPStatus.REQUEST_TIMEOUT:
        headers["Connection"] = "close"
    return JSONResponse(problem.document(), problem.status, headers, media_type="application/problem+json")


def install(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> JSONResponse:
        return respond(error)

    expected = (ProblemError, RequestValidationError, HTTPException, psycopg.OperationalError, redis.RedisError)
    for kind in (*expected, Exception):
        app.add_exception_handler(kind, handle)
