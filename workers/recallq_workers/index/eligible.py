"""Which items a recall may see, as a mask, so that eligibility comes before ranking at the cost of an array look-up.

PostgreSQL judges scope, mode and time, and its verdicts are kept: at another epoch it is asked only about the new
items, those that the epochs between touched, and those that have expired. `filtering.py` then applies the filters whose
values keep changing.
"""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from recallq_shared.access.eligibility import Predicate, View, eligible
from recallq_shared.storage.changes import NEVER
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.index.filtering import filtered
from recallq_workers.index.masks import Mask, ids_in
from recallq_workers.index.mirror import Kept, Mirror
from recallq_workers.index.reader import Reader

SQL = named_queries(__file__)
INDEXED_DIMENSIONS = ("user_id", "project")
MAX_LISTED_IDS = 2000
"""Up to this many items go into a query as a list, which lets it use the primary key. More go as a bitmap."""
SCAN_OVERHEAD = 1000
"""Planning a scan of a scope costs about as much as judging this many items."""


@dataclass(frozen=True, slots=True)
class _Verdicts:
    view: View
    mask: Mask

    def are_at(self, view: View) -> bool:
        return (self.view.epoch, self.view.latest_epoch) == (view.epoch, view.latest_epoch)


class Statistics(NamedTuple):
    """The items that word statistics are counted over. Scope and filters do not change them."""

    mask: Mask
    mean_length: float


class _Judged(Kept[_Verdicts]):
    """By scope and mode."""


class _Counted(Kept[Statistics]):
    most = 4


class _Narrowed(Kept[Mask]):
    """By filter, for the later stages of the recalls in flight."""

    most = 16


def statistics(mirror: Mirror, view: View) -> Statistics:
    kept = mirror.part(_Counted)
    key = (view.epoch, view.latest_epoch, view.filters.mode == "history", view.filters.snapshots)
    if (found := kept.get(key)) is None:
        counted = mirror.columns.counted(view)
        mask, words = Mask.of_flags(counted), (mirror.columns.length[: len(counted)] * counted).sum(dtype=np.int64)
        found = Statistics(mask, int(words) / mask.count if mask.count else 1.0)
        kept.put(key, found, mask.nbytes)
    return found


def eligibility_mask(reader: Reader, view: View) -> Mask:
    has_condition = view.filters.has_condition
    wider = view.without_condition() if has_condition else view
    # Time alone can change any claim's verdict, and take a support from it. Of other items it only removes the expired.
    key = (_encoded(wider), view.has_claims, view.last_expiry if view.has_claims else None)
    mask = _unconditional_mask(reader, wider, key)
    if not has_condition:
        return mask
    kept, narrowed_key = reader.mirror.part(_Narrowed), (mask.serial, hashlib.blake2b(_encoded(view)).digest())
    if (narrowed := kept.get(narrowed_key)) is None:
        narrowed = filtered(reader, wider, key, mask, view.filters.condition())
        kept.put(narrowed_key, narrowed, narrowed.nbytes)
    return narrowed


def eligibility_predicate(reader: Reader, view: View) -> Predicate:
    """`eligibility_mask` as the condition on a row `i` of `items`."""
    rules = eligible(view.without_condition())
    if not view.filters.has_condition:
        return rules
    mask = eligibility_mask(reader, view)
    if mask.count <= MAX_LISTED_IDS:
        return Predicate(f"{SQL['listed']} AND {rules.sql}", rules.params | {"passing": id_array(mask.ids.tolist())})
    bitmap = {"passing": np.packbits(mask.flags, bitorder="little").tobytes(), "past_last_item": view.last_item + 1}
    return Predicate(f"{SQL['in_bitmap']} AND {rules.sql}", rules.params | bitmap)


def _encoded(view: View) -> bytes:
    return msgspec.json.encode(view.filters, order="deterministic")


def _unconditional_mask(reader: Reader, view: View, key: Hashable) -> Mask:
    kept = reader.mirror.part(_Judged)
    known = kept.get(key)
    passed_an_expiry = known is not None and known.view.last_expiry != view.last_expiry
    if known and known.are_at(view) and not passed_an_expiry:
        return known.mask
    # One user's items may be fewer than what all the others have written since that user last asked.
    has_index = any(name in view.filters.scope for name in INDEXED_DIMENSIONS)
    if known and has_index and _writes_between(known, view) > known.mask.count + SCAN_OVERHEAD:
        known = None
    mask = _ask(reader, view, known, with_expired=passed_an_expiry)
    kept.put(key, _Verdicts(view, mask), mask.nbytes)
    return mask


def _ask(reader: Reader, view: View, known: _Verdicts | None, *, with_expired: bool) -> Mask:
    predicate = eligible(view)
    params = predicate.params
    if known:
        params = params | {
            "first_new": known.mask.last_item + 1,
            "last_item": view.last_item,
            "since": min(known.view.epoch, view.epoch),
            # An expired source may have been purged since, and then only the later epochs name its items.
            "until": NEVER if with_expired else max(known.view.latest_epoch, view.latest_epoch),
            "expired_by": max(known.view.now, view.now) if with_expired else None,
        }
    # Planning costs more than reading a few changed items by key. But the best plan for a scan, or for the rules of
    # claims, depends on the values.
    query = SQL["changed" if known else "all"].format(predicate.sql)
    [(members, touched)] = reader.rows(query, params, replan=not known or view.has_claims)
    if known:
        return known.mask.changed(view.last_item, ids_in(touched), ids_in(members))
    return Mask.of(view.last_item, ids_in(members))


def _writes_between(known: _Verdicts, view: View) -> int:
    return abs(view.last_item - known.mask.last_item) + abs(view.epoch - known.view.epoch)
