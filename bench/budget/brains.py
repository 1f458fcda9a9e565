"""A brain in memory that can also pack a context, as the merge stage does."""

from collections.abc import Iterable, Sequence

from bench.quality.memory import MemoryCorpus
from recallq.wire.results import Coverage, Item
from recallq.wire.sources import Source
from recallq_shared.context.prompt import preamble
from recallq_workers.index.attribution import show_all
from recallq_workers.index.corpus import Origin
from recallq_workers.ranking.findings import Candidate, Question, Ranking
from recallq_workers.ranking.packing import Packed, PackingOptions, pack
from recallq_workers.ranking.packing.candidates import Offer
from recallq_workers.ranking.packing.render import Budget
from recallq_workers.runtime.stages.ranked import LOOK_AHEAD

_NO_WARNINGS = Coverage(
    examined=0,
    withheld=0,
    not_indexed=0,
    left_out=0,
    source_groups=0,
    unknown_lineage=0,
    partial=False,
    reasons=[],
    lost_channels=[],
)


class MemoryBrain:
    def __init__(self, corpus: MemoryCorpus, sources: Iterable[Source]) -> None:
        self.corpus = corpus
        self.texts = {
            (source.id, part.id if source.messages else None): part.text.encode()
            for source in sources
            for part in source.messages or [source]
        }
        self.origins: dict[int, Origin] = {}
        done: dict[tuple[str, str | None], int] = {}
        for item in corpus.items(range(corpus.size)).values():
            whole, own = self.texts[item.source, item.message_id], item.text.encode()
            start = whole.index(own, done.get((item.source, item.message_id), 0))
            end = done[item.source, item.message_id] = start + len(own)
            lines = [1 + whole.count(b"\n", 0, at) for at in (start, end)]
            self.origins[item.id] = Origin(1, [start, end, *lines], False, None, None)

    def pack(
        self, question: Question, ranking: Ranking, budget: Budget, *, text: bool = True, excerpts: bool = True
    ) -> Packed:
        ranked = offered(question, ranking)
        opening = preamble(_NO_WARNINGS, weak=not ranking.supported, empty=not ranked)
        options = PackingOptions(budget, "investigation", opening if text else None, excerpts)
        return pack(self.corpus, self, [question], [ranked], options)

    def show(self, candidates: Sequence[Candidate]) -> dict[int, Item]:
        return show_all(self.corpus, candidates, self.origins)

    def gaps(self, neighbours: Sequence[tuple[Offer, Offer]]) -> dict[int, str]:
        return {
            item.id: self.texts[item.source, item.message_id][start:end].decode()
            for earlier, later in neighbours
            for item, start, end in [
                (later.item, self.origins[earlier.item.id].span[1], self.origins[later.item.id].span[0])
            ]
        }


def offered(question: Question, ranking: Ranking) -> list[Candidate]:
    return [candidate for candidate in ranking.candidates if not candidate.dropped][: LOOK_AHEAD * question.limit]
