"""A part of a corpus, such as its prose, marked out by ranges of item IDs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from recallq_workers.ranking.bm25 import Ids, as_ids
from recallq_workers.ranking.corpus import Corpus, Item, Postings, Vector
from recallq_workers.ranking.findings import Found, SemanticMatches


class Ranges:
    def __init__(self, bounds: Sequence[int]) -> None:
        """`bounds` holds the first ID of each range and the one after its last, in ascending order."""
        self._bounds = np.array(bounds, np.int32)

    def __contains__(self, item: int) -> bool:
        return bool(self._bounds.searchsorted(item, side="right") % 2)

    def hold(self, ids: Ids) -> NDArray[np.bool_]:
        return np.asarray(self._bounds.searchsorted(ids, side="right") % 2 == 1)

    def lack(self, ids: Ids) -> NDArray[np.bool_]:
        return ~self.hold(ids)


@dataclass(frozen=True, slots=True)
class Part:
    """A corpus in which only the items that pass a test are eligible. Its statistics are the whole's."""

    whole: Corpus
    test: Callable[[Ids], NDArray[np.bool_]]

    @property
    def size(self) -> int:
        return self.whole.size

    @property
    def mean_length(self) -> float:
        return self.whole.mean_length

    def lengths(self, ids: Ids) -> NDArray[np.uint16]:
        return self.whole.lengths(ids)

    def postings(self, terms: Collection[str]) -> Mapping[str, Postings]:
        return {
            term: Postings(held.frequency, held.items[kept], held.counts[kept])
            for term, held in self.whole.postings(terms).items()
            for kept in [self.test(held.items)]
        }

    def indexed(self, terms: Collection[str]) -> set[str]:
        return self.whole.indexed(terms)

    def eligible(self, ids: Collection[int]) -> set[int]:
        return self.whole.eligible(self._kept(ids))

    def items(self, ids: Collection[int]) -> Mapping[int, Item]:
        return self.whole.items(self._kept(ids))

    def nearest(self, vector: Vector, limit: int, without: Collection[int] = ()) -> list[tuple[int, float]]:
        return list(self._of(dict(self.whole.nearest(vector, limit, without))).items())

    def vectors(self, ids: Collection[int]) -> Mapping[int, NDArray[np.floating]]:
        return self.whole.vectors(self._kept(ids))

    def similarities(self, ids: Ids, vector: Vector) -> Mapping[int, float]:
        return self.whole.similarities(ids[self.test(ids)], vector)

    def beside(self, ids: Collection[int], reach: int) -> Mapping[int, Mapping[int, int]]:
        return self.whole.beside(self._kept(ids), reach)

    def provenance(self, ids: Collection[int]) -> Mapping[int, Collection[int]]:
        return {item: self._kept(linked) for item, linked in self.whole.provenance(self._kept(ids)).items()}

    def found(self, found: Found) -> Found:
        """What the channels found in this part."""
        lexical, semantic = found.lexical, found.semantic
        return Found(
            lexical and replace(lexical, lexical=self._of(lexical.lexical), exact=self._of(lexical.exact)),
            self._near(semantic),
        )

    def _near(self, matches: SemanticMatches | None) -> SemanticMatches | None:
        return matches and SemanticMatches(self._of(matches.cosines), matches.vector, self._near(matches.in_context))

    def _of(self, scores: Mapping[int, float]) -> dict[int, float]:
        return {item: scores[item] for item in self._kept(scores)}

    def _kept(self, ids: Collection[int]) -> list[int]:
        listed = as_ids(list(ids))
        kept: list[int] = listed[self.test(listed)].tolist()
        return kept
