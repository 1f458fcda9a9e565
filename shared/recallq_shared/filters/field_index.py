"""One field of many records, sorted, so that a comparison takes a binary search and not a pass over the records."""

import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recallq_shared.filters.conditions import Comparison, Condition, evaluate
from recallq_shared.filters.paths import ByKey, Stored, split, split_column, values_of
from recallq_shared.filters.values import Column, Field, Key, Kind, keys_of


class FieldIndex:
    def __init__(self, kind: Kind, stored: Iterable[Stored]) -> None:
        rows_by_key: defaultdict[Key, list[int]] = defaultdict(list)
        for value, rows in stored:
            for key in set(keys_of(value, kind)):
                rows_by_key[key] += rows
        self._keys = sorted(rows_by_key)
        groups = [rows_by_key[key] for key in self._keys]
        self._rows = np.fromiter(chain.from_iterable(groups), np.int32)
        self._starts = np.fromiter(accumulate(map(len, groups), initial=0), np.int32)
        """The rows of the key at position n are `_rows[_starts[n] : _starts[n + 1]]`."""
        self.nbytes = self._rows.nbytes + self._starts.nbytes + sum(map(sys.getsizeof, (self._keys, *self._keys)))

    def rows(self, comparison: Comparison) -> NDArray[np.int32]:
        """Those that pass, in no order and perhaps more than once."""
        found = [self._rows[self._starts[first] : self._starts[end]] for first, end in self._ranges(comparison)]
        return np.concatenate([self._rows[:0], *found])

    def _ranges(self, comparison: Comparison) -> list[tuple[int, int]]:
        """The positions of the keys that pass, each range as its first and its end."""
        keys, operand = self._keys, comparison.operand
        match comparison.operator:
            case "in":
                firsts = ((bisect_left(keys, key), key) for key in operand)
                return [(at, at + 1) for at, key in firsts if at < len(keys) and keys[at] == key]
            case "gt":
                return [(bisect_right(keys, operand), len(keys))]
            case "gte":
                return [(bisect_left(keys, operand), len(keys))]
            case "lt":
                return [(0, bisect_left(keys, operand))]
            case "lte":
                return [(0, bisect_right(keys, operand))]
            case "prefix":
                return [(bisect_left(keys, operand), bisect_right(keys, operand, key=lambda key: key[: len(operand)]))]
            case "substring":
                return [(at, at + 1) for at, key in enumerate(keys) if operand in key]


def passing(condition: Condition, records: Sequence[Mapping[Column, Any]]) -> list[bool]:
    """Whether each record passes, for records that are tested only once."""
    children_of = cache(split)

    @cache
    def by_key(column: Column) -> ByKey:
        return split_column(column, ((record[column], [row]) for row, record in enumerate(records)))

    @cache
    def index(field: Field, kind: Kind) -> FieldIndex:
        return FieldIndex(kind, values_of(field, by_key(field.column), children_of))

    return list(evaluate(condition, len(records), lambda asked: index(asked.field, asked.kind).rows(asked)).tolist())
