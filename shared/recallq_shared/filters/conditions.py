"""A condition is the one form to which every filter on a record's fields is reduced."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from recallq_shared.filters.values import Field, Key, Kind

Operator = Literal["in", "gt", "gte", "lt", "lte", "prefix", "substring"]


@dataclass(frozen=True, slots=True)
class Comparison:
    """It holds if any of the field's keys of this kind passes."""

    field: Field
    kind: Kind
    operator: Operator
    operand: Key
    """For `in`, a tuple of keys."""


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: "Condition"


Condition = Comparison | AllOf | Not
ALWAYS = AllOf(())


def all_of(parts: Iterable[Condition]) -> Condition:
    return AllOf(tuple(part for part in parts if part != ALWAYS))


def any_of(parts: Iterable[Condition]) -> Condition:
    return Not(AllOf(tuple(map(Not, parts))))


def comparisons(condition: Condition) -> Iterator[Comparison]:
    if isinstance(condition, Comparison):
        yield condition
    else:
        for part in condition.parts if isinstance(condition, AllOf) else [condition.part]:
            yield from comparisons(part)


def evaluate(condition: Condition, size: int, rows_of: Callable[[Comparison], NDArray[np.int32]]) -> NDArray[np.bool_]:
    """Whether each of `size` records passes. `rows_of` gives those that pass one comparison."""
    match condition:
        case Comparison():
            passes = np.zeros(size, np.bool_)
            passes[rows_of(condition)] = True
        case Not(part):
            passes = ~evaluate(part, size, rows_of)
        case AllOf(parts):
            passes = np.ones(size, np.bool_)
            for part in parts:
                passes &= evaluate(part, size, rows_of)
    return passes
