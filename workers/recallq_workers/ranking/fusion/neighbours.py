"""What an item gains from those around it in its source. An answer seldom repeats the words of its question."""

from collections.abc import Collection, Sequence

import numpy as np

from recallq_workers.ranking import constants
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.matching import Features, Matching

_PLACES_PER_SOURCE = 2**32
_OFFSETS = np.array([offset for offset in range(-constants.REACH, constants.REACH + 1) if offset])
_CLOSENESS = constants.FADING ** (abs(_OFFSETS) - 1.0)[:, None]
_BEFORE = constants.REACH - 1


class Neighbours:
    """Some items, and all that stand within `REACH` places of one. Only the first need to have been read."""

    def __init__(self, corpus: Corpus, centres: Sequence[Item]) -> None:
        beside = corpus.beside([item.id for item in centres if item.kind != "claim"], constants.REACH)
        sources: dict[object, int] = {}
        places: dict[int, int] = {}
        self._messages: set[int] = set()
        for item in centres:
            source = sources.setdefault(item.id if item.kind == "claim" else item.source, len(sources))
            places[item.id] = own = source * _PLACES_PER_SOURCE + item.position
            around = beside.get(item.id, {})
            for offset, other in around.items():
                places[other] = own + offset
            if item.message_id:
                self._messages.update((item.id,), around.values())
        unsorted = np.fromiter(places.values(), np.int64, len(places))
        order = unsorted.argsort(kind="stable")
        self.ids, self._places = np.fromiter(places, np.int32, len(places))[order], unsorted[order]
        self._at, self._place_of = dict(zip(places.values(), places, strict=True)), places

    def after(self, message: Item) -> list[int]:
        """Those of `ids` that follow the message within `REACH` places, in order. Empty for a document."""
        places = (self._place_of[message.id] + offset for offset in range(1, constants.REACH + 1))
        return [self._at[place] for place in places if place in self._at and message.message_id]

    def features(self, matching: Matching, bm25: Scores, dropped: Collection[int]) -> Features:
        """Those of `weights.RELEVANCE` that depend on neighbours, for each of `ids`. `bm25` is of `ids` too."""
        ids, wanted = self.ids, self._places + _OFFSETS[:, None]
        near = np.minimum(self._places.searchsorted(wanted), len(ids) - 1)
        closeness = (self._places[near] == wanted) * _CLOSENESS
        is_message = np.fromiter(map(self._messages.__contains__, ids.tolist()), np.bool_, len(ids))
        plain = matching.plain(ids, bm25)
        best = float(plain[[item not in dropped for item in ids.tolist()]].max(initial=0.0))
        span = min(max(best, 1e-9), constants.GOOD_MATCH_SPAN)
        match = np.clip(1 - (best - plain) / span, 0.0, 1.0)
        around = match[near] * closeness
        assistant = matching.query.roles.feature("assistant", ids)
        # The halves of a short text are always alike, and would lift each other above a text of one fragment.
        surrounded = np.minimum((closeness > 0).sum(axis=0) / constants.REACH, 1.0)
        lent = ((bm25[:, near] * closeness**2).max(axis=1) * (bm25 == 0)).sum(axis=0) / matching.best_bm25
        # To stand beside the best match says little if even that holds few of the question's words.
        return {
            "exchange": np.maximum(around.max(axis=0) - match, 0.0) * is_message * matching.best_coverage,
            "passage": (around * _CLOSENESS).sum(axis=0) * surrounded * ~is_message,
            "completes": lent * matching.best_coverage,
            "reply": around[_BEFORE] * is_message * (1 - assistant) * (1 - assistant[near[_BEFORE]]),
        }
