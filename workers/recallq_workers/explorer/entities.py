"""Which entities an item is linked to. The rule is the same from either end, or a search from both would miss paths.

An entity is a vertex if some item that the caller may see writes its name. An item is linked to the entities that it
writes, and to those that it implies: `heron.md` implies Heron, and `Dr Tom Becker` implies Tom Becker.
"""

from collections.abc import Collection
from pathlib import PurePosixPath

from recallq_shared.text import names
from recallq_workers.ranking import terms
from recallq_workers.ranking.corpus import Corpus, Item, Mention, Postings

ITEMS_SAMPLED = 30
"""How many of the items under a name are read to learn whether one of them writes it, and how."""


def written_in(item: Item) -> dict[str, str]:
    """The names that the item or its title writes, by key."""
    found = {mention.term[1:]: mention.label for mention in _names(item) if not _is_file_name(mention, item)}
    if hidden := {mention.term[1:] for mention in _names(item)} - found.keys():
        # An item keeps one mention for each key, so its file's name hides the same name in its text.
        in_text = names.names(item.text, names.tokens(item.text))
        found |= {name.key: name.label for name in in_text if name.key in hidden}
    return found


def implied_in(item: Item) -> dict[str, str]:
    """The keys of the item's file name and of its names' shorter forms, each with the words that imply it."""
    found = {mention.term[1:]: mention.label for mention in _names(item) if _is_file_name(mention, item)}
    for mention in _names(item):
        shorter = (key for key in names.shortenings(mention.term[1:]) if terms.NAME + key in item.terms)
        found |= {key: mention.label for key in shorter if key not in found}
    return found


def may_be_a_list(label: str) -> bool:
    """`Paris, Texas` is one name and `Tom Becker, Ines Duarte` is two, so such an entity is kept but offered last."""
    return ", " in label or ": " in label


def terms_of(key: str) -> tuple[str, str]:
    """Every item that is linked to the entity is indexed under one of these."""
    return terms.NAME + key, terms.SUBJECT + key


def sample(corpus: Corpus, keys: Collection[str]) -> dict[str, list[Item]]:
    """For each key, the oldest and the newest of the items that may be linked to it."""
    postings = corpus.postings([term for key in keys for term in terms_of(key)])
    ids = {key: sorted({item for term in terms_of(key) for item in _ends(postings[term])}) for key in keys}
    read = corpus.items({item for held in ids.values() for item in held})
    return {key: [read[item] for item in held if item in read] for key, held in ids.items()}


def labels_of(corpus: Corpus, keys: Collection[str]) -> dict[str, str]:
    """Those of the keys that are entities, each with its name as it was written."""
    written = {key: (written_in(item).get(key) for item in items) for key, items in sample(corpus, keys).items()}
    return {key: label for key, labels in written.items() if (label := next(filter(None, labels), None))}


def _ends(postings: Postings) -> list[int]:
    half = ITEMS_SAMPLED // 2
    return [*postings.items[:half].tolist(), *postings.items[-half:].tolist()]


def _names(item: Item) -> list[Mention]:
    return [mention for mention in item.mentions if mention.role in ("mentions", "about")]


def _is_file_name(mention: Mention, item: Item) -> bool:
    file = PurePosixPath(item.source)
    return mention.role == "about" and mention.label != item.title and mention.label in (file.name, file.stem)
