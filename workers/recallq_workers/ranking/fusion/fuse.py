"""Fusion: one ranking from whatever the channels found."""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache

import numpy as np

from recallq_workers.ranking import terms, weights
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Candidate, Found, Question, Ranking
from recallq_workers.ranking.fusion.conversation import Conversations
from recallq_workers.ranking.fusion.groups import count_groups, diversify, places_for_groups
from recallq_workers.ranking.fusion.recency import favour_the_recent
from recallq_workers.ranking.fusion.selection import graph_gain, select
from recallq_workers.ranking.fusion.support import is_supported
from recallq_workers.ranking.matching import Matching
from recallq_workers.ranking.query import as_ids, holds
from recallq_workers.ranking.shortlist import shortlist

SPARE = 15
"""How many items are read besides the limit: the later signals reorder them, and some will not fit."""
REFILLS = 2


def fuse(corpus: Corpus, question: Question, found: Found) -> Ranking:
    matching = Matching(corpus, question, found)
    discovered = found.graph.discovered if found.graph else {}
    rough = dict(zip(matching.ids.tolist(), matching.scores.tolist(), strict=True))
    own = np.array([rough.get(item, 0.0) for item in discovered])
    lifted = own + graph_gain(own, np.array([discovery.score for discovery in discovered.values()]))
    rough.update(zip(discovered, lifted.tolist(), strict=True))
    items = _read_the_best(corpus, question, rough)

    messages = sorted((item for item in items.values() if item.message_id), key=lambda m: (-rough[m.id], m.key))
    conversations = Conversations(corpus, question, matching, messages)
    is_dated = any(item.occurred_at for item in items.values())
    vectors = corpus.vectors({*items, *conversations.ids}) if found.semantic or is_dated else {}
    matching.measure(vectors)
    if messages and (
        further := [item for item in conversations.promising(question.limit + SPARE) if item not in items]
    ):
        items.update(corpus.items(further))

    candidates = _score(question, found, matching, conversations, items)
    candidates.sort(key=_order)
    if not matching.query.periods:
        favour_the_recent(question, candidates, vectors)
        candidates.sort(key=_order)
    _mark_duplicates(candidates)
    ranked = select(matching, question, [candidate for candidate in candidates if not candidate.dropped])
    supported = is_supported(question, found, matching, ranked)
    if question.source_diversity:
        ranked = diversify(ranked, question.limit)
    dropped = [candidate for candidate in candidates if candidate.dropped]
    return Ranking([*ranked, *dropped], len(rough.keys() | items.keys()), supported)


def _order(candidate: Candidate) -> tuple[float, str]:
    return -round(candidate.score, 6), candidate.item.key


def _read_the_best(corpus: Corpus, question: Question, rough: Mapping[int, float]) -> dict[int, Item]:
    """The best items by their rough scores, and more if copies or one source fill the list."""
    ids, scores = as_ids(list(rough)), np.array(list(rough.values()))
    wanted = question.limit + SPARE
    items: dict[int, Item] = {}
    unread = choice = np.ones(len(ids), np.bool_)
    for _ in range(1 + REFILLS):
        if not choice.any():
            break
        chosen = choice.nonzero()[0][shortlist(scores[choice], wanted, question.limit)]
        items.update(corpus.items(ids[chosen].tolist()))
        unread[chosen] = False
        choice = unread
        if len({_identity(item) for item in items.values()}) < question.limit:
            wanted *= 4
        elif question.source_diversity and sum(count_groups(list(items.values()))) < places_for_groups(question.limit):
            for source in corpus.postings({terms.source_term(item.source) for item in items.values()}).values():
                choice = choice & ~holds(source, ids)
        else:
            break
    return items


def _score(
    question: Question, found: Found, matching: Matching, conversations: Conversations, items: Mapping[int, Item]
) -> list[Candidate]:
    ids = as_ids(list(items))
    features = matching.features(ids, matching.query.bm25(ids))
    features["date"] = np.array([matching.query.timeliness(item.occurred_at) for item in items.values()])
    rows = np.array([weights.MATCH[name] * values for name, values in features.items()]).T.tolist()
    finds = _finds(found)
    candidates = []
    for item, row in zip(items.values(), rows, strict=True):
        signals = {name: value for name, value in zip(features, row, strict=True) if value}
        if matching.by_words and (share := matching.query.phrases_in(item)):
            signals["phrases"] = weights.FUSION["phrases"] * share
        if matching.by_words and (share := matching.nameless * matching.query.share_in_title(item)):
            signals["title"] = weights.FUSION["title"] * share
        if item.message_id:
            context = conversations.features(item, items, spoken="speaker" in signals)
            signals |= {name: weights.CONTEXT[name] * value for name, value in context.items() if value}
        discovery = found.graph.discovered.get(item.id) if found.graph else None
        channels = [channel for channel, held in finds.items() if item.id in held]
        # A message that only its neighbours led to still needs a match of its own with a channel that was asked for.
        if not channels and "lexical" in signals:
            channels = ["lexical"]
        elif not channels and found.semantic and matching.cosines.get(item.id, -1.0) >= question.min_similarity:
            channels = ["semantic"]
        if channels:
            candidates.append(Candidate(item, sum(signals.values()), channels, signals, discovery))
    return candidates


def _finds(found: Found) -> dict[str, Container[int]]:
    return {
        "exact": found.lexical.exact if found.lexical else (),
        "lexical": found.lexical.lexical if found.lexical else (),
        "semantic": found.semantic.cosines if found.semantic else (),
        "graph": found.graph.discovered if found.graph else (),
    }


def _identity(item: Item) -> tuple[object, ...]:
    """Equal words are one piece of evidence, unless different people said them, or on different days."""
    if item.kind != "fragment":
        return (item.key,)  # Equal claims can differ in review or time, and equal functions are each an answer.
    day = item.occurred_at.date() if item.message_id and item.occurred_at else None
    return _respaced(item.text), item.speaker, day


@lru_cache(maxsize=256)
def _respaced(text: str) -> str:
    return " ".join(text.split())


def _mark_duplicates(ranked: Sequence[Candidate]) -> None:
    first: dict[tuple[object, ...], Candidate] = {}
    for candidate in ranked:
        if (original := first.setdefault(_identity(candidate.item), candidate)) is not candidate:
            candidate.dropped = f"duplicate of {original.item.key}"
