"""How likely each sentence of a fragment is to be the evidence."""

import math
from collections.abc import Sequence

from recallq_shared.text.words import fold
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing import weights
from recallq_workers.ranking.packing.offers import Offer
from recallq_workers.ranking.packing.sentences import Sentence
from recallq_workers.ranking.query import ParsedQuery


class SentenceScorer:
    def __init__(self, corpus: Corpus, question: Question) -> None:
        query = ParsedQuery(corpus, question)
        self._shares = dict(zip(query.words, query.shares.tolist(), strict=True))

    def chances(self, offer: Offer, parts: Sequence[Sentence]) -> list[float]:
        odds = [
            sum([weights.SENTENCE[name] * value for name, value in row.items()]) for row in self.features(offer, parts)
        ]
        return [1 / (1 + math.exp(-each)) for each in odds]

    def features(self, offer: Offer, parts: Sequence[Sentence]) -> list[dict[str, float]]:
        """The values that `weights.SENTENCE` weighs."""
        texts = [fold(offer.item.text[part.start : part.end]) for part in parts]
        words = [(word[:-1] or word, share) for word, share in self._shares.items() if word in offer.item.terms]
        own = [0.0, *(sum([share for word, share in words if word in text]) for text in texts), 0.0]
        chance = math.log(max(offer.chance, 1e-6))
        return [
            {
                "bias": 1.0,
                "chance": chance,
                "count": math.log(len(parts)),
                "own": own[n + 1],
                "before": own[n],
                "after": own[n + 2],
            }
            for n in range(len(parts))
        ]
