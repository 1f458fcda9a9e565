"""A message can be the evidence without matching, by its tie to a message that does.

The match then says what it is about, and its own features say how likely it is to tell a fact. Each tie gives it odds
of its own, which are added to those of its own match.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallq_workers.ranking import weights
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.matching import Features, weighed


class Ties(NamedTuple):
    """Ties of one kind. An item has at most one of them."""

    items: NDArray[np.intp]
    matches: NDArray[np.intp]
    """Indexes in the pool: of each tied item, and of the match that it is tied to."""
    features: Features
    """The values that the kind's table of weights weighs."""


def gains(subject: Scores, ties: Mapping[str, Ties]) -> dict[str, Scores]:
    """What each kind of tie adds to each item's score. `ties` are under the names of their tables."""
    log_odds, found = np.zeros(len(subject)), {}
    for table, (items, matches, own) in ties.items():
        by_tie = subject[matches] - subject[items] + weighed(getattr(weights, table), own)
        before, log_odds = log_odds, log_odds.copy()
        log_odds[items] = np.logaddexp(before[items], by_tie)
        found[table.lower()] = log_odds - before
    return found
