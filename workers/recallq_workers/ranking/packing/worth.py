"""How likely each sentence of a fragment is to be the evidence."""

import math
import re
from collections.abc import Callable, Sequence

from recallq_shared.text import questions
from recallq_shared.text.english import BASE_FORMS
from recallq_shared.text.words import fold
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.matching import logistic
from recallq_workers.ranking.packing import weights
from recallq_workers.ranking.packing.offers import Offer
from recallq_workers.ranking.packing.sentences import Sentence
from recallq_workers.ranking.query import ParsedQuery

_DIGIT = re.compile(r"\d")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|whom|whose|where|which)\b", re.IGNORECASE)
_IRREGULAR_FORMS = {
    base: [form for form, its in BASE_FORMS.items() if its == base] for base in set(BASE_FORMS.values())
}


class SentenceScorer:
    """Searches the sentences for the question's stems, which is many times quicker than analysing them."""

    def __init__(self, corpus: Corpus, question: Question) -> None:
        query = ParsedQuery(corpus, question)
        self._shares = dict(zip(query.words, query.shares.tolist(), strict=True))
        self._finders = {word: _finder(word) for word in query.words if len(query.postings[word].items)}
        self._pairs = query.pairs
        self._wants_number = questions.asks_for_a_number(question.text) or questions.asks_when(question.text)
        self._wants_name = _ASKS_FOR_A_NAME.search(question.text) is not None
        self._indirect = query.form.indirect

    def chances(self, offer: Offer, parts: Sequence[Sentence]) -> list[float]:
        table = weights.SENTENCE
        return [
            logistic(sum([table[name] * value for name, value in row.items()])) for row in self.features(offer, parts)
        ]

    def features(self, offer: Offer, parts: Sequence[Sentence]) -> list[dict[str, float]]:
        """The values that `weights.SENTENCE` weighs."""
        item = offer.item
        texts = [item.text[part.start : part.end] for part in parts]
        finders = [(word, finds) for word, finds in self._finders.items() if word in item.terms]
        held = [{word for word, finds in finders if finds(text)} for text in map(fold, texts)]
        holders = {word: sum([word in words for words in held]) for word, _ in finders}
        # Sorted, because a set's order would change the last bits of the sums from one process to the next.
        own = [sum([self._shares[word] for word in sorted(words)]) for words in held]
        best, around = max(own), [0.0, 0.0, *own, 0.0, 0.0]
        rows = []
        for n, (part, text, words) in enumerate(zip(parts, texts, held, strict=True)):
            has_digit, names = _DIGIT.search(text) is not None, math.log1p(min(len(_NAME.findall(text)), 6))
            rows.append(
                {
                    "bias": 1.0,
                    "chance": math.log(max(offer.chance, 1e-6)),
                    "count": math.log(len(parts)),
                    "own": own[n],
                    "relative": own[n] / best if best else 0.0,
                    "best": best,
                    "distinct": sum([self._shares[word] / holders[word] for word in sorted(words)]),
                    "pairs": sum([a in words and b in words for a, b in self._pairs]) / max(len(self._pairs), 1),
                    "before": around[n + 1],
                    "after": around[n + 3],
                    "two_before": around[n],
                    "leans": max([own[other] for other in part.needs], default=0.0),
                    "length": math.log(min(max(len(text), 20), 400) / 120),
                    "opening": float(item.position == 0 and n == 0),
                    "number": float(has_digit and self._wants_number),
                    "digits": float(has_digit),
                    "names": names,
                    "names_wanted": names * self._wants_name,
                    "indirect": self._indirect * own[n],
                    "code": float(part.kind == "code"),
                    "row": float(part.kind == "row"),
                }
            )
        return rows


def _finder(stem: str) -> Callable[[str], bool]:
    """A stemmer may change a word's last letter. A short stem must start a word, or it would be found anywhere."""
    if stem not in _IRREGULAR_FORMS and (len(stem) > 4 or not stem.isascii()):
        start = stem[:-1] if len(stem) > 4 else stem
        return lambda text: start in text
    search = re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, [stem, *_IRREGULAR_FORMS.get(stem, ())]))})").search
    return lambda text: search(text) is not None
