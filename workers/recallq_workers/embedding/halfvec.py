"""Passing vectors to and from PostgreSQL as `halfvec`, in binary.

The `pgvector` package makes the same bytes, but takes two to three times as long in each direction, and its adapters
need a look-up of the type on each connection.
"""

import struct
from dataclasses import dataclass

import numpy as np
import psycopg
from numpy.typing import NDArray
from psycopg.adapt import Dumper
from psycopg.pq import Format

from recallq_workers.ranking.corpus import Vector


@dataclass(frozen=True, slots=True)
class HalfVec:
    """A parameter that its query casts, as `%b::halfvec`. So no connection has to look the type up."""

    values: Vector

    def __bytes__(self) -> bytes:
        return struct.pack(">HH", len(self.values), 0) + self.values.astype(">f2").tobytes()


def from_wire(sent: bytes) -> NDArray[np.float16]:
    """From what `halfvec_send` gives."""
    return np.frombuffer(sent, ">f2", offset=4)


class _HalfVecDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: HalfVec) -> bytes:
        return bytes(obj)


psycopg.adapters.register_dumper(HalfVec, _HalfVecDumper)
