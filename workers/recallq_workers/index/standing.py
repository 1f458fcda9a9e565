"""Finding the standing items of a scope. Each has an index term for its owner, so a recall reads only its own."""

from itertools import combinations

from recallq_shared.access.scopes import SINGLE, NamedScope
from recallq_shared.storage.changes import item_key
from recallq_workers.ranking.corpus import Corpus, Item

MARK = "*"
MAX_READ = 200
"""More than any budget's share can hold. Of an owner's items, the last written are read."""


def standing_term(scope: NamedScope) -> str:
    """What has a user is that user's, whichever session or agent it came from."""
    owner = ["user_id"] if "user_id" in scope else [name for name in SINGLE if name in scope]
    return MARK + item_key([(name, scope[name]) for name in owner])


def standing_items(corpus: Corpus, scope: NamedScope) -> tuple[list[Item], int]:
    """The eligible standing items whose owner the scope names, and how many there are in all.

    The user's come first, and those for everybody last. Within each, the newest do.
    """
    others = [name for name in SINGLE if name in scope and name != "user_id"]
    owners = [names for size in range(len(others), -1, -1) for names in combinations(others, size)]
    owners = [("user_id",), *owners] if "user_id" in scope else owners
    terms = [standing_term({name: scope[name] for name in names}) for names in owners]
    postings = corpus.postings(terms)
    ranks = {item: rank for rank, term in enumerate(terms) for item in postings[term].items[-MAX_READ:].tolist()}

    def order(item: Item) -> tuple[int, float, str, int]:
        return ranks[item.id], -item.occurred_at.timestamp() if item.occurred_at else 0, item.source, item.position

    items = sorted(corpus.items(ranks).values(), key=order)
    return items[:MAX_READ], sum(len(postings[term].items) for term in terms)
