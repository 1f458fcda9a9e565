"""Applying a recall's condition in the worker, so that a filter whose values keep changing costs PostgreSQL nothing.

The items of a mask are split into batches. Each column of a batch is read once, when a filter first names it, and
split by key. A field's sorted index is then made from only the items that have it. After a write, only the new items
and the claims that it touched are read again.
"""

from collections.abc import Hashable, Set
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np
from numpy.typing import NDArray

from recallq_shared.access import eligibility
from recallq_shared.access.eligibility import View
from recallq_shared.checkpoints import checkpoint
from recallq_shared.filters.conditions import Comparison, Condition, comparisons, evaluate
from recallq_shared.filters.field_index import FieldIndex
from recallq_shared.filters.paths import ByKey, Stored, Values, split, split_column, values_of
from recallq_shared.filters.values import Column, Field
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.index.masks import Flags, Ids, Mask
from recallq_workers.index.mirror import Kept
from recallq_workers.index.reader import Reader

SQL = named_queries(__file__)
BATCH_ITEMS = 8192
SMALL_BATCH_ITEMS = 32
"""A batch of up to this many is always read again with the items that follow it."""
WHOLE_METADATA_BYTES = 512
"""Of longer metadata, only the values that filters have named are read, and the names of the rest."""
_SUPPORT_BITS = 32


@dataclass(frozen=True, slots=True)
class _Batch:
    view: View
    """The read point at which its fields are read."""
    records: NDArray[np.int64]
    """Ascending: an item's ID in the high bits, and for a claim the position of a support in the low ones."""
    items: Ids
    """Those whose verdict comes from this batch. An item that is read again moves to a later one."""
    splits: Kept["_Split"] = field(default_factory=Kept)
    indexes: Kept[FieldIndex] = field(default_factory=Kept)

    @property
    def nbytes(self) -> int:
        return self.records.nbytes + self.items.nbytes + self.splits.nbytes + self.indexes.nbytes + 2000


@dataclass(frozen=True, slots=True)
class _Batches:
    view: View
    mask_serial: int
    batches: list[_Batch]


@dataclass(frozen=True, slots=True)
class _Split:
    """A batch's column, or what lies under one of its keys."""

    by_key: ByKey
    asked: Set[str] = frozenset()
    """The keys that filters had named when it was read."""
    unread: Set[str] = frozenset()
    """The keys that are left out of `by_key`, because they are in long metadata and were not asked for."""

    @property
    def nbytes(self) -> int:
        return sum(values.nbytes + 300 for values in self.by_key.values()) + 100 * len(self.unread)


class _Fields(Kept[_Batches]):
    """By scope and mode."""


def filtered(reader: Reader, view: View, key: Hashable, mask: Mask, condition: Condition) -> Mask:
    """The items of the mask that pass. `key` names the mask from one epoch to the next."""
    if not mask.count:
        return mask
    kept = reader.mirror.part(_Fields)
    held = kept.get(key)
    if not held or held.mask_serial != mask.serial:
        held = _Batches(view, mask.serial, _batches_of(reader, view, held, mask))
    try:
        return mask.where([(batch.items, _passes(reader, batch, condition)) for batch in held.batches])
    finally:
        # Also if time ran out, so that the next recall has less to read.
        kept.put(key, held, sum([batch.nbytes for batch in held.batches]))


def _passes(reader: Reader, batch: _Batch, condition: Condition) -> Flags:
    """For each of the batch's items."""

    def children_of(values: Values) -> ByKey:
        if (held := batch.splits.get(values.serial)) is None:
            held = _Split(split(values))
            batch.splits.put(values.serial, held, held.nbytes)
        return held.by_key

    def rows_of(comparison: Comparison) -> NDArray[np.int32]:
        named, kind = comparison.field, comparison.kind
        checkpoint()
        if (index := batch.indexes.get((named, kind))) is None:
            index = FieldIndex(kind, values_of(named, _column(reader, batch, named, condition), children_of))
            batch.indexes.put((named, kind), index, index.nbytes + 1000)
        return index.rows(comparison)

    passes = evaluate(condition, len(batch.records), rows_of)
    if not batch.view.has_claims and len(batch.items) == len(batch.records):
        return passes
    # A claim passes only if all its supports do.
    passed, failed = _items_of(batch.records[passes]), _items_of(batch.records[~passes])
    return np.isin(batch.items, passed) & ~np.isin(batch.items, failed)


def _column(reader: Reader, batch: _Batch, named: Field, condition: Condition) -> ByKey:
    """If the field must be read, the condition's other keys are read with it."""
    held = batch.splits.get(named.column)
    if held and held.unread.isdisjoint(named.top_level_keys):
        return held.by_key
    asked = {key for comparison in comparisons(condition) for key in comparison.field.top_level_keys}
    asked |= held.asked & held.by_key.keys() if held else set()
    read = _read(reader, batch.view, np.unique(_items_of(batch.records)), named.column, asked)
    row_of = {record: row for row, record in enumerate(batch.records.tolist())}
    stored = ((value, [row_of[record] for record in records if record in row_of]) for (value, records), _ in read)
    unread = {key for (value, _), is_long in read if is_long for key in value} - asked
    by_key = {key: values for key, values in split_column(named.column, stored).items() if key not in unread}
    held = _Split(by_key, asked, unread)
    batch.splits.put(named.column, held, held.nbytes)
    return by_key


def _batches_of(reader: Reader, view: View, held: _Batches | None, mask: Mask) -> list[_Batch]:
    batches = _still_true(reader, view, held, mask) if held else []
    unread = (mask.without(np.concatenate([batch.items for batch in batches])) if batches else mask).ids
    # Small batches are merged as they double, so an item is read again only a few times, and batches stay few.
    while batches and 0 < len(unread) < BATCH_ITEMS // 2 and len(batches[-1].items) <= len(unread) + SMALL_BATCH_ITEMS:
        unread = np.union1d(unread, batches.pop().items)
    for first in range(0, len(unread), BATCH_ITEMS):
        items = unread[first : first + BATCH_ITEMS]
        batches.append(_Batch(view, _records(reader, view, items), items))
    return batches


def _still_true(reader: Reader, view: View, held: _Batches, mask: Mask) -> list[_Batch]:
    """The batches, less the items that have left the mask or whose fields may have changed."""
    if view.has_claims:
        # A fragment's fields never change. A claim's follow the sources that support it.
        changed_at = reader.mirror.columns.changed_at[: mask.last_item + 1]
        since = held.view.latest_epoch if held.view.epoch == view.epoch else min(held.view.epoch, view.epoch)
        mask = mask.without((changed_at > since).nonzero()[0])
    # This recall's replica may not yet have the items of a batch that a later recall made.
    usable = [batch for batch in held.batches if batch.view.latest_epoch <= view.latest_epoch]
    kept = [replace(batch, items=batch.items[mask.among(batch.items)]) for batch in usable]
    # A batch that has lost most of its items is dropped, and the rest of them are read again.
    return [now for before, now in zip(usable, kept, strict=True) if len(now.items) * 32 > len(before.records)]


def _records(reader: Reader, view: View, items: Ids) -> NDArray[np.int64]:
    if not view.has_claims:
        return items.astype(np.int64) << _SUPPORT_BITS
    read = _read(reader, view, items, "collection", set())
    return np.array(sorted(record for (_, records), _ in read for record in records), np.int64)


def _read(reader: Reader, view: View, items: Ids, column: Column, keys: Set[str]) -> list[tuple[Stored, bool]]:
    """Each value of the column with the records that have it, and whether it is long metadata.

    In that, any key that is not one of `keys` has null for its value.
    """
    query = SQL["values"].format(
        of_item=SQL[f"{column}_of_item"],
        of_support=SQL[f"{column}_of_support"],
        revision=eligibility.SQL["revision"],
        supports=eligibility.supports(),
    )
    params = {"ids": id_array(items.tolist()), "keys": list(keys), "longest": WHOLE_METADATA_BYTES}
    return [
        ((value and msgspec.json.decode(value), np.frombuffer(records, ">i8").tolist()), is_long)
        for value, records, is_long in reader.rows(query, eligibility.parameters(view) | params)
    ]


def _items_of(records: NDArray[np.int64]) -> Ids:
    return (records >> _SUPPORT_BITS).astype(np.int32)
