"""The vertices whose names hold what someone has typed so far: entities, speakers, sources by title, and symbols."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

import numpy as np

from recallq_shared.storage.database import named_queries
from recallq_shared.text.names import name_key
from recallq_shared.text.stemming import fold
from recallq_shared.text.words import keywords
from recallq_workers.explorer import entities
from recallq_workers.explorer.graph import GraphReader, Named, Vertex
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.ranking import terms
from recallq_workers.ranking.channels.code.edges import first_item
from recallq_workers.ranking.corpus import Item

SQL = named_queries(__file__)
MAX_TERMS = 200
"""Of the words, and of the names, that begin with what was typed."""
MAX_ITEMS = 300
MAX_TYPED_WORDS = 8
_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_AFTER_EVERY_LETTER = "\U0010ffff"


def suggest(reader: GraphReader, typed: str, limit: int) -> dict[Vertex, str]:
    """Vertices with their names, the likeliest first. Only a bounded number of items is read, so some may be missed."""
    words = _WORD.findall(fold(typed))[:MAX_TYPED_WORDS]
    if not words:
        return {}
    labels: dict[Vertex, str] = {}
    seen: Counter[Vertex] = Counter()
    for item in _items_with(reader.corpus, words):
        for vertex, label in _names_in(item) if reader.holds(item) else ():
            if _has_words(label, words):
                labels.setdefault(vertex, label)
                seen[vertex] += 1

    def rank(vertex: Vertex) -> tuple[bool, bool, int, int, str]:
        kind, label = vertex.kind if isinstance(vertex, Named) else "code", labels[vertex]
        return kind == "entity" and entities.may_be_a_list(label), kind == "source", -seen[vertex], len(label), label

    best = {vertex: labels[vertex] for vertex in sorted(labels, key=rank)[:limit]}
    reader.labels.update((vertex, label) for vertex, label in best.items() if isinstance(vertex, Named))
    return best


def _items_with(corpus: StoredCorpus, words: list[str]) -> list[Item]:
    """Eligible items that have the words. The last may be unfinished, so its completions take turns."""
    *finished, last = words
    plan, language = corpus.plan, corpus.plan.language
    completions = [*keywords(last, language)]
    for prefix in (terms.NAME + " ".join(words), last):
        params = {"brain": plan.view.brain, "generation": plan.generation, "limit": MAX_TERMS}
        rows = corpus.reader.rows(SQL["terms"], params | {"first": prefix, "last": prefix + _AFTER_EVERY_LETTER})
        completions += [term for (term,) in rows]
    required = keywords(" ".join(finished), language)
    postings = corpus.postings({*completions, *required})
    lists = []
    for term in dict.fromkeys(completions):
        ids = postings[term].items
        for word in () if term.startswith(terms.NAME) else required:
            ids = np.intersect1d(ids, postings[word].items, assume_unique=True)
        lists.append(ids[::-1][:MAX_ITEMS].tolist())
    in_turns = dict.fromkeys(item for item in chain.from_iterable(zip_longest(*lists)) if item is not None)
    return list(corpus.items(list(islice(in_turns, MAX_ITEMS))).values())


def _names_in(item: Item) -> Iterator[tuple[Vertex, str]]:
    if item.kind == "code":
        yield first_item(item), item.title or item.source
        return
    if item.kind == "fragment":
        yield Named("source", item.source), item.title or item.source
    if item.speaker:
        yield Named("entity", name_key(item.speaker)), item.speaker
    for key, label in entities.written_in(item).items():
        if label != item.title:
            yield Named("entity", key), label


def _has_words(label: str, typed: list[str]) -> bool:
    """Whether each typed word begins a word of the label. In a script without spaces, it may stand anywhere."""
    folded = fold(label)
    parts = _WORD.findall(f"{folded} {fold(_CAMEL_HUMP.sub(' ', label))}")
    return all(
        any(part.startswith(word) for part in parts) or (not word.isascii() and word in folded) for word in typed
    )
