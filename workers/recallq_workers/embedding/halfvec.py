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


class _HalfVecDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: HalfVec) -> bytes:
        return struct.pack(">HH", len(obj.values), 0) + obj.values.astype(">f2").tobytes()


psycopg.adapters.register_dumper(HalfVec, _HalfVecDumper)
