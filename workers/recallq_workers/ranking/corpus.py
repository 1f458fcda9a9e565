"""What a channel may read: one brain, at one epoch, as one caller may see it."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from functools import wraps
from typing import Literal, Protocol, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from recallq_shared.sources.roles import Role

Vector = NDArray[np.float32]
T = TypeVar("T")


class Mention(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A name in an item. It is a pure function of one source; links are worked out at recall time."""

    term: str
    """The index term under which items that share the name are found."""
    label: str
    """The name as it was written."""
    role: str
    """How the item stands to the name: it is about it, mentions it, links to it, and so on."""
    relation: str = ""
    other: str = ""
    """The term at the far end of an alias, or of a relation that a writer recorded."""


class Item(msgspec.Struct, frozen=True, dict=True):
    """Something recallable: a fragment, a claim's revision or a code fact."""

    id: int
    """Its number in the brain. Numbers follow arrival, so they never break a tie; `key` does."""
    key: str
    """The ID that callers see."""
    kind: Literal["fragment", "claim", "code"]
    source: str
    """The caller's ID for its source."""
    position: int
    """Its place among the fragments of its source, from 0."""
    text: str
    title: str | None
    heading: str | None
    message_id: str | None
    speaker: str | None
    occurred_at: datetime | None
    lineage: tuple[str, ...]
    """Items that share any of these are in one source group. Empty if the lineage is unknown."""
    terms: dict[str, int]
    mentions: tuple[Mention, ...]
    role: Role | None = None
    """In a chat with a model, what part the speaker plays. None in a document, and between people."""
    user: str | None = None
    """The `user_id` of its scope."""


def per_item(work_out: Callable[[Item], T]) -> Callable[[Item], T]:
    """For a fact that no question changes. It is worked out once and kept in the item, so no caller may change it."""
    name = f"{work_out.__module__}.{work_out.__name__}"

    @wraps(work_out)
    def known(item: Item) -> T:
        facts: dict[str, T] = item.__dict__
        if name not in facts:
            facts[name] = work_out(item)
        return facts[name]

    return known


class Postings:
    """The items that hold one term, in ascending order. A long list may be masked only when `items` is first read."""

    __slots__ = ("counts", "frequency", "items")

    def __init__(self, frequency: int, items: NDArray[np.int32], counts: NDArray[np.uint8]) -> None:
        self.frequency = frequency
        """How many items of the whole brain hold the term. It may shape a score, and is never shown."""
        self.items, self.counts = items, counts

    def is_empty(self) -> bool:
        return not len(self.items)

    def for_look_up(self) -> "Postings":
        """The list, perhaps with ineligible items too. It is only for looking eligible ones up."""
        return self


NO_POSTINGS = Postings(0, np.empty(0, np.int32), np.empty(0, np.uint8))


class Corpus(Protocol):
    """Each call is at most one round trip to PostgreSQL, so ask for much at once."""

    @property
    def size(self) -> int: ...

    @property
    def mean_length(self) -> float: ...

    def lengths(self, ids: NDArray[np.int32]) -> NDArray[np.uint16]:
        """Of eligible items, in words."""

    def postings(self, terms: Collection[str]) -> Mapping[str, Postings]:
        """An entry for every term, with the eligible items alone."""

    def indexed(self, terms: Collection[str]) -> set[str]:
        """Those of many terms that any item may hold, eligible or not. It is much cheaper than their postings."""

    def eligible(self, ids: Collection[int]) -> set[int]:
        """Those of the items that the caller may see."""

    def items(self, ids: Collection[int]) -> Mapping[int, Item]:
        """Those of the items that the caller may see, in full."""

    def nearest(self, vector: Vector, limit: int, without: Collection[int] = ()) -> list[tuple[int, float]]:
        """The eligible items closest to the vector, best first, with their cosines."""

    def vectors(self, ids: Collection[int]) -> Mapping[int, NDArray[np.floating]]:
        """The embeddings of those of the items that the caller may see."""

    def similarities(self, ids: NDArray[np.int32], vector: Vector) -> Mapping[int, float]:
        """The vector's cosine with each of those embeddings."""

    def beside(self, ids: Collection[int], reach: int) -> Mapping[int, Mapping[int, int]]:
        """For each item, the eligible ones within `reach` places of it in its source, by offset."""

    def provenance(self, ids: Collection[int]) -> Mapping[int, Collection[int]]:
        """For a claim, the eligible items that it cites; for any other item, the eligible claims that cite it."""
