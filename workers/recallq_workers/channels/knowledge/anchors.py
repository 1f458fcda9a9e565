"""Where a graph recall starts."""

import math
from typing import NamedTuple

import numpy as np

from recallq_workers import weights
from recallq_workers.corpus import Corpus, Item
from recallq_workers.matching import Matching
from recallq_workers.shortlist import shortlist

MAX_ANCHORS = 3
CONSIDERED = 8


class Anchor(NamedTuple):
    item: Item
    weight: float
    """1 for the best, and less for one that matches less well."""


def choose_anchors(corpus: Corpus, matching: Matching) -> list[Anchor]:
    """The best matches of the other channels. One that covers a new part of the question goes before a near copy."""
    columns = shortlist(matching.scores, CONSIDERED, MAX_ANCHORS).tolist()
    items = corpus.items(matching.ids[columns].tolist()) if columns else {}
    left = sorted(
        ((items[number], column) for column in columns if (number := int(matching.ids[column])) in items),
        key=lambda pair: pair[0].key,
    )
    anchors: list[Anchor] = []
    lacking = np.ones(len(matching.reading.words))
    best = None
    while left and len(anchors) < MAX_ANCHORS:
        columns = [column for _, column in left]
        novelty = lacking @ matching.bm25[:, columns] / matching.best_bm25 if anchors else 0.0
        scores = matching.scores[columns] + weights.ANCHOR_NOVELTY * novelty
        item, column = left.pop(int(scores.round(9).argmax()))
        best = float(scores.max()) if best is None else best
        anchors.append(Anchor(item, math.exp(min(float(scores.max()) - best, 0.0) / weights.ANCHOR_SPREAD)))
        lacking *= matching.bm25[:, column] == 0
        left = [(other, column) for other, column in left if other.text != item.text]
    return anchors
