"""A message such as "make it 15" says nothing by itself, so it never comes without the one that it refers to."""

from collections.abc import Sequence

from recallq_shared.text.messages import leans_on_earlier_ones
from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.corpus import Corpus, Item, per_item


def referents(corpus: Corpus, ranked: Sequence[Item]) -> dict[int, Item]:
    """For each of the items that leans on its conversation, the earlier message that gives it a subject.

    That is the best ranked of the few before it, if one ranks above it, and otherwise the nearest. A person's message
    is preferred to an assistant's, which is often only "Done."
    """
    leaning = [item for item in ranked if item.kind == "fragment" and item.message_id and _leans(item)]
    if not leaning:
        return {}
    beside = corpus.beside([item.id for item in leaning], constants.REACH)
    earlier = {item: [other for at, other in around.items() if at < 0] for item, around in beside.items()}
    read = corpus.items({other for others in earlier.values() for other in others})
    ranks = {item.id: rank for rank, item in enumerate(ranked)}
    found = {}
    for item in leaning:
        own = ranks[item.id]
        options = [
            (_leans(each), min(ranks.get(each.id, own), own), each.role in terms.ROLES, -each.position, each.id)
            for other in earlier.get(item.id, ())
            if (each := read.get(other)) and each.message_id != item.message_id
        ]
        if options:
            found[item.id] = read[min(options)[-1]]
    return found


@per_item
def _leans(item: Item) -> bool:
    return item.position > 0 and leans_on_earlier_ones(item.text)
