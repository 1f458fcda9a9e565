"""Reading a request's body: bounded, and with nothing in it that PostgreSQL cannot store."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fastapi import Request
from starlette.requests import ClientDisconnect

from recallq_api.errors import field_name
from recallq_shared.problems import ProblemError
from recallq_shared.text.storable import Path, storable

_SUSPECT = re.compile(rb"\\u0000|\\u[dD][89a-fA-F]|\xed[\xa0-\xbf]")
_MAX_WARNINGS = 20
_MAX_MEMBERS = 4096
"""More members than any valid object has. Without this limit, pydantic would build an error for each unknown one."""
MAX_VALUES = 2_000_000
MAX_CONTAINERS = 500_000
"""Objects and lists. Parsed, each takes about 70 bytes, though it may be written in 3."""
_SCAN_BYTES = 256 * 1024


async def read_bytes(request: Request, limit: int) -> bytes:
    too_large = ProblemError(
        413, "request_too_large", f"The body is over the limit of {limit // 2**20} MiB. Send less in each request."
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            size += len(chunk)
            if size > limit:
                raise too_large
            chunks.append(chunk)
    except ClientDisconnect:
        raise ProblemError(400, "incomplete_body", "The connection closed before the body was whole.") from None
    request.state.body_bytes = size
    return b"".join(chunks)


def parse(body: bytes) -> tuple[Any, list[str]]:
    """The JSON, in which each NUL and lone surrogate has become U+FFFD, and a warning for each field that had one."""
    warnings: list[str] = []

    def warn(path: Path, count: int) -> None:
        warnings.append(f"`{field_name(path)}`: {count} NUL or lone surrogate replaced with U+FFFD")

    try:
        check_size(body)
        value = json.loads(body, parse_constant=_refuse_constant, object_hook=_few_members)
        if _SUSPECT.search(body):
            value = storable(value, warn)
    except RecursionError:
        raise ProblemError(422, "limit_exceeded", "The body is nested too deeply.", field="body") from None
    except UnicodeDecodeError as error:
        raise _malformed(f"byte {error.start} is not UTF-8") from None
    except ValueError as error:
        raise _malformed(str(error)) from None
    return value, warnings[:_MAX_WARNINGS]


def check_size(body: bytes) -> None:
    """Refuse JSON with too many values, without building them. They can be counted only in UTF-8."""
    if not json.detect_encoding(body).startswith("utf-8"):
        raise _malformed("it is not in UTF-8")
    if len(body) <= MAX_CONTAINERS:
        return
    values = containers = 0
    for syntax in _outside_strings(body):
        values += syntax.count(b",")
        containers += syntax.count(b"{") + syntax.count(b"[")
        if values > MAX_VALUES or containers > MAX_CONTAINERS:
            detail = (
                f"The body has more than the limit of {MAX_VALUES:,} values, or of {MAX_CONTAINERS:,} objects and"
                " lists. Send less in each request."
            )
            raise ProblemError(422, "limit_exceeded", detail, field="body")


def _outside_strings(body: bytes) -> Iterator[bytes]:
    """The JSON with its strings left out, a piece at a time."""
    in_string, escape = False, b""
    for start in range(0, len(body), _SCAN_BYTES):
        piece = (escape + body[start : start + _SCAN_BYTES]).replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if piece.endswith(b"\\") else b""
        parts = piece.split(b'"')
        yield b"".join(parts[in_string::2])
        in_string ^= len(parts) % 2 == 0


def _malformed(reason: str) -> ProblemError:
    return ProblemError(400, "malformed_json", f"The body is not JSON: {reason}.", field="body")


def _few_members(members: dict[str, Any]) -> dict[str, Any]:
    if len(members) > _MAX_MEMBERS:
        detail = f"An object in the body has more than the limit of {_MAX_MEMBERS:,} fields."
        raise ProblemError(422, "limit_exceeded", detail, field="body")
    return members


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no JSON number")
