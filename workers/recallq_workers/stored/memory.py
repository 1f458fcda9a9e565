"""A bounded cache that a worker's threads share."""

import threading
from collections.abc import Hashable
from typing import Generic, Protocol, TypeVar

from cachetools import LRUCache


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


V = TypeVar("V", bound=Sized)
_ENTRY_BYTES = 800
"""About what the key and the Python objects around an entry's arrays take."""


class Memory(Generic[V]):
    def __init__(self, max_bytes: int) -> None:
        self._entries: LRUCache[Hashable, V] = LRUCache(max_bytes, lambda value: value.nbytes + _ENTRY_BYTES)
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> V | None:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: Hashable, value: V) -> None:
        if value.nbytes + _ENTRY_BYTES <= self._entries.maxsize:
            with self._lock:
                self._entries[key] = value
