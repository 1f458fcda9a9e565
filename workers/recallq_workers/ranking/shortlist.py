"""Cut a list of scored items without letting their order of arrival decide who stays."""

import numpy as np
from numpy.typing import NDArray

from recallq_workers.ranking import constants
from recallq_workers.ranking.bm25 import Scores


def shortlist(scores: Scores, wanted: int, needed: int) -> NDArray[np.intp]:
    """The positions of about the `wanted` best scores, best first.

    Items that tie at the cut are dropped together, unless that would leave fewer than `needed`. Then they are kept.
    """
    if len(scores) <= wanted:
        return (-scores).argsort(kind="stable")
    first_out = np.partition(scores, -wanted - 1)[-wanted - 1]
    kept = (scores > first_out).nonzero()[0]
    if len(kept) < min(needed, wanted):
        kept = np.concatenate((kept, (scores == first_out).nonzero()[0][-max(constants.MAX_TIED, wanted) :]))
    return np.asarray(kept[(-scores[kept]).argsort(kind="stable")])


def best_first(scores: Scores) -> list[int]:
    """The positions of all the scores. Those that differ only by rounding errors stay in their order."""
    order: list[int] = (-scores.round(6)).argsort(kind="stable").tolist()
    return order
