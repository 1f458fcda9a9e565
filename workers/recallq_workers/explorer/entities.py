"""Which names are vertices: those that some visible item writes, and any other that links two such items."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

from recallq_shared.text import names
from recallq_workers.ranking import terms
from recallq_workers.ranking.channels.knowledge.naming import WRITTEN, Naming, is_link, namings, terms_of
from recallq_workers.ranking.corpus import Corpus, Item, Postings

ITEMS_SAMPLED = 30
"""How many of the items under a term are read to learn whether its name is an entity."""


def written_in(item: Item) -> dict[str, str]:
    """The names that the item or its title writes, by key."""
    return {each.term[1:]: each.label for each in item.mentions if each.role in WRITTEN}


def may_be_a_list(label: str) -> bool:
    """`Paris, Texas` is one name and `Tom Becker, Ines Duarte` is two, so such an entity is kept but offered last."""
    return ", " in label or ": " in label


def sample(corpus: Corpus, keys: Collection[str]) -> dict[str, list[Item]]:
    """For each key, the oldest and the newest of the items that may have it as a name."""
    postings = corpus.postings([term for key in keys for term in terms_of(key)])
    ids = {key: sorted({item for term in terms_of(key) for item in _ends(postings[term])}) for key in keys}
    read = corpus.items({item for held in ids.values() for item in held})
    return {key: [read[item] for item in held if item in read] for key, held in ids.items()}


def may_link(name: Naming, postings: Mapping[str, Postings]) -> bool:
    """False if the index alone shows that the name leads to no other item."""
    held = [postings[term] for term in terms_of(name.key)]
    if len({item for each in held for item in each.items[:2].tolist()}) < 2:
        return False
    return name.role not in ("phrase", "opens") or len(held[1].items) > 0 or terms.MARKED in held[0].counts


def labels_of(corpus: Corpus, keys: Collection[str]) -> dict[str, str]:
    """Those of the keys that are entities, each with its name."""
    sampled = sample(corpus, keys)
    items = {item.id: item for held in sampled.values() for item in held}
    named = {number: {each.key: each for each in namings(item)} for number, item in items.items()}
    found = {key: [named[item.id][key] for item in held if key in named[item.id]] for key, held in sampled.items()}
    return {key: label for key, uses in found.items() if (label := next(_labels(key, uses), None))}


def _labels(key: str, uses: Sequence[Naming]) -> Iterator[str]:
    yield from (use.label for use in uses if use.role in WRITTEN)
    for one, other in combinations(uses, 2):
        # Two items that write the same long name are linked by it, and need no vertex for each shorter form.
        is_repeated = one.role == other.role == "implies" and names.name_key(one.label) == names.name_key(other.label)
        if is_link(one, other) and not is_repeated:
            yield next((use.label for use in (one, other) if use.role != "implies"), key.title())


def _ends(postings: Postings) -> list[int]:
    half, marked = ITEMS_SAMPLED // 2, postings.items[postings.counts >= terms.MARKED]
    return [*marked[:half].tolist(), *postings.items[:half].tolist(), *postings.items[-half:].tolist()]
