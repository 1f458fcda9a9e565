"""The number under which a worker caches what it reads of a brain. It changes if the database goes back in time."""

import itertools
import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime

from recallq_shared.access.eligibility import View
from recallq_shared.storage.database import Connection
from recallq_shared.storage.sessions import server_of
from recallq_shared.storage.timeline import read_stamps
from recallq_workers.index.cache import BoundedCache

REMEMBERED_EPOCHS = 16


@dataclass(frozen=True, slots=True)
class _Timeline:
    cache_key: int
    stamps: Mapping[int, datetime]
    """Of the newest epochs at which recalls have read under the key."""
    servers: frozenset[Hashable] = frozenset()
    """Those that have been seen to have all these epochs."""

    def has(self, view: View) -> bool:
        return view.stamp is not None and self.stamps.get(view.latest_epoch) == view.stamp

    def seen_on(self, server: Hashable, epoch: int, stamp: datetime) -> "_Timeline":
        stamps = dict(sorted({**self.stamps, epoch: stamp}.items())[-REMEMBERED_EPOCHS:])
        others = self.servers if epoch <= max(self.stamps, default=0) else frozenset()
        return _Timeline(self.cache_key, stamps, others | {server} - {None})


_timelines: BoundedCache[_Timeline] = BoundedCache(16 * 2**20, lambda timeline: 100 * len(timeline.stamps))
_keys = itertools.count()
_lock = threading.Lock()


def known_cache_key(view: View) -> int | None:
    """The key, if an earlier stage has read at the view's epoch. What is cached can then be used with no server."""
    known = _timelines.get(view.brain)
    return known.cache_key if known and known.has(view) else None


def cache_key_on(connection: Connection, view: View, *, is_primary: bool) -> int | None:
    """None if the view must not be read on this server.

    A server must have the view's epoch. It must also have the newest cached one, or the caches would mix two
    timelines. A replica that lacks it is probably just behind. If the primary lacks it, the caches start afresh.
    """
    server = server_of(connection)
    while True:
        known = _timelines.get(view.brain)
        if known and known.has(view) and server in known.servers:
            return known.cache_key
        newest = max(known.stamps) if known else 0
        stamps = read_stamps(connection, view.brain, [view.latest_epoch, newest])
        stamp = stamps.get(view.latest_epoch)
        if stamp is None or view.stamp not in (None, stamp):
            return None
        if known and stamps.get(newest) == known.stamps[newest]:
            timeline = known
        elif known and not is_primary:
            return None
        else:
            timeline = _Timeline(next(_keys), {})
        with _lock:
            # Otherwise another thread has moved on meanwhile, to an epoch that this server was not asked about.
            if _timelines.get(view.brain) is known:
                _timelines.put(view.brain, timeline.seen_on(server, view.latest_epoch, stamp))
                return timeline.cache_key
