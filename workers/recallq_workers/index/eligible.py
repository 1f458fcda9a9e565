"""Which items a recall may see, as a mask, so that eligibility comes before ranking at the cost of an array look-up.

PostgreSQL judges scope, mode and time, and its verdicts are kept: at another epoch it is asked only about the new
items, and those that the epochs between touched. `filtering.py` then applies the filters whose values keep changing.
"""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass

import msgspec
import numpy as np

from recallq_shared.access.eligibility import Predicate, View, eligible, indexed
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.index.cache import BoundedCache
from recallq_workers.index.filtering import filtered
from recallq_workers.index.masks import Mask
from recallq_workers.index.reader import Reader

SQL = named_queries(__file__)
INDEXED_DIMENSIONS = ("user_id", "project")
MAX_LISTED_IDS = 2000
"""Up to this many items go into a query as a list, which lets it use the primary key. More go as a bitmap."""
_MEMBER = np.dtype([("id", ">i4"), ("length", ">i2")])


@dataclass(frozen=True, slots=True)
class _Verdicts:
    epoch: int
    latest_epoch: int
    mask: Mask

    def are_for(self, view: View) -> bool:
        return (self.epoch, self.latest_epoch) == (view.epoch, view.latest_epoch)


_verdicts: BoundedCache[_Verdicts] = BoundedCache(64 * 2**20, lambda verdicts: verdicts.mask.nbytes + 500)
_filtered: BoundedCache[Mask] = BoundedCache(16 * 2**20, lambda mask: mask.nbytes + 500)


def statistics_mask(reader: Reader, view: View, generation: int) -> Mask:
    key = (reader.cache_key, generation, view.filters.mode == "history", view.filters.snapshots)
    return _cached(key, view) or _ask(reader, view, key, indexed(view), has_index=False)


def eligibility_mask(reader: Reader, view: View) -> Mask:
    wider = view.without_condition()
    rules = (reader.cache_key, _encoded(wider))
    key, has_index = (*rules, view.last_expiry), any(name in view.filters.scope for name in INDEXED_DIMENSIONS)
    mask = _cached(key, view) or _ask(reader, wider, key, eligible(wider), has_index=has_index)
    if not view.filters.has_condition:
        return mask
    narrowed_key = (mask.serial, hashlib.blake2b(_encoded(view)).digest())
    if (narrowed := _filtered.get(narrowed_key)) is None:
        # An expiry can take a support from a claim, and changes nothing of a fragment that is still there.
        narrowed = filtered(reader, wider, key if view.has_claims else rules, mask, view.filters.condition())
        _filtered.put(narrowed_key, narrowed)
    return narrowed


def eligibility_predicate(reader: Reader, view: View) -> Predicate:
    """`eligibility_mask` as the condition on a row `i` of `items`."""
    rules = eligible(view.without_condition())
    if not view.filters.has_condition:
        return rules
    ids = eligibility_mask(reader, view).ids
    if len(ids) <= MAX_LISTED_IDS:
        return Predicate(f"{SQL['listed']} AND {rules.sql}", rules.params | {"passing": id_array(ids.tolist())})
    bits = np.zeros(view.last_item + 2, np.bool_)
    bits[ids] = True
    bitmap = {"passing": np.packbits(bits, bitorder="little").tobytes(), "past_last_item": view.last_item + 1}
    return Predicate(f"{SQL['in_bitmap']} AND {rules.sql}", rules.params | bitmap)


def _encoded(view: View) -> bytes:
    return msgspec.json.encode(view.filters, order="deterministic")


def _cached(key: Hashable, view: View) -> Mask | None:
    known = _verdicts.get(key)
    return known.mask if known and known.are_for(view) else None


def _ask(reader: Reader, view: View, key: Hashable, predicate: Predicate, *, has_index: bool) -> Mask:
    known, params = _verdicts.get(key), predicate.params
    # One user's items are fewer than what all the others have written since that user last asked.
    if known and has_index and _writes_between(known, view) > known.mask.count:
        known = None
    if known:
        params = params | {
            "first_new": known.mask.last_item + 1,
            "last_item": view.last_item,
            "since": min(known.epoch, view.epoch),
            "until": max(known.latest_epoch, view.latest_epoch),
        }
    # Planning costs more than reading a few changed items by key. But the best plan for a scan, or for the rules of
    # claims, depends on the values.
    query = SQL["changed" if known else "all"].format(predicate.sql)
    [(members, touched)] = reader.rows(query, params, replan=not known or view.has_claims)
    passed = np.frombuffer(members or b"", _MEMBER)
    ids, lengths = passed["id"].astype(np.int32), passed["length"].astype(np.uint16)
    if known:
        mask = known.mask.changed(view.last_item, np.frombuffer(touched or b"", ">i4").astype(np.int32), ids, lengths)
    else:
        mask = Mask.of(view.last_item, ids, lengths)
    _verdicts.put(key, _Verdicts(view.epoch, view.latest_epoch, mask))
    return mask


def _writes_between(known: _Verdicts, view: View) -> int:
    return abs(view.last_item - known.mask.last_item) + abs(view.epoch - known.epoch)
