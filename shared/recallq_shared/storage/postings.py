"""The inverted index: for each term, the items that hold it, in blocks.

A block covers a fixed range of item IDs. So it cannot outgrow its cap, a write appends
to one block for each term, a purge knows which blocks to rewrite, and nothing needs compacting.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping

from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
BLOCK_ITEMS = 4096
ENTRY = struct.Struct("<iB")
"""An item's ID, and the term's count in it."""

Terms = Mapping[str, int]


def add(connection: Connection, brain_id: int, generation: int, items: Iterable[tuple[int, Terms]]) -> None:
    """Index items, in rising order, whose IDs are above all that the generation holds."""
    blocks: defaultdict[int, defaultdict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
    for item_id, terms in items:
        block = blocks[item_id // BLOCK_ITEMS]
        for term, count in terms.items():
            block[term] += ENTRY.pack(item_id, count)
    for number, block in blocks.items():
        terms_in_order = sorted(block)
        entries = [block[term] for term in terms_in_order]
        connection.execute(SQL["append"], [brain_id, generation, number, terms_in_order, entries])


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
        kept = [term for term, entries in left.items() if entries]
        connection.execute(SQL["append"], [brain_id, generation, number, kept, [left[term] for term in kept]])
