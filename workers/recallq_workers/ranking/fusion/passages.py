"""What a fragment of a document gains from those around it. An answer seldom repeats the words of its question."""

from collections.abc import Sequence

import numpy as np

from recallq_workers.ranking import constants
from recallq_workers.ranking.bm25 import Ids, Scores
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.matching import Features, Matching

_PLACES_PER_SOURCE = 2**32
_OFFSETS = np.array([offset for offset in range(-constants.REACH, constants.REACH + 1) if offset])
_CLOSENESS = constants.FADING ** (abs(_OFFSETS) - 1.0)[:, None]


class Passages:
    """Some items of documents, and all that stand within `REACH` places of one, which need not have been read."""

    def __init__(self, corpus: Corpus, read: Sequence[Item]) -> None:
        centres = [item for item in read if item.kind != "claim" and not item.message_id]
        beside = corpus.beside([item.id for item in centres], constants.REACH) if centres else {}
        sources: dict[str, int] = {}
        self._places: dict[int, int] = {}
        for item in centres:
            if around := beside.get(item.id):
                own = sources.setdefault(item.source, len(sources)) * _PLACES_PER_SOURCE + item.position
                self._places[item.id] = own
                for offset, other in around.items():
                    self._places[other] = own + offset
        self.ids = sorted(self._places, key=self._places.__getitem__)

    def features(self, matching: Matching, ids: Ids, bm25: Scores) -> Features:
        """Those of `weights.RELEVANCE` that depend on neighbours. `ids` begin with this object's own."""
        if not (count := len(self.ids)):
            return {}
        places = np.array([self._places[item] for item in self.ids], np.int64)
        wanted = places + _OFFSETS[:, None]
        near = np.minimum(places.searchsorted(wanted), count - 1)
        closeness = (places[near] == wanted) * _CLOSENESS
        plain = matching.plain(ids, bm25)
        best = float(plain[matching.query.roles.is_first_hand(ids)].max(initial=0.0))
        match = np.clip(1 - (best - plain) / min(max(best, 1e-9), constants.GOOD_MATCH_SPAN), 0.0, 1.0)
        # The halves of a short text are always alike, and would lift each other above a text of one fragment.
        surrounded = np.minimum((closeness > 0).sum(axis=0) / constants.REACH, 1.0)
        lent = ((bm25[:, near] * closeness**2).max(axis=1) * (bm25[:, :count] == 0)).sum(axis=0) / matching.best_bm25
        passage, completes = np.zeros((2, len(ids)))
        passage[:count] = (match[near] * closeness * _CLOSENESS).sum(axis=0) * surrounded
        # To stand beside the best match says little if even that holds few of the question's words.
        completes[:count] = lent * matching.best_coverage
        return {"passage": passage, "completes": completes}
