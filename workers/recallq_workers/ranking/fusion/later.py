"""Facts change, so the best statement comes with the later ones on its subject.

Whether a later one replaces it is for the reader to judge, from their words and dates: no small model can tell.
A change often shares no word with the question, so it is searched for by its similarity to the statement.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.bm25 import as_ids
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.fusion.ties import Ties
from recallq_workers.ranking.fusion.traits import traits_of
from recallq_workers.ranking.matching import Features, Matching


class Later:
    """The best of some statements, and what its speaker said afterwards."""

    def __init__(self, corpus: Corpus, question: Question, matching: Matching, read: Iterable[Item]) -> None:
        rough = dict(zip(matching.ids.tolist(), matching.scores.tolist(), strict=True))
        matches = sorted((item for item in read if item.id in rough), key=lambda item: item.key)
        self._statement: Item | None = None
        self.found: Mapping[int, Item] = {}
        """Its speaker's other statements on its subject, which need not be among those that were read."""
        self._similarity: dict[int, float] = {}
        """How much nearer each later one of those is to it than to the speaker's other statements."""
        lengths = {item.id: traits.length for item in matches if (traits := traits_of(item)).is_statement}
        statements = [item for item in matches if item.id in lengths]
        if statements:
            per_length = weights.RELEVANCE["length"]
            self._statement = max(statements, key=lambda each: round(rough[each.id] + per_length * lengths[each.id], 6))
            self._search(corpus, question, matching, self._statement, statements)

    def ties(self, items: Sequence[Item], features: Features) -> Ties:
        """Of each later one to the statement. `items` and the arrays are the pool's."""
        own = np.array([at for at, item in enumerate(items) if item.id in self._similarity], np.intp)
        matches = np.array([at for at, item in enumerate(items) if item is self._statement], np.intp).repeat(len(own))
        values = {
            "bias": np.ones(len(own)),
            "semantic": features["semantic"][own],
            "similarity": np.array([self._similarity[items[at].id] for at in own.tolist()]),
        }
        return Ties(own, matches, values)

    def _search(
        self, corpus: Corpus, question: Question, matching: Matching, said: Item, statements: Sequence[Item]
    ) -> None:
        vectors = corpus.vectors([item.id for item in statements]) if matching.similarity else {}
        if not matching.similarity or said.id not in vectors:
            return
        # One speaker's messages are all alike, so what they have in common is taken off.
        own, floor = vectors[said.id].astype(np.float32), question.model_floor
        common = np.array(list(vectors.values()), np.float32).sum(axis=0) / (len(vectors) + 1)
        towards = matching.similarity.vector + own - common
        hits = as_ids([item for item, _ in corpus.nearest(towards / np.linalg.norm(towards), constants.SEMANTIC_DEPTH)])
        read = corpus.items(hits[matching.query.roles.is_first_hand(hits)][: constants.SPARE].tolist())
        others = {item.id: item for item in (*statements, *read.values()) if traits_of(item).is_statement}
        del others[said.id]
        if vectors := corpus.vectors(others):
            stacked = np.array(list(vectors.values()), np.float32)
            usual = (stacked @ stacked.sum(axis=0) - 1 + floor) / len(stacked)
            leads = dict(zip(vectors, ((stacked @ own - usual) / max(1 - floor, 0.01)).tolist(), strict=True))
            self.found = {i: others[i] for i, lead in leads.items() if lead > 0 and _by_one(said, others[i])}
            self._similarity = {item: leads[item] for item, other in self.found.items() if _follows(said, other)}


def _by_one(one: Item, other: Item) -> bool:
    """Whether one person said both. In a shared brain, every user's speaker is `user`."""
    return (one.speaker, one.user) == (other.speaker, other.user)


def _follows(earlier: Item, later: Item) -> bool:
    if earlier.occurred_at and later.occurred_at and earlier.occurred_at != later.occurred_at:
        return earlier.occurred_at < later.occurred_at
    is_another = earlier.message_id != later.message_id
    return earlier.source == later.source and is_another and earlier.position < later.position
