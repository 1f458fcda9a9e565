"""Passing vectors to and from PostgreSQL as `halfvec`, in binary.

The `pgvector` package makes the same bytes, but takes two to three times as long in each direction, and its adapters
need a look-up of the type on each connection.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import psycopg
from psycopg.adapt import Dumper
from psycopg.pq import Format

from recallq_workers.ranking.corpus import Vector


@dataclass(frozen=True, slots=True)
class HalfVec:
    """A parameter that its query casts, as `%b::halfvec`. So no connection has to look the type up."""

    values: Vector

    def __bytes__(self) -> bytes:
        return struct.pack(">HH", len(self.values), 0) + self.values.astype(">f2").tobytes()


@dataclass(frozen=True, slots=True)
class HalfVecArray:
    """Likewise, as `%b::halfvec[]`. PostgreSQL does not check the elements' type number for a type of an extension."""

    vectors: Sequence[HalfVec]

    def __bytes__(self) -> bytes:
        # One dimension, no nulls, no type number, and the length and first index of that dimension.
        header = struct.pack(">5i", 1, 0, 0, len(self.vectors), 1)
        return header + b"".join(struct.pack(">i", len(sent)) + sent for sent in map(bytes, self.vectors))


class _HalfVecDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: HalfVec | HalfVecArray) -> bytes:
        return bytes(obj)


psycopg.adapters.register_dumper(HalfVec, _HalfVecDumper)
psycopg.adapters.register_dumper(HalfVecArray, _HalfVecDumper)
