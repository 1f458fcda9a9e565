"""The plain baseline: 0.4 x BM25 + 0.6 x the cosine, each standardised over the brain. Nothing in it is fitted.

In a chat it reads exchanges: a message gains from the best one near it, and an assistant's turn loses.
"""

import numpy as np

from bench.quality.data import Query
from recallq_shared.text.words import keywords
from recallq_workers.ranking.bm25 import Scores, Words
from recallq_workers.ranking.corpus import Item

LEXICAL, SEMANTIC = 0.4, 0.6
REACH, EXCHANGE, PER_PLACE, ASSISTANT = 4, 0.4, 0.15, -2.0


def ranked(query: Query) -> list[Item]:
    corpus, wanted = query.corpus, keywords(query.text, query.corpus.language)
    items = corpus.all_items
    ids = np.arange(len(items), dtype=np.int32)
    bm25 = Words(corpus, corpus.postings(wanted), wanted, len(wanted)).bm25(ids).sum(axis=0)
    scores = LEXICAL * _standardised(bm25) + SEMANTIC * _standardised(corpus.cosines(query.vector[0]))
    if any(item.message_id for item in items):
        sources, near = np.unique([item.source for item in items], return_inverse=True)[1], np.zeros(len(items))
        for offset in (*range(-REACH, 0), *range(1, REACH + 1)):
            other = np.roll(scores, offset) - PER_PLACE * abs(offset)
            near = np.maximum(near, other * (np.roll(sources, offset) == sources))
        scores = scores + EXCHANGE * near * [item.message_id is not None for item in items]
        scores += ASSISTANT * np.array([item.role == "assistant" for item in items])
    return [items[at] for at in np.argsort(-scores, kind="stable").tolist()]


def recall(query: Query, k: int) -> float:
    return query.recall(ranked(query)[:k])


def _standardised(scores: Scores) -> Scores:
    return (scores - scores.mean()) / (scores.std() or 1.0)
