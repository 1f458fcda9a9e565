"""The number under which a worker caches what it reads of a brain. It changes if the database goes back in time."""

import itertools
import threading
from dataclasses import dataclass
from datetime import datetime

from recallq_shared.access.eligibility import View
from recallq_shared.storage.database import Connection
from recallq_shared.storage.history import read_stamps
from recallq_workers.index.cache import BoundedCache


@dataclass(frozen=True, slots=True)
class _History:
    cache_key: int
    epoch: int
    """The newest epoch of which anything is cached under the key."""
    stamp: datetime


_histories: BoundedCache[_History] = BoundedCache(16 * 2**20, lambda _: 0)
_keys = itertools.count()
_lock = threading.Lock()


def cache_key_on(connection: Connection, view: View, *, is_primary: bool) -> int | None:
    """None if the view must not be read on this server.

    A server must have the view's epoch. It must also have the newest cached one, or the caches would mix two
    histories. A replica that lacks it is probably just behind. If the primary lacks it, the caches start afresh.
    """
    while True:
        known = _histories.get(view.brain)
        stamps = read_stamps(connection, view.brain, [view.latest_epoch, known.epoch if known else 0])
        stamp = stamps.get(view.latest_epoch)
        if stamp is None or view.stamp not in (None, stamp):
            return None
        if known and stamps.get(known.epoch) == known.stamp:
            if view.latest_epoch <= known.epoch:
                return known.cache_key
            key = known.cache_key
        elif known and not is_primary:
            return None
        else:
            key = next(_keys)
        with _lock:
            # Otherwise another thread has moved on meanwhile, to an epoch that this server was not asked about.
            if _histories.get(view.brain) is known:
                _histories.put(view.brain, _History(key, view.latest_epoch, stamp))
                return key
