"""Chats are read as exchanges: the booking is in the reply to the match, and the correction a few messages on."""

from collections.abc import Container, Iterable, Sequence
from itertools import compress

import numpy as np

from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.bm25 import Scores, as_ids
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.fusion.ties import Ties
from recallq_workers.ranking.matching import Features, Matching
from recallq_workers.ranking.shortlist import best_first


class Exchanges:
    """The messages within `REACH` places of the best matches."""

    def __init__(self, corpus: Corpus, matching: Matching, read: Iterable[Item], repeats: Container[int]) -> None:
        subject = dict(zip(matching.ids.tolist(), matching.subject.round(6).tolist(), strict=True))
        best = sorted((item for item in read if item.id in subject), key=lambda item: (-subject[item.id], item.key))
        # First-hand matches have places of their own, or earlier askings could take them all.
        is_first_hand = matching.query.roles.is_first_hand(as_ids([item.id for item in best]))
        first_hand = [item for item in compress(best, is_first_hand) if item.id not in repeats]
        matches = (*best[: constants.EXCHANGES], *first_hand[: constants.EXCHANGES])
        messages = {item.id for item in matches if item.message_id and item.kind == "fragment"}
        self._beside = dict(corpus.beside(messages, constants.REACH)) if messages else {}

    def ids(self) -> set[int]:
        return {other for around in self._beside.values() for other in around.values()}

    def keep_only_replies_to(self, dropped: Iterable[int]) -> None:
        """A match that is no evidence itself, such as an earlier asking, leads only to its reply."""
        for match in self._beside.keys() & dropped:
            self._beside[match] = {offset: other for offset, other in self._beside[match].items() if offset == 1}

    def ties(self, items: Sequence[Item], features: Features, subject: Scores) -> Ties:
        """Of each message to the best match that it is near. `items` and the arrays are the pool's."""
        index = {item.id: at for at, item in enumerate(items)}
        tied: dict[int, tuple[int, int, bool, bool]] = {}
        for at in best_first(subject):
            match = items[at]
            for offset, other in self._beside.get(match.id, {}).items():
                if other not in tied and other in index:
                    item = items[index[other]]
                    goes_on = offset > 0 and item.speaker == match.speaker
                    is_reply = offset == 1 and not goes_on and not {item.role, match.role} & terms.ROLES.keys()
                    tied[other] = index[other], at, goes_on, is_reply
        own, matches, go_on, replies = np.array(list(tied.values()), np.intp).reshape(-1, 4).T
        values: Features = {"bias": np.ones(len(own)), "match": subject[matches] / 5}
        values |= {"goes_on": go_on.astype(float), "reply": replies.astype(float)}
        values |= {name: features[name][own] for name in ("semantic", "length", "assistant") if name in features}
        return Ties(own, matches, values)
