"""The two kinds of model, and the field types that they share."""

import json
import re
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError

MAX_REQUEST_BYTES = 32 * 1024 * 1024
MAX_TEXT_BYTES = 8 * 1024 * 1024
MAX_SOURCES = 1000
MAX_METADATA_BYTES = 16 * 1024
MAX_METADATA_DEPTH = 8
BRAIN_NAME = r"^[a-z0-9._-]{1,64}$"

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_DIGITS_OF_A_DATE = re.compile(r"\d{4}(?:\d\d){0,2}|\d{12}|\d{14}")
T = TypeVar("T")


def _failing_fast(schema: Any) -> Any:
    """A list stops at its first bad member. An error for each would take 700 times the body's size in memory."""
    if isinstance(schema, dict) and schema.get("type") == "list":
        schema["fail_fast"] = True
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            _failing_fast(part)
    return schema


class Request(BaseModel):
    """Sent to the service, which refuses a field that it does not know."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return _failing_fast(handler(source))


class Reply(BaseModel):
    """Sent by the service. A later release may add fields, and an earlier client keeps them."""

    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True, defer_build=True)


def size_of(text: str) -> int:
    """Its length in UTF-8. A lone surrogate counts as the U+FFFD that will replace it."""
    return len(text.encode(errors="surrogatepass"))


def at_most(limit: int) -> Callable[[str], str]:
    def check(text: str) -> str:
        if (size := size_of(text)) > limit:
            raise PydanticCustomError("limit_exceeded", f"is {size:,} bytes, and the limit is {limit:,}")
        return text

    return check


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _one_line(text: str) -> str:
    if _CONTROL.search(text):
        raise ValueError("must not hold a line break or another control character")
    return text


def _not_digits_of_a_date(moment: object) -> object:
    """Pydantic takes any number for a Unix time, which would put `2026` and `20260302` in 1970."""
    if isinstance(moment, str | int) and _DIGITS_OF_A_DATE.fullmatch(str(moment)):
        raise ValueError("must be written as 2026-03-02 or 2026-03-02T09:00:00Z")
    return moment


def _in_range(moment: datetime) -> datetime:
    if not 1 < moment.year < 9999:
        raise ValueError("must be in a year from 2 to 9998")
    if (offset := moment.utcoffset()) is None:
        return moment.replace(tzinfo=timezone.utc)
    # PostgreSQL refuses an offset of 16 hours or more.
    return moment if abs(offset) < timedelta(hours=16) else moment.astimezone(timezone.utc)


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(child, levels - 1) for child in children)


def small_json(metadata: dict[str, Any], levels: int = MAX_METADATA_DEPTH) -> dict[str, Any]:
    if _deeper_than(metadata, levels):
        raise PydanticCustomError("limit_exceeded", f"is nested deeper than the limit of {levels} levels")
    try:
        encoded = json.dumps(metadata, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    except TypeError as error:
        raise ValueError(f"must hold only JSON values: {error}") from error
    at_most(MAX_METADATA_BYTES)(encoded)
    return metadata


Id = Annotated[str, AfterValidator(not_blank), AfterValidator(at_most(512)), AfterValidator(_one_line)]
Label = Annotated[str, AfterValidator(at_most(2048))]
BrainName = Annotated[str, Field(pattern=BRAIN_NAME)]
Metadata = Annotated[dict[str, Any], AfterValidator(small_json)]
Moment = Annotated[datetime, BeforeValidator(_not_digits_of_a_date), AfterValidator(_in_range)]
"""A date or a time in ISO 8601. One without an offset is in UTC."""
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Page(Reply, Generic[T]):
    items: list[T]
    next: str | None = None
    """Pass it as `after` to get the next page. Null on the last."""


class Problem(Reply):
    """An error, as in RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    """Stable: programs may act on it."""
    detail: str
    """What happened and what to do."""
    field: str | None = None
    stage: str | None = None
