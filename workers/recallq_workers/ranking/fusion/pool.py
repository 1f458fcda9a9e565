"""The pool: the few dozen items that fusion reads in full, and all the features of each."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.bm25 import Scores, as_ids, holds
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Discovery, Found, Question
from recallq_workers.ranking.fusion.conversation import Conversations
from recallq_workers.ranking.fusion.groups import count_groups, places_for_groups
from recallq_workers.ranking.fusion.sources import members_of, source_features, source_numbers
from recallq_workers.ranking.fusion.wording import wording_features
from recallq_workers.ranking.matching import Features, Matching, Vectors
from recallq_workers.ranking.shortlist import shortlist


@dataclass(frozen=True, slots=True)
class Pool:
    """Every list and array has an entry for each item. The items are in the order of their keys, which breaks ties."""

    items: list[Item]
    channels: list[list[str]]
    discoveries: list[Discovery | None]
    features: Features
    """The values that `weights.FUSION` weighs."""
    bm25: Scores
    """A row for each word of the question."""
    similarity: Scores
    """The cosines of the items with each other, from 0 at the model's floor to 1. 0 where an item has no vector."""
    source_sizes: Scores
    """How many eligible items each item's source has."""
    changes: list[Item]
    """Recent items that speak of a change, and that no channel found. They are not among `items`."""
    vectors: Vectors
    reranked: Mapping[int, float]
    """The reranker's scores, by item ID. Empty if none ran."""
    examined: int
    """How many items were considered, for the result's `coverage`."""


def gather(corpus: Corpus, question: Question, found: Found, matching: Matching) -> Pool:
    discovered = found.graph.discovered if found.graph else {}
    rough = dict(zip(matching.ids.tolist(), matching.scores.tolist(), strict=True))
    changes = matching.query.postings[terms.CHANGE].items[-constants.RECENT_CHANGES :].tolist()
    also = _likeliest(discovered, question.limit) + changes + _best_beside_tools(matching, question.limit)
    read = _read_the_best(corpus, question, rough, also)

    messages = [item for item in read.values() if item.message_id and item.id in rough]
    conversations = Conversations(corpus, question, matching, sorted(messages, key=lambda m: (-rough[m.id], m.key)))
    is_dated = any(item.occurred_at for item in read.values())
    vectors = corpus.vectors({*read, *conversations.ids}) if found.semantic or is_dated else {}
    matching.measure(vectors)
    if further := [item for item in conversations.promising(question.limit + constants.SPARE) if item not in read]:
        read.update(corpus.items(further))

    channels = _channels(question, found, matching, read)
    items = sorted((item for item in read.values() if channels[item.id]), key=lambda item: item.key)
    ids = as_ids([item.id for item in items])
    bm25 = matching.query.bm25(ids)
    similarity = _similarity([vectors.get(item.id) for item in items], question.model_floor)
    features = matching.features(ids, bm25)
    if matching.query.periods:
        features["date"] = np.array([matching.query.timeliness(item.occurred_at) for item in items])
    members = members_of(corpus, items)
    if items:
        features |= wording_features(matching, items, bm25, features)
        features |= source_features(matching, items, members, features)
        features |= conversations.features(items, read, members, features)
    return Pool(
        items=items,
        channels=[channels[item.id] for item in items],
        discoveries=[discovered.get(item.id) for item in items],
        features=features,
        bm25=bm25,
        similarity=similarity,
        source_sizes=np.array([max(len(each), 1) for each in members], np.float64)[source_numbers(items)],
        changes=[read[item] for item in changes if item in read and not channels[item]],
        vectors=vectors,
        reranked=found.reranked or {},
        examined=len(rough.keys() | discovered.keys() | {item.id for item in items}),
    )


def identity(item: Item) -> tuple[object, ...]:
    """The key by which duplicates are found: the same text, from the same speaker and, for a message, the same day."""
    if item.kind != "fragment":
        return (item.key,)  # Equal claims can differ in review or time, and equal functions are each an answer.
    day = item.occurred_at.date() if item.message_id and item.occurred_at else None
    return _respaced(item.text), item.speaker, day


@lru_cache(maxsize=256)
def _respaced(text: str) -> str:
    return " ".join(text.split())


def _likeliest(discovered: Mapping[int, Discovery], limit: int) -> list[int]:
    """The graph channel's best discoveries. It lists them best first."""
    return list(discovered)[: limit + 2]


def _best_beside_tools(matching: Matching, limit: int) -> list[int]:
    """The best matches that are not system prompts or tool traffic, so that those cannot crowd them out of the pool."""
    is_other = matching.query.in_role("system", matching.ids) + matching.query.in_role("tool", matching.ids) == 0
    if is_other.all() or not is_other.any():
        return []
    return list(matching.ids[is_other][shortlist(matching.scores[is_other], limit, limit)].tolist())


def _read_the_best(corpus: Corpus, question: Question, rough: Mapping[int, float], also: list[int]) -> dict[int, Item]:
    """Read the best items by rough score, and those in `also`. Read more if copies or one source fill the list."""
    ids, scores = as_ids(list(rough)), np.array(list(rough.values()))
    wanted = question.limit + constants.SPARE
    items: dict[int, Item] = {}
    unread = readable = np.ones(len(ids), np.bool_)
    for _ in range(1 + constants.REFILLS):
        if not readable.any():
            break
        chosen = readable.nonzero()[0][shortlist(scores[readable], wanted, question.limit)]
        items.update(corpus.items([item for item in (*ids[chosen].tolist(), *also) if item not in items]))
        unread[chosen] = False
        readable = unread
        if len({identity(item) for item in items.values()}) < question.limit:
            wanted *= 4
        elif question.source_diversity and sum(count_groups(list(items.values()))) < places_for_groups(question.limit):
            wanted = question.limit
            for source in corpus.postings({terms.source_term(item.source) for item in items.values()}).values():
                readable = readable & ~holds(source, ids)
        else:
            break
    return items


def _channels(question: Question, found: Found, matching: Matching, items: Mapping[int, Item]) -> dict[int, list[str]]:
    """Which channels found each item. An item with none is left out of the pool.

    One that was read for another reason, such as being next to a match, is credited to `lexical` or `semantic` if it
    matches the question itself.
    """
    semantic = found.semantic
    finds: dict[str, Container[int]] = {
        "exact": matching.exact,
        "lexical": found.lexical.lexical if found.lexical else (),
        "semantic": semantic.cosines | (semantic.in_context.cosines if semantic.in_context else {}) if semantic else (),
        "graph": found.graph.discovered if found.graph else (),
    }
    cosines = matching.similarity.cosines if matching.similarity else {}
    channels = {item: [channel for channel, held in finds.items() if item in held] for item in items}
    for item in (items[number] for number, each in channels.items() if not each):
        if matching.by_words and any(word in item.terms for word in matching.query.words):
            channels[item.id] = ["lexical"]
        elif cosines.get(item.id, -2.0) >= question.min_similarity:
            channels[item.id] = ["semantic"]
    return channels


def _similarity(vectors: list[np.ndarray | None], floor: float) -> Scores:
    similarity = np.zeros((len(vectors), len(vectors)))
    if known := [at for at, vector in enumerate(vectors) if vector is not None]:
        stacked = np.array([vectors[at] for at in known], np.float32)
        similarity[np.ix_(known, known)] = (stacked @ stacked.T - floor) / max(1 - floor, 0.01)
    return similarity
