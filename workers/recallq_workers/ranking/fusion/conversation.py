"""What a message gains from the conversation around it. An answer seldom repeats the words of its question."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from recallq_shared.text import dates, questions
from recallq_workers.ranking import terms, weights
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.matching import Matching, total
from recallq_workers.ranking.query import as_ids, holds
from recallq_workers.ranking.shortlist import shortlist

REACH = 2
OPENED = 12
"""How many of the best messages, besides the limit, have their surroundings read."""
MAX_CONVERSATION = 2_000
"""A longer conversation holds nearly every word, so its match tells nothing."""
BRIEF, USUAL, FULL = 50, 150, 300
"""A message's length in bytes counts between the first and the last of these."""

_ECHOES = ("completes", "reply", "lead_in", "nearby")
_RANGE = 2**32
_FIRST_PERSON = re.compile(r"\b(?:[Ii]|[Mm]y|[Ww]e|[Oo]ur)\b")


class Conversations:
    def __init__(self, corpus: Corpus, question: Question, matching: Matching, messages: Sequence[Item]) -> None:
        """`messages` are those among the best matches, best first."""
        self._corpus, self._matching = corpus, matching
        self._asks_when = questions.asks_when(question.text)
        opened = {message.id: message for message in messages[: OPENED + question.limit]}
        sources = {source: n for n, source in enumerate(dict.fromkeys(m.source for m in opened.values()))}
        # A message's place is its position, in a range of numbers that its conversation has to itself.
        self._places: dict[int, int] = {}
        for centre, others in corpus.beside(opened, REACH).items() if opened else ():
            self._places[centre] = place = sources[opened[centre].source] * _RANGE + opened[centre].position
            for offset, item in others.items():
                self._places[item] = place + offset
        self.ids = sorted(self._places, key=self._places.__getitem__)
        """The opened messages and those around them."""
        self._at = {place: item for item, place in self._places.items()}
        self._echoes: dict[int, list[float]] = {}
        self._covered = self._coverage({message.source for message in messages})

    def promising(self, wanted: int) -> list[int]:
        """Those of `ids` that may rank well. Their cosines must have been measured."""
        ids, places = as_ids(self.ids), np.array(sorted(self._places.values()))
        bm25 = self._matching.query.bm25(ids)
        features = self._matching.features(ids, bm25)
        topical = total({name: values for name, values in features.items() if name not in ("speaker", "date")})
        around = places + np.array([[-1], [1], [-2], [2]])
        near = places.searchsorted(around).clip(max=len(ids) - 1)
        present = places[near] == around
        before, after, *further = np.maximum(topical, 0.0)[near] * present
        completes = ((bm25[:, near] * present).max(axis=1) * (bm25 == 0)).sum(axis=0) / self._matching.best_bm25
        echoes = np.array([completes, before, after, np.maximum(*further)]).T
        self._echoes = dict(zip(self.ids, echoes.tolist(), strict=True))
        gains = echoes @ [weights.CONTEXT[name] for name in _ECHOES]
        return list(ids[shortlist(total(features) + gains, wanted, wanted // 2)].tolist())

    def features(self, message: Item, items: Mapping[int, Item], *, spoken: bool) -> dict[str, float]:
        """The values that `weights.CONTEXT` weighs."""
        features = dict(zip(_ECHOES, self._echoes.get(message.id, ()), strict=False))
        if features.get("reply") and (before := items.get(self._at[self._places[message.id] - 1])):
            features["answer"] = features["reply"] * ("?" in before.text)
        features["conversation"] = self._covered.get(message.source, 0.0)
        features["substance"] = math.log(min(max(len(message.text.encode()), BRIEF), FULL) / USUAL)
        features["personal"] = min(len(_FIRST_PERSON.findall(message.text)), 3) / 3 if spoken else 0.0
        features["opening"] = float(message.position < 2)
        features["asks"] = float(message.text.rstrip().endswith("?"))
        features["tells_when"] = float(self._asks_when and dates.tells_when(message.text))
        return features

    def _coverage(self, sources: set[str]) -> dict[str, float]:
        """How well each conversation matches as a whole: 0 for the best, down to -1."""
        if not sources:
            return {}
        query = self._matching.query
        named = {source: terms.source_term(source) for source in sorted(sources)}
        postings = self._corpus.postings(set(named.values()))
        members = [postings[term].items[-MAX_CONVERSATION:] for term in named.values()]
        ids, owner = np.concatenate(members), np.repeat(np.arange(len(named)), [len(each) for each in members])
        scores = np.zeros(len(named))
        for word, rarity in zip(query.words, query.rarity.tolist(), strict=True):
            counts = np.bincount(owner, holds(query.postings[word], ids), len(named))
            scores += rarity * counts / (counts + 1.0)
        return dict(zip(named, (scores / (scores.max() or 1.0) - 1).tolist(), strict=True))
