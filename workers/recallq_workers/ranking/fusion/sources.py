"""What an item gains from the rest of its source, and from the other good matches."""

from collections.abc import Sequence

import numpy as np

from recallq_workers.ranking import constants, terms, weights
from recallq_workers.ranking.bm25 import Ids, Scores, holds
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.matching import Features, Matching, weighed
from recallq_workers.ranking.query import ParsedQuery


def source_numbers(items: Sequence[Item]) -> np.ndarray:
    """For each item, the number of its source. Sources are numbered from 0, in the order in which they first occur."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(item.source, len(numbers)) for item in items], np.intp)


def members_of(corpus: Corpus, items: Sequence[Item]) -> list[Ids]:
    """For each source of these items, the IDs of its eligible items. The list is indexed by `source_numbers`."""
    named = [terms.source_term(source) for source in dict.fromkeys(item.source for item in items)]
    postings = corpus.postings(set(named))
    return [postings[term].items[-constants.MAX_SOURCE_ITEMS :] for term in named]


def source_features(matching: Matching, items: Sequence[Item], members: Sequence[Ids], own: Features) -> Features:
    rough = weighed(weights.MATCH, {name: own[name] for name in weights.MATCH if name in own})
    chances = np.exp((rough - rough.max()) / 2)
    chances /= chances.sum()
    is_message = np.array([item.message_id is not None for item in items])
    sources, positions = source_numbers(items), np.array([item.position for item in items])
    same_source = (sources[:, None] == sources) & (positions[:, None] != positions)
    adjacent = same_source & (np.abs(positions[:, None] - positions) == 1)
    features = {"adjacent": np.sqrt(adjacent @ chances) * ~is_message}
    if is_message.any():
        features["siblings"] = np.sqrt(same_source @ chances) * is_message
        if matching.by_words:
            features["conversation"] = _whole_sources(matching.query, members)[sources] * is_message
    return features


def _whole_sources(query: ParsedQuery, members: Sequence[Ids]) -> Scores:
    """How well each source matches as a whole: 0 for the best, down to -1."""
    sizes = np.array([len(each) for each in members])
    ids, owner = np.concatenate(members), np.repeat(np.arange(len(members)), sizes)
    damping = 0.5 + 0.5 * np.sqrt(sizes / constants.USUAL_SOURCE_ITEMS)
    scores = np.zeros(len(members))
    for word, idf in zip(query.words, query.idf.tolist(), strict=True):
        counts = np.bincount(owner, holds(query.postings[word], ids), len(members))
        scores += idf * counts / (counts + damping)
    return np.asarray(scores / (scores.max() or 1.0) - 1)
