"""Finding a field in many records at once, at a cost that depends only on the records that have it."""

import itertools
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from recallq_shared.filters.values import Column, Field

Stored = tuple[Any, Sequence[int]]
"""A value, and the rows that hold it."""
_serials = itertools.count()


class Values:
    """What the records hold at one path. It is kept packed, since Python's objects take ten times the memory."""

    def __init__(self, stored: list[Stored]) -> None:
        self._packed = pickle.dumps(stored)
        self.nbytes, self.serial = len(self._packed), next(_serials)

    def __iter__(self) -> Iterator[Stored]:
        yield from pickle.loads(self._packed)


ByKey = Mapping[str, Values]


def split_column(column: Column, stored: Iterable[Stored]) -> dict[str, Values]:
    """Null is a record without the column. A column other than `metadata` has one key, the empty one."""
    present = [(value, rows) for value, rows in stored if value is not None]
    return split(present) if column == "metadata" else {"": Values(present)}


def split(stored: Iterable[Stored]) -> dict[str, Values]:
    """What lies one step further in, by the name of the step."""
    found: defaultdict[str, list[Stored]] = defaultdict(list)
    for value, rows in stored:
        for name, child in _children(value):
            found[name].append((child, rows))
    return {name: Values(children) for name, children in found.items()}


def values_of(field: Field, by_key: ByKey, children_of: Callable[[Values], ByKey]) -> Iterator[Stored]:
    """`a.b` finds `{"a": {"b": 1}}`, `{"a": [{"b": 1}]}` and `{"a.b": 1}`; `a.0` finds a list's first member.

    `children_of` is `split` with a cache.
    """
    for name in filter(by_key.__contains__, field.top_level_keys):
        if name == field.key:
            yield from by_key[name]
        else:
            yield from values_of(field._replace(key=field.key[len(name) + 1 :]), children_of(by_key[name]), children_of)


def _children(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        for position, member in enumerate(value):
            yield str(position), member
            if isinstance(member, dict):
                yield from member.items()
