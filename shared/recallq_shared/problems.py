"""Errors that a caller is meant to read."""

from http import HTTPStatus
from typing import Any


class ProblemError(Exception):
    """Becomes an RFC 9457 problem document, in a reply or on a failed job."""

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        *,
        field: str | None = None,
        stage: str | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(detail)
        self.status, self.code, self.detail = status, code, detail
        self.field, self.stage, self.retry_after = field, stage, retry_after

    def document(self) -> dict[str, Any]:
        title = HTTPStatus(self.status).phrase
        members = {"status": self.status, "code": self.code, "detail": self.detail}
        located = {name: value for name, value in (("field", self.field), ("stage", self.stage)) if value}
        return {"type": "about:blank", "title": title, **members, **located}


def not_found(what: str) -> ProblemError:
    """The same error for what does not exist and for what the caller may not see, so that neither can be told."""
    detail = f"There is no such {what}, or this token may not see it. Check the name and the token."
    return ProblemError(404, f"{what.replace(' ', '_')}_not_found", detail)


def invalid(field: str, reason: str) -> ProblemError:
    return ProblemError(422, "invalid", f"`{field}` {reason}.", field=field)


def forbidden(detail: str) -> ProblemError:
    return ProblemError(403, "forbidden", detail)
