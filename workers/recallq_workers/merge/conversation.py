"""What a message gains from the conversation around it. An answer seldom repeats the words of its question."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from recallq_shared.text import dates, questions
from recallq_workers import terms, weights
from recallq_workers.corpus import Corpus, Item
from recallq_workers.findings import Question
from recallq_workers.matching import Matching, total
from recallq_workers.reading import as_ids, holds
from recallq_workers.shortlist import shortlist

REACH = 2
OPENED = 12
"""How many of the best messages, besides the limit, have their surroundings read."""
MAX_CONVERSATION = 2_000
"""A longer conversation holds nearly every word, so its match tells nothing."""
BRIEF, USUAL, FULL = 50, 150, 300
"""A message's length in bytes counts between the first and the last of these."""

_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|i)\b")


class Conversations:
    def __init__(self, corpus: Corpus, question: Question, matching: Matching, messages: Sequence[Item]) -> None:
        """`messages` are those among the best matches, best first."""
        self._corpus, self._matching = corpus, matching
        self._asks_when = questions.asks_when(question.text)
        opened = [message.id for message in messages[: OPENED + question.limit]]
        self._around: dict[int, dict[int, int]] = {}
        for centre, others in corpus.beside(opened, REACH).items() if opened else ():
            row = {**others, 0: centre}
            for place, item in row.items():
                near = self._around.setdefault(item, {})
                near.update((at - place, other) for at, other in row.items() if 0 < abs(at - place) <= REACH)
        self.ids = sorted(self._around)
        """The opened messages and those around them."""
        self._topical: dict[int, float] = {}
        self._completes: dict[int, float] = {}
        self._covered = self._coverage({message.source for message in messages})

    def promising(self, wanted: int) -> list[int]:
        """Those of `ids` that may rank well. Their cosines must have been measured."""
        ids = as_ids(self.ids)
        bm25 = self._matching.reading.bm25(ids)
        features = self._matching.features(ids, bm25)
        column = {item: at for at, item in enumerate(self.ids)}
        offsets = [offset for offset in range(-REACH, REACH + 1) if offset]
        near = [[column[self._around[item].get(offset, item)] for offset in offsets] for item in self.ids]
        completes = (bm25[:, near].max(axis=2) * (bm25 == 0)).sum(axis=0) / self._matching.best_bm25
        self._completes = dict(zip(self.ids, completes.tolist(), strict=True))
        own = total(features)
        topical = total({name: values for name, values in features.items() if name not in ("speaker", "date")})
        self._topical = dict(zip(self.ids, np.maximum(topical, 0.0).tolist(), strict=True))
        gains = np.array([weights.weigh(weights.CONTEXT, self._echoes(item)) for item in self.ids])
        return list(ids[shortlist(own + gains, wanted, wanted // 2)].tolist())

    def features(self, message: Item, items: Mapping[int, Item], *, spoken: bool) -> dict[str, float]:
        """The values that `weights.CONTEXT` weighs."""
        features = self._echoes(message.id)
        before = items.get(self._around.get(message.id, {}).get(-1, -1))
        features["answer"] = features["reply"] if before and "?" in before.text else 0.0
        features["conversation"] = self._covered.get(message.source, 0.0)
        features["substance"] = math.log(min(max(len(message.text.encode()), BRIEF), FULL) / USUAL)
        features["personal"] = min(len(_FIRST_PERSON.findall(message.text)), 3) / 3 if spoken else 0.0
        features["opening"] = float(message.position < 2)
        features["asks"] = float(message.text.rstrip().endswith("?"))
        features["tells_when"] = float(self._asks_when and dates.tells_when(message.text))
        return features

    def _echoes(self, item: int) -> dict[str, float]:
        near = {offset: self._topical.get(other, 0.0) for offset, other in self._around.get(item, {}).items()}
        return {
            "completes": self._completes.get(item, 0.0),
            "reply": near.get(-1, 0.0),
            "lead_in": near.get(1, 0.0),
            "nearby": max(near.get(-2, 0.0), near.get(2, 0.0)),
        }

    def _coverage(self, sources: set[str]) -> dict[str, float]:
        """How well each conversation matches as a whole: 0 for the best, down to -1."""
        if not sources:
            return {}
        reading = self._matching.reading
        named = {source: terms.source_term(source) for source in sorted(sources)}
        postings = self._corpus.postings(set(named.values()))
        members = [postings[term].items[-MAX_CONVERSATION:] for term in named.values()]
        ids, owner = np.concatenate(members), np.repeat(np.arange(len(named)), [len(each) for each in members])
        scores = np.zeros(len(named))
        for word, rarity in zip(reading.words, reading.rarity, strict=True):
            counts = np.bincount(owner[holds(reading.postings[word], ids)], minlength=len(named))
            scores += rarity * counts / (counts + 1.0)
        return dict(zip(named, (scores / (scores.max() or 1.0) - 1).tolist(), strict=True))
