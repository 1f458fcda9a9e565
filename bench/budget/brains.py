"""A brain in memory that can also pack a context, as the merge stage does."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bench.quality.memory import MemoryCorpus
from recallq.wire.sources import Source
from recallq_shared.context.prompt import preamble
from recallq_workers.index.corpus import Origin
from recallq_workers.ranking.findings import Candidate, Question, Ranking
from recallq_workers.ranking.packing.budget import Budget
from recallq_workers.ranking.packing.offers import Offer, Packed, PackingOptions, Shown
from recallq_workers.ranking.packing.packers import pack_context
from recallq_workers.runtime.stages import context
from recallq_workers.runtime.stages.merge import LOOK_AHEAD


@dataclass(frozen=True)
class Answer:
    packed: Packed

    @property
    def items(self) -> list[Shown]:
        return json.loads(self.packed.context)["items"]

    @property
    def size(self) -> int:
        return len(self.packed.counted.encode())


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
        self, question: Question, ranking: Ranking, budget: Budget, *, text: bool = True, excerpts: bool = False
    ) -> Answer:
        ranked = offered(question, ranking)
        opening = preamble(weak=not ranking.supported, empty=not ranked, partial=False, withheld=0, not_indexed=0)
        options = PackingOptions(budget, "investigation", opening if text else None, excerpts)
        return Answer(pack_context(self.corpus, [question], [ranked], options, self.show, self.gaps))

    def show(self, candidates: Sequence[Candidate]) -> dict[int, Shown]:
        paths = [[c.discovery.anchor, *(step.to for step in c.discovery.path)] for c in candidates if c.discovery]
        vertices = self.corpus.items({item for path in paths for item in path})
        return {c.item.id: context.show(c, self.origins[c.item.id], vertices) for c in candidates}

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
