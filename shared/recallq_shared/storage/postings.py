"""The inverted index: for each term, the items that hold it, in blocks.

A block covers a fixed range of item IDs. So it cannot outgrow its cap, a write appends
to one block for each term, a purge knows which blocks to rewrite, and nothing needs compacting.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import TypeVar

from recallq_shared.storage.database import Connection, named_queries
from recallq_shared.storage.parameters import as_json

SQL = named_queries(__file__)
BLOCK_ITEMS = 4096
ENTRY = struct.Struct("<iB")
"""An item's ID, and the term's count in it."""

Terms = Mapping[str, int]
T = TypeVar("T")


def add(connection: Connection, brain_id: int, generation: int, items: Iterable[tuple[int, Terms]]) -> None:
    """Index items, in rising order, whose IDs are above all that the generation holds."""
    for block, in_block in by_block(items):
        _append(connection, brain_id, generation, block, packed(in_block))


def by_block(items: Iterable[tuple[int, T]]) -> Iterator[tuple[int, list[tuple[int, T]]]]:
    """Each block's number, with those of the items that it covers. They must be in rising order."""
    return ((block, list(group)) for block, group in groupby(items, lambda item: item[0] // BLOCK_ITEMS))


def packed(items: Iterable[tuple[int, Terms]]) -> dict[str, bytearray]:
    """Each term's entries, in the order of the table's index."""
    entries: defaultdict[str, bytearray] = defaultdict(bytearray)
    for item_id, terms in items:
        for term, count in terms.items():
            entries[term] += ENTRY.pack(item_id, count)
    return {term: entries[term] for term in sorted(entries)}


def remove(connection: Connection, brain_id: int, generation: int, items: Iterable[tuple[int, Terms]]) -> None:
    """Take items out, and with them every term that no other item in their block holds."""
    gone: set[int] = set()
    blocks: defaultdict[int, set[str]] = defaultdict(set)
    for item_id, terms in items:
        gone.add(item_id)
        blocks[item_id // BLOCK_ITEMS].update(terms)
    for number, terms_held in blocks.items():
        taken = connection.execute(SQL["take"], [brain_id, generation, number, list(terms_held)], binary=True)
        left = {
            term: b"".join(ENTRY.pack(*entry) for entry in ENTRY.iter_unpack(entries) if entry[0] not in gone)
            for term, entries in taken
        }
        _append(connection, brain_id, generation, number, {term: entries for term, entries in left.items() if entries})


def _append(
    connection: Connection, brain_id: int, generation: int, block: int, entries: Mapping[str, bytes | bytearray]
) -> None:
    place = {"brain": brain_id, "generation": generation, "block": block}
    connection.execute(SQL["append"], place | {"postings": as_json(entries)})
