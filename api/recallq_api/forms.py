"""The multipart form in which files are uploaded."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from recallq.wire.base import Id
from recallq.wire.files import MAX_FILE_BYTES, MAX_FILES
from recallq.wire.sources import Labels
from recallq_api import bodies
from recallq_shared.problems import ProblemError, invalid

_FRAMING_BYTES = 1_000_000
_FIELDS = {
    "file": {
        "type": "array",
        "items": {"type": "string", "contentMediaType": "application/octet-stream", "format": "binary"},
        "minItems": 1,
        "maxItems": MAX_FILES,
        "description": "Each part's filename, which may hold slashes, is the file's ID",
    },
    "labels": {"type": "string", "description": "JSON: the labels of a source, such as `scope`, for all the files"},
}
_FORM = {"type": "object", "properties": _FIELDS, "required": ["file"], "additionalProperties": False}
FORM_SCHEMA = {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}
_ID: TypeAdapter[str] = TypeAdapter(Id)
_LABELS = TypeAdapter(Labels)


@dataclass(slots=True)
class Form:
    files: dict[str, bytes] = field(default_factory=dict)
    labels: Labels = field(default_factory=Labels)
    warnings: list[str] = field(default_factory=list)


class _Parser(MultiPartParser):
    spool_max_size = 0
    """Uploads are never spooled to disk, where erasure could not reach them."""


async def read_form(request: Request) -> Form:
    form = Form()
    for name, part in (await _parts(request)).multi_items():
        data = part.encode() if isinstance(part, str) else part.file.read()
        if name == "labels":
            value, form.warnings = bodies.parse(data)
            form.labels = _valid(_LABELS, value, "labels")
        elif name == "file":
            _add(form, part.filename if isinstance(part, UploadFile) else None, data)
        else:
            detail = f"`{name[:80]}` is not a part of this form, which takes `file` and `labels`."
            raise ProblemError(422, "unknown_field", detail, field=name[:80])
    if not form.files:
        raise invalid("file", "is required")
    return form


async def _parts(request: Request) -> FormData:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        detail = "Send the files as multipart/form-data, as `curl -F file=@notes.pdf` does."
        raise ProblemError(415, "unsupported_media_type", detail, field="Content-Type")
    body = await bodies.read_bytes(request, MAX_FILE_BYTES + _FRAMING_BYTES)

    async def whole() -> AsyncGenerator[bytes]:
        yield body

    try:
        parts = await _Parser(request.headers, whole(), max_files=MAX_FILES + 1, max_fields=10).parse()
    except (MultiPartException, ValueError) as error:
        if str(error).startswith("Too many files"):
            raise _too_many() from None
        raise _malformed(str(error).rstrip(".")[:200]) from None
    if not body.rstrip(b"\r\n ").endswith(b"--"):  # the parser would drop the last file without a word
        raise _malformed("it stops before its closing boundary")
    return parts


def _add(form: Form, name: str | None, data: bytes) -> None:
    place = f"file[{len(form.files)}]"
    if not name:
        raise invalid(place, "needs a filename, which becomes its ID")
    if _valid(_ID, name, "file", len(form.files), "filename") in form.files:
        raise invalid(f"{place}.filename", "is that of an earlier file; give each its own")
    if len(data) > MAX_FILE_BYTES:
        detail = f"`{place}` is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it."
        raise ProblemError(413, "request_too_large", detail, field=place)
    if len(form.files) == MAX_FILES:
        raise _too_many()
    form.files[name] = data


def _valid(kind: TypeAdapter[Any], value: object, *place: str | int) -> Any:
    try:
        return kind.validate_python(value)
    except ValidationError as error:
        located = [found | {"loc": ("body", *place, *found["loc"])} for found in error.errors()]
        raise RequestValidationError(located) from None


def _too_many() -> ProblemError:
    detail = f"The form has more than the limit of {MAX_FILES:,} files. Send fewer in each request."
    return ProblemError(422, "limit_exceeded", detail, field="file")


def _malformed(reason: str) -> ProblemError:
    return ProblemError(400, "malformed_form", f"The body is not a multipart form: {reason}.", field="body")
