"""A run's result, as Redis keeps it."""

import zlib
from collections.abc import Set
from typing import Self

import msgspec


class StoredResult(msgspec.Struct, frozen=True, array_like=True):
    compressed: bytes
    """Results are most of what Redis holds, and one in the text format has each quote twice."""
    round_state: bytes
    rests_on: list[int]
    """The items that the result shows or names."""

    @classmethod
    def of(cls, body: bytes, round_state: bytes, rests_on: Set[int]) -> Self:
        return cls(zlib.compress(body, 1), round_state, list(rests_on))

    def body(self) -> bytes:
        return zlib.decompress(self.compressed)
