"""The values that a filter can compare: finding them in stored JSON, and giving each a key that sorts."""

import json
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal, NamedTuple

Column = Literal["metadata", "collection", "source_id", "occurred_at"]
Kind = Literal["present", "json", "member", "whole_text", "text", "number", "time"]
"""Which of a field's values are compared, and as what. `keys_of` defines each."""
Key = Any
"""Text or a number. All the keys of one kind can be compared with each other."""

_ISO_8601 = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?", re.ASCII)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Field(NamedTuple):
    """A column, or one key of `metadata`."""

    column: Column
    key: str = ""
    nested: bool = False
    """Whether a dot in the key may also step into an object or a list."""

    @property
    def top_level_keys(self) -> list[str]:
        """The keys of the metadata under which the field's values may lie."""
        dots = [at for at, character in enumerate(self.key) if character == "." and self.nested]
        return [self.key[:end] for end in (*dots, len(self.key))]


def keys_of(value: Any, kind: Kind) -> list[Key]:
    """What one stored value is found under. As in MongoDB, a list is also found under each of its members."""
    members = value if isinstance(value, list) else []
    match kind:
        case "present":
            return [True]
        case "json":
            return [json_key(each) for each in (value, *members)]
        case "member":
            return [json_key(each) for each in members]
        case "whole_text":
            return [value] if isinstance(value, str) else []
        case "text":
            return [each for each in (value, *members) if isinstance(each, str)]
        case "number":
            return [_exact(each) for each in (value, *members) if is_number(each)]
        case "time":
            return [key for each in (value, *members) if (key := time_key(each)) is not None]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def json_key(value: Any) -> str:
    """The same for equal JSON values: the order of an object's keys does not count, and 1.0 is 1."""
    return json.dumps(_exact(value), sort_keys=True, ensure_ascii=False)


def looks_like_a_time(value: object) -> bool:
    return isinstance(value, str) and _ISO_8601.fullmatch(value) is not None


def time_key(value: Any) -> int | None:
    """Microseconds since 1970, or None if the value is no time. A time without an offset is in UTC."""
    try:
        moment = datetime.fromisoformat(value) if looks_like_a_time(value) else value
    except ValueError:
        return None
    if not isinstance(moment, datetime):
        return None
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _UNIX_EPOCH) // _MICROSECOND


def _exact(value: Any) -> Any:
    """With whole floats as integers. It goes by their decimal digits, as PostgreSQL does when it stores 1e30."""
    if isinstance(value, float) and value.is_integer():
        return int(Decimal(repr(value)))
    if isinstance(value, dict):
        return {name: _exact(child) for name, child in value.items()}
    return [_exact(member) for member in value] if isinstance(value, list) else value
