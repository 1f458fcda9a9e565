"""The plain baseline: BM25 and the same vectors over the same fragments, fused by reciprocal rank."""

from collections import Counter

import numpy as np

from bench.quality.data import Query
from recallq_shared.text.words import keywords
from recallq_workers.ranking.bm25 import Words
from recallq_workers.ranking.corpus import Item

DEPTH = 100
RANK_OFFSET = 60


def ranked(query: Query) -> list[Item]:
    corpus, wanted = query.corpus, keywords(query.text, "english")
    words = Words(corpus, corpus.postings(wanted), wanted, len(wanted))
    ids = np.unique(np.concatenate([np.empty(0, np.int32), *(words.postings[word].items for word in wanted)]))
    by_words = ids[np.argsort(-words.bm25(ids).sum(axis=0), kind="stable")[:DEPTH]].tolist()
    scores: Counter[int] = Counter()
    for ranking in (by_words, [item for item, _ in corpus.nearest(query.vector[0], DEPTH)]):
        scores.update({item: 1 / (RANK_OFFSET + rank) for rank, item in enumerate(ranking, 1)})
    return [corpus.all_items[item] for item, _ in scores.most_common()]


def recall(query: Query, k: int) -> float:
    return query.recall(ranked(query)[:k])
