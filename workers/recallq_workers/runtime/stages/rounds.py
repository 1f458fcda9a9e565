"""What one round of a two-phase recall leaves for the next."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from recallq_shared.jobs.plans import Prior, RoundState
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.fusion.leads import leads
from recallq_workers.ranking.packing import Packed
from recallq_workers.runtime.stages.ranked import RankedQuery


def round_state(corpus: StoredCorpus, queries: Sequence[RankedQuery], packed: Packed) -> bytes:
    plan = corpus.plan
    # A later round may still quote the rest of an item that gave an excerpt.
    excerpted = {item for item, _, _ in packed.excerpts}
    prior = Prior(
        rounds=plan.prior.rounds + 1,
        recalls=plan.prior.recalls + len(queries),
        items=(*plan.prior.items, *(item for item in packed.items if item not in excerpted)),
        keys=(*plan.prior.keys, *(item.id for item in packed.context.items)),
        excerpts=(*plan.prior.excerpts, *packed.excerpts),
    )
    stored = corpus.items(packed.items)
    quoted = [_as_quoted(stored[item], packed) if item in excerpted else stored[item] for item in packed.items]
    bridges = leads(
        corpus, replace(queries[0].question, text=" ".join(query.question.text for query in queries)), quoted
    )
    return msgspec.json.encode(RoundState(plan.view, plan.options, prior, bridges, len(queries), plan.dropped))


def _as_quoted(item: Item, packed: Packed) -> Item:
    parts = [item.text[start:end] for excerpted, start, end in packed.excerpts if excerpted == item.id]
    return replace(item, text="\n".join(parts))
