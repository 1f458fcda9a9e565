"""The postings of a brain's newest items, taken from their descriptions.

After a write, every cached term may be behind. One read of the new items brings them all up to date, where reading
the terms again would take a round trip for each step of a recall.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from recallq_shared.jobs.plans import Plan
from recallq_shared.storage.changes import terms_of
from recallq_shared.storage.database import named_queries
from recallq_shared.storage.postings import packed
from recallq_workers.index.cache import BoundedCache
from recallq_workers.index.reader import Reader

SQL = named_queries(__file__)
MAX_NEW_ITEMS = 64
"""After more new items than this, it is cheaper to read the terms that are asked for."""
KEPT_BLOCKS = 64
_TERM_BYTES = 150


@dataclass(frozen=True, slots=True)
class _Block:
    after: int
    upto: int
    entries: Mapping[str, bytearray]


@dataclass(frozen=True, slots=True)
class RecentPostings:
    """Complete for the items after the ID `after`, and up to `upto`."""

    after: int
    upto: int
    blocks: tuple[_Block, ...] = ()

    def since(self, term: str, item: int) -> list[bytearray]:
        """The term's entries for all items after this one, and perhaps for a few before it."""
        found = []
        for block in reversed(self.blocks):
            if block.upto <= item:
                break
            if term in block.entries:
                found.append(block.entries[term])
        return found[::-1]


_recent: BoundedCache[RecentPostings] = BoundedCache(
    32 * 2**20, lambda recent: _TERM_BYTES * sum([len(block.entries) for block in recent.blocks])
)


def recent_postings(reader: Reader, plan: Plan) -> RecentPostings:
    """Up to the plan's last item, or beyond."""
    key, upto = (reader.cache_key, plan.generation), plan.view.last_item
    recent = _recent.get(key)
    if recent and recent.upto >= upto:
        return recent
    if recent and upto - recent.upto <= MAX_NEW_ITEMS:
        blocks = (*recent.blocks, _read(reader, plan, recent.upto))[-KEPT_BLOCKS:]
        recent = RecentPostings(blocks[0].after, upto, blocks)
    else:
        recent = RecentPostings(upto, upto)
    _recent.put(key, recent)
    return recent


def _read(reader: Reader, plan: Plan, after: int) -> _Block:
    asked = {"brain": plan.view.brain, "generation": plan.generation, "after": after, "upto": plan.view.last_item}
    described = ((item, terms_of(description)) for item, description in reader.rows(SQL["descriptions"], asked))
    return _Block(after, plan.view.last_item, packed(described))
