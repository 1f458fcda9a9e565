"""What an item gains from those around it in its source. An answer seldom repeats the words of its question."""

from collections.abc import Collection, Sequence

import numpy as np

from recallq_workers.ranking import constants
from recallq_workers.ranking.bm25 import Scores, as_ids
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
            around = {0: item.id, **beside.get(item.id, {})}
            places |= {other: source * _PLACES_PER_SOURCE + item.position + at for at, other in around.items()}
            self._messages.update(around.values() if item.message_id else ())
        self.ids = as_ids(sorted(places, key=places.__getitem__))
        self._places = np.array(sorted(places.values()), np.int64)
        self._at = {place: item for item, place in places.items()}
        self._place_of = places

    def after(self, message: Item) -> list[int]:
        """Those of `ids` that follow the message within `REACH` places, in order. Empty for a document."""
        places = (self._place_of[message.id] + offset for offset in range(1, constants.REACH + 1))
        return [self._at[place] for place in places if place in self._at and message.message_id]

    def features(self, matching: Matching, bm25: Scores, dropped: Collection[int]) -> Features:
        """Those of `weights.RELEVANCE` that depend on neighbours, for each of `ids`. `bm25` is of `ids` too."""
        ids, wanted = self.ids, self._places + _OFFSETS[:, None]
        near = self._places.searchsorted(wanted).clip(max=len(ids) - 1)
        closeness = (self._places[near] == wanted) * _CLOSENESS
        is_message = np.array([item in self._messages for item in ids.tolist()], np.bool_)
        plain = matching.plain(ids, bm25)
        best = float(plain[[item not in dropped for item in ids.tolist()]].max(initial=0.0))
        span = min(max(best, 1e-9), constants.GOOD_MATCH_SPAN)
        match = np.clip(1 - (best - plain) / span, 0.0, 1.0)
        around = match[near] * closeness
        assistant = matching.query.roles.features(ids).get("assistant", np.zeros(len(ids)))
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
