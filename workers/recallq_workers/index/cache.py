"""A cache of bounded size that a worker's threads share."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Generic, TypeVar

V = TypeVar("V")
_ENTRY_BYTES = 600
"""About what the key and the Python objects around an entry's data take."""


class BoundedCache(Generic[V]):
    """Two halves: when the newer is full the older is dropped, and what is used moves to the newer.

    That comes close to evicting the least recently used. A recall makes hundreds of look-ups, and here
    a hit is one dictionary access with no lock. The key of anything read from a brain starts with `Reader.cache_key`.
    """

    def __init__(self, max_bytes: int, bytes_of: Callable[[V], int]) -> None:
        self._bytes_of = bytes_of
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
                size, replaced = self._bytes_of(value), self._newer.get(key)
                self._room -= size + (_ENTRY_BYTES if replaced is None else -self._bytes_of(replaced))
                if self._room < 0:
                    self._older, self._newer, self._room = self._newer, {}, self._half - size
                self._newer[key] = value

    def each(self, within: Hashable, ids: Iterable[int], read: Callable[[list[int]], Mapping[int, V]]) -> dict[int, V]:
        """The cached value of each item, in the order of `ids`.

        `read` fetches those that are missing, and may omit some.
        """
        held = {item: self.get((within, item)) for item in ids}
        if unread := [item for item, value in held.items() if value is None]:
            fetched = read(unread)
            self.update({(within, item): value for item, value in fetched.items()})
            held.update(fetched)
        return {item: value for item, value in held.items() if value is not None}
