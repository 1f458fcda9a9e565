"""The pool: the few dozen items that fusion reads in full, and all the features of each."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from recallq_workers.ranking import constants, terms, weights
from recallq_workers.ranking.bm25 import Scores, as_ids, holds
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Discovery, Found, Question
from recallq_workers.ranking.fusion.askings import identity_of, no_evidence, repeats_of
from recallq_workers.ranking.fusion.exchanges import Exchanges
from recallq_workers.ranking.fusion.features import comparative_features, text_features
from recallq_workers.ranking.fusion.groups import count_groups, places_for_groups
from recallq_workers.ranking.fusion.later import Later
from recallq_workers.ranking.fusion.passages import Passages
from recallq_workers.ranking.fusion.ties import Ties
from recallq_workers.ranking.fusion.traits import traits_of
from recallq_workers.ranking.matching import Features, Matching, subject_scores, weighed
from recallq_workers.ranking.shortlist import shortlist


@dataclass(frozen=True, slots=True)
class Pool:
    """Every list and array has an entry for each item. The items are in the order of their keys, which breaks ties."""

    items: list[Item]
    identities: list[tuple[object, ...]]
    """Duplicates share theirs."""
    channels: list[list[str]]
    discoveries: list[Discovery | None]
    dropped: list[str | None]
    """Why the item is no evidence however well it matches, if that is so."""
    is_match: list[bool]
    """False for one that is here only by a tie or a path."""
    features: Features
    """The values that `weights.RELEVANCE` weighs."""
    scores: Scores
    subject: Scores
    """The part of `scores` that says what the item is about."""
    ties: Mapping[str, Ties]
    bm25: Scores
    """A row for each word of the question."""
    reranked: Mapping[int, float]
    """The reranker's scores, by item ID. Empty if none ran."""
    examined: int
    """How many items were considered, for the result's `coverage`."""


def gather(corpus: Corpus, question: Question, found: Found, matching: Matching) -> Pool:
    """Read the best matches, the later statements on their subject, and what stands around them."""
    query, discovered = matching.query, found.graph.discovered if found.graph else {}
    on_the_subject = matching.ids[shortlist(matching.subject, constants.EXCHANGES, 1)].tolist()
    read = _read_the_best(corpus, question, matching, [*list(discovered)[: question.limit + 2], *on_the_subject])
    if not read:
        none = np.empty(0)
        return Pool([], [], [], [], [], [], {}, none, none, {}, none, {}, len(matching.ids))
    repeats = repeats_of(query, read.values())
    later = Later(corpus, question, matching, [item for item in read.values() if item.id not in repeats])
    read |= later.found
    exchanges = Exchanges(corpus, matching, read.values(), repeats)
    passages = Passages(corpus, list(read.values()))

    further = exchanges.ids()
    ids = as_ids(list(dict.fromkeys((*passages.ids, *read, *further))))
    bm25 = query.bm25(ids)
    matching.measure(corpus, ids)
    features = matching.features(ids, bm25) | passages.features(matching, ids, bm25)
    if passages.ids:
        best = shortlist(weighed(weights.RELEVANCE, features), question.limit + constants.SPARE, question.limit)
        further.update(ids[best].tolist())
    read |= corpus.items(further - read.keys())
    dropped = no_evidence(corpus, query, read.values(), repeats)
    exchanges.keep_only_replies_to(dropped)
    in_exchanges = exchanges.ids()

    channels = _channels(question, found, matching, read)
    items = sorted(read.values(), key=lambda item: item.key)
    items = [item for item in items if channels[item.id] or item.id in later.found or item.id in in_exchanges]
    column = {item: at for at, item in enumerate(ids.tolist())}
    columns, traits = np.array([column[item.id] for item in items], np.intp), [traits_of(item) for item in items]
    features, bm25 = {name: values[columns] for name, values in features.items()}, bm25[:, columns]
    features |= text_features(matching, items, traits, bm25)
    scores = weighed(weights.RELEVANCE, features)
    comparative = comparative_features(matching, items, scores)
    subject, ties = subject_scores(features), {}
    if in_exchanges:
        ties["EXCHANGE"] = exchanges.ties(items, features, subject)
    if later.found:
        ties["LATER"] = later.ties(items, features)
    # One that matches nothing itself is credited to a channel that can have found the message which it comes with.
    widest_channel = "semantic" if matching.similarity else "lexical" if matching.by_words else "exact"
    return Pool(
        items=items,
        identities=[identity_of(item, repeats) for item in items],
        channels=[channels[item.id] or [widest_channel] for item in items],
        discoveries=[discovered.get(item.id) for item in items],
        dropped=[dropped.get(item.id) for item in items],
        is_match=[channels[item.id] not in ([], ["graph"]) for item in items],
        features=features | comparative,
        scores=scores + weighed(weights.RELEVANCE, comparative),
        subject=subject,
        ties=ties,
        bm25=bm25,
        reranked=found.reranked or {},
        examined=len({*matching.ids.tolist(), *discovered, *(item.id for item in items)}),
    )


def _read_the_best(corpus: Corpus, question: Question, matching: Matching, also: list[int]) -> dict[int, Item]:
    """Read the best items by rough score, and those in `also`. Read more if copies or one source fill the list."""
    ids, scores, limit = matching.ids, matching.scores, question.limit
    is_first_hand = matching.query.roles.is_first_hand(ids)
    also = also + ids[is_first_hand][shortlist(scores[is_first_hand], limit, limit)].tolist()
    wanted = limit + constants.SPARE
    items: dict[int, Item] = {}
    unread = readable = np.ones(len(ids), np.bool_)
    for _ in range(1 + constants.REFILLS):
        if not readable.any():
            break
        chosen = readable.nonzero()[0][shortlist(scores[readable], wanted, limit)]
        items.update(corpus.items([item for item in (*ids[chosen].tolist(), *also) if item not in items]))
        unread[chosen] = False
        readable = unread
        repeats = repeats_of(matching.query, items.values())
        if len({identity_of(item, repeats) for item in items.values()}) < limit:
            wanted *= 4
        elif question.source_diversity and sum(count_groups(list(items.values()))) < places_for_groups(limit):
            wanted = limit
            for source in corpus.postings({terms.source_term(item.source) for item in items.values()}).values():
                readable = readable & ~holds(source, ids)
        else:
            break
    return items


def _channels(question: Question, found: Found, matching: Matching, items: Mapping[int, Item]) -> dict[int, list[str]]:
    """Which channels found each item.

    One that was read for another reason, such as being next to a match, is credited to `lexical` or `semantic` if it
    matches the question itself.
    """
    semantic = found.semantic
    finds: dict[str, Collection[int]] = {
        "exact": matching.exact,
        "lexical": found.lexical.lexical if found.lexical else (),
        "semantic": semantic.cosines | (semantic.in_context.cosines if semantic.in_context else {}) if semantic else (),
        "graph": found.graph.discovered if found.graph else (),
    }
    cosines = matching.similarity.cosines if matching.similarity else {}
    channels: dict[int, list[str]] = {item: [] for item in items}
    for channel, held in finds.items():
        for number in channels.keys() & held:
            channels[number].append(channel)
    for item in (items[number] for number, each in channels.items() if not each):
        if matching.by_words and not item.terms.keys().isdisjoint(matching.query.words):
            channels[item.id] = ["lexical"]
        elif cosines.get(item.id, -2.0) >= question.min_similarity:
            channels[item.id] = ["semantic"]
    return channels
