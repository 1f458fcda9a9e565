"""A cache of bounded size that a worker's threads share."""

import threading
from collections.abc import Hashable, Mapping
from typing import Generic, Protocol, TypeVar


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


V = TypeVar("V", bound=Sized)
_ENTRY_BYTES = 600
"""About what the key and the Python objects around an entry's data take."""


class Memory(Generic[V]):
    """Two halves: when the newer is full the older is dropped, and what is used moves to the newer.

    That comes close to evicting the least recently used. A recall makes hundreds of look-ups, and here
    a hit is one dictionary access with no lock.
    """

    def __init__(self, max_bytes: int) -> None:
        self._half = self._room = max_bytes // 2
        self._newer: dict[Hashable, V] = {}
        self._older: dict[Hashable, V] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> V | None:
        value = self._newer.get(key)
        if value is None and (value := self._older.pop(key, None)) is not None:
            self.put(key, value)
        return value

    def put(self, key: Hashable, value: V) -> None:
        self.update({key: value})

    def update(self, entries: Mapping[Hashable, V]) -> None:
        with self._lock:
            for key, value in entries.items():
                replaced = self._newer.get(key)
                self._room -= value.nbytes + (_ENTRY_BYTES if replaced is None else -replaced.nbytes)
                if self._room < 0:
                    self._older, self._newer, self._room = self._newer, {}, self._half - value.nbytes
                self._newer[key] = value
