"""Chats are read as exchanges: the booking is in the reply to the match, and the correction a few messages on."""

from collections.abc import Container, Mapping, Sequence

import numpy as np

from recallq_workers.ranking import constants
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.fusion.ties import Ties
from recallq_workers.ranking.matching import Features


class Exchanges:
    """The messages within `REACH` places of some matches."""

    def __init__(self, corpus: Corpus, matches: Sequence[Item]) -> None:
        messages = [item.id for item in matches if item.message_id and item.kind == "fragment"]
        self._beside = corpus.beside(messages, constants.REACH) if messages else {}
        self.ids = {other for around in self._beside.values() for other in around.values()}

    def tied(self, subject: Mapping[int, tuple[float, str]], dropped: Container[int]) -> dict[int, tuple[int, int]]:
        """For each of the messages, the best match that it is near and its offset from that. `subject` ranks them.

        A match that is no evidence itself, such as an earlier asking, leads only to its reply.
        """
        found: dict[int, tuple[int, int]] = {}
        for match in sorted(self._beside, key=subject.__getitem__):
            for offset, other in self._beside[match].items():
                if offset == 1 or match not in dropped:
                    found.setdefault(other, (match, offset))
        return found


def exchange_ties(
    tied: Mapping[int, tuple[int, int]], items: Sequence[Item], features: Features, subject: Scores
) -> Ties:
    """`items` and the arrays are the pool's."""
    index = {item.id: at for at, item in enumerate(items)}
    rows = [(index[item], index[match], offset) for item, (match, offset) in tied.items() if item in index]
    own, matches, offsets = np.array(rows, np.intp).reshape(-1, 3).T
    by_person = np.array([item.role in (None, "user") for item in items])
    speakers = np.array([item.speaker for item in items], object)
    is_same_speaker = speakers[own] == speakers[matches]
    values = {
        "bias": np.ones(len(own)),
        "match": subject[matches] / 5,
        "semantic": features["semantic"][own] if "semantic" in features else np.zeros(len(own)),
        "length": features["length"][own],
        "goes_on": (is_same_speaker & (offsets > 0)) * 1.0,
        "reply": (by_person[own] & by_person[matches] & ~is_same_speaker & (offsets == 1)) * 1.0,
        "assistant": features["assistant"][own] if "assistant" in features else np.zeros(len(own)),
    }
    return Ties(own, matches, values)
