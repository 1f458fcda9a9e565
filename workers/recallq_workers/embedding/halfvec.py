"""Passing a vector to PostgreSQL as a `halfvec`, in binary."""

import struct
from dataclasses import dataclass

import psycopg
from psycopg.adapt import Dumper
from psycopg.pq import Format

from recallq_workers.corpus import Vector


@dataclass(frozen=True, slots=True)
class HalfVec:
    """A parameter that its query casts, as `%b::halfvec`. So no connection has to look the type up."""

    values: Vector

    def __bytes__(self) -> bytes:
        return struct.pack(">HH", len(self.values), 0) + self.values.astype(">f2").tobytes()


class _HalfVecDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: HalfVec) -> bytes:
        return bytes(obj)


psycopg.adapters.register_dumper(HalfVec, _HalfVecDumper)
