"""Parsing `where` and `metadata`. The operators mean what they do in MongoDB; docs/recall.md has the rules."""

from collections.abc import Iterator
from typing import Any

from recallq_shared.filters.conditions import Comparison, Condition, Not, Operator, all_of, any_of, comparisons
from recallq_shared.filters.values import Field, Kind, is_number, json_key, keys_of, looks_like_a_time, time_key
from recallq_shared.problems import ProblemError, invalid

MAX_DEPTH = 8
MAX_OPERATORS = 100
MAX_KEYS = 16
"""A worker reads each key of the metadata once, at its first use."""
MAX_KEY_BYTES = 512

_RANGES: dict[str, Operator] = {"$gt": "gt", "$gte": "gte", "$lt": "lt", "$lte": "lte"}
_ON_A_KEY = ("$eq", "$ne", *_RANGES, "$in", "$nin", "$contains", "$exists", "$not")
_OTHER_PRODUCTS = ("$all", "$elemMatch", "$nor", "$not_contains", "$regex", "$size")
_OPERATORS = {*_ON_A_KEY, "$and", "$or", *_OTHER_PRODUCTS}
"""Other names that start with `$`, such as `$ref`, are ordinary in stored JSON."""


def parse_metadata(metadata: dict[str, Any]) -> Condition:
    """Each key, taken as it is written, has the value or a list that holds it."""
    if operator := next(_operators_in(metadata), None):
        reason = f"matches plain values, and `{operator}` is an operator. Send this filter as `where`"
        raise invalid("metadata", reason)
    return all_of(
        Comparison(Field("metadata", key), "json", "in", (json_key(value),)) for key, value in metadata.items()
    )


def parse_where(where: dict[str, Any]) -> Condition:
    condition = _Parser().filter(where, "where", depth=0)
    if (keys := len({comparison.field for comparison in comparisons(condition)})) > MAX_KEYS:
        raise _too_much(f"names {keys} different keys, and the limit is {MAX_KEYS}")
    return condition


class _Parser:
    """Each method is told its `place` in the request, for errors: `where.$or[1].sev`."""

    def __init__(self) -> None:
        self._operators = 0

    def filter(self, where: Any, place: str, depth: int) -> Condition:
        if not isinstance(where, dict) or (depth and not where):
            raise invalid(place, 'must be an object with a condition, such as {"team": "infra"}')
        return all_of(self._entry(name, value, f"{place}.{name[:80]}", depth) for name, value in where.items())

    def _entry(self, name: str, value: Any, place: str, depth: int) -> Condition:
        if not name.startswith("$"):
            if len(name.encode(errors="surrogatepass")) > MAX_KEY_BYTES:
                raise _too_much(f"has a key longer than the limit of {MAX_KEY_BYTES} bytes")
            return self._on_key(Field("metadata", name, nested=True), value, place, depth)
        self._count(depth + 1)
        if name == "$not":
            return Not(self.filter(value, place, depth + 1))
        if name not in ("$and", "$or"):
            raise invalid(place, 'must be a key, `$and`, `$or` or `$not`. Compare a key as in {"sev": {"$gte": 3}}')
        if not isinstance(value, list) or not value:
            raise invalid(place, "must be a list of one or more filters")
        parts = [self.filter(part, f"{place}[{at}]", depth + 1) for at, part in enumerate(value)]
        return all_of(parts) if name == "$and" else any_of(parts)

    def _on_key(self, field: Field, value: Any, place: str, depth: int) -> Condition:
        if not _has_operators(value):
            return self._operator(field, "$eq", value, place, depth)
        return all_of(
            self._operator(field, name, operand, f"{place}.{name[:80]}", depth) for name, operand in value.items()
        )

    def _operator(self, field: Field, name: str, operand: Any, place: str, depth: int) -> Condition:
        self._count(depth + (name == "$not"))
        if name not in _ON_A_KEY:
            raise invalid(place, f"is not an operator on a key. These are: {', '.join(_ON_A_KEY)}")
        if name == "$not":
            if not _has_operators(operand):
                raise invalid(place, 'must hold operators, as in {"$not": {"$gt": 3}}. For one value, use `$ne`')
            return Not(self._on_key(field, operand, place, depth + 1))
        if operator := next(_operators_in(operand), None):
            raise invalid(place, f'has `{operator}` inside a value. Name a nested key with dots: {{"a.b": {{...}}}}')
        if name in _RANGES:
            return _range(field, _RANGES[name], operand, place)
        if name == "$contains":
            return _contains(field, operand)
        if name == "$exists":
            if not isinstance(operand, bool):
                raise invalid(place, "must be true or false")
            return _exists(field) if operand else Not(_exists(field))
        if name in ("$in", "$nin") and not isinstance(operand, list):
            raise invalid(place, "must be a list")
        equal = _equals_any(field, operand if name in ("$in", "$nin") else [operand])
        return Not(equal) if name in ("$ne", "$nin") else equal

    def _count(self, depth: int) -> None:
        self._operators += 1
        if self._operators > MAX_OPERATORS:
            raise _too_much(f"has more than the limit of {MAX_OPERATORS} operators. Put a key's values in one `$in`")
        if depth > MAX_DEPTH:
            raise _too_much(f"nests `$and`, `$or` and `$not` deeper than the limit of {MAX_DEPTH} levels")


def _exists(field: Field) -> Condition:
    return Comparison(field, "present", "in", (True,))


def _equals_any(field: Field, values: list[Any]) -> Condition:
    """Times are equal if they are the same instant, and null also stands for a key that is missing."""
    keys: dict[Kind, tuple[Any, ...]] = {
        "time": tuple(key for value in values if (key := time_key(value)) is not None),
        "json": tuple(json_key(value) for value in values if time_key(value) is None),
    }
    parts = [Comparison(field, kind, "in", wanted) for kind, wanted in keys.items() if wanted]
    return any_of([*parts, Not(_exists(field))] if None in values else parts)


def _range(field: Field, operator: Operator, operand: Any, place: str) -> Condition:
    kind: Kind = "number" if is_number(operand) else "time" if looks_like_a_time(operand) else "text"
    if isinstance(operand, list) or not (keys := keys_of(operand, kind)):
        raise invalid(place, "is not a real date" if kind == "time" else "must be a number, an ISO 8601 time or text")
    return Comparison(field, kind, operator, keys[0])


def _contains(field: Field, operand: Any) -> Condition:
    in_list = Comparison(field, "member", "in", (json_key(operand),))
    if not isinstance(operand, str):
        return in_list
    return any_of([in_list, Comparison(field, "whole_text", "substring", operand)])


def _has_operators(value: Any) -> bool:
    return isinstance(value, dict) and any(name.startswith("$") for name in value)


def _operators_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (name for name in value if name in _OPERATORS)
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _operators_in(child)


def _too_much(reason: str) -> ProblemError:
    return ProblemError(422, "limit_exceeded", f"`where` {reason}.", field="where")
