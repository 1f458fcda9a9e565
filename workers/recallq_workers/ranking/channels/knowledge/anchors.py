"""Where a graph recall starts."""

from typing import NamedTuple

import numpy as np

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.matching import Matching, logistic, weighed
from recallq_workers.ranking.shortlist import shortlist


class Anchor(NamedTuple):
    item: Item
    features: dict[str, float]

    @property
    def chance(self) -> float:
        """The chance that it is part of the evidence."""
        return logistic(weighed(weights.ANCHOR, self.features))


def choose_anchors(corpus: Corpus, matching: Matching) -> list[Anchor]:
    """The best matches of the other channels. One that covers a new part of the question goes before a near copy."""
    columns = shortlist(matching.scores, constants.ANCHORS_CONSIDERED, constants.MAX_ANCHORS).tolist()
    items = corpus.items(matching.ids[columns].tolist()) if columns else {}
    left = [(items[number], column) for column in columns if (number := int(matching.ids[column])) in items]
    left.sort(key=lambda pair: pair[0].key)
    best = float(matching.scores.max(initial=0.0))
    lacking = np.ones(len(matching.query.words))
    anchors: list[Anchor] = []
    while left and len(anchors) < constants.MAX_ANCHORS:
        columns = [column for _, column in left]
        parts = matching.bm25[:, columns]
        rows = zip(
            left, matching.scores[columns].tolist(), (lacking @ parts).tolist(), parts.sum(axis=0).tolist(), strict=True
        )
        options = []
        for (item, _), score, new, whole in rows:
            features = {
                "bias": 1.0,
                "first": float(not anchors),
                "gap": score - best,
                "named": matching.exact.get(item.id, 0.0) * new / (whole or 1.0),
            }
            options.append(Anchor(item, features))
        worth = [round(option.chance if anchors else option.features["gap"], 9) for option in options]
        chosen = worth.index(max(worth))
        anchors.append(options[chosen])
        item, column = left[chosen]
        lacking *= matching.bm25[:, column] == 0
        left = [(other, column) for other, column in left if other.text != item.text]
    return anchors
