"""Labelled questions with their rankings, which are kept on disk so that trying a packer takes seconds."""

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import recallq_workers.ranking
from bench.budget.brains import MemoryBrain
from bench.quality import baseline
from bench.quality.data import Embeddings, Query, load, records, sources_by_brain
from bench.quality.measuring import rank
from bench.quality.memory import MemoryCorpus
from recallq_workers.ranking.findings import Ranking
from recallq_workers.ranking.packing import Packed
from recallq_workers.ranking.packing.render import Budget

DEFAULT_LIMIT, TIGHT_LIMIT = 10, 30
"""A budget is measured with a limit so high that it is the budget that binds."""
DEFAULT_BYTES, TIGHT_BYTES = 8192, 2048
CITATION_BYTES = 35
"""What the baseline pays to say where an item is from."""


@dataclass(frozen=True)
class Case:
    query: Query
    brain: MemoryBrain
    rankings: dict[int, Ranking]
    """By limit."""
    answers: tuple[tuple[str, str], ...] = ()
    """For a question of several steps, each one's source and answer."""
    held_out: bool = True
    """Every second question takes no part in setting the packer's weights."""

    def pack(self, size: int, limit: int = TIGHT_LIMIT, *, text: bool = True, excerpts: bool = True) -> Packed:
        question = self.query.question(limit)
        return self.brain.pack(question, self.rankings[limit], Budget(size), text=text, excerpts=excerpts)

    def evidence(self, packed: Packed) -> float:
        """The share of the evidence's bytes where the set marks them, and else of its sources or messages."""
        sources, query = [item.source for item in packed.context.items], self.query
        if not query.spans:
            return query.share(query.relevant & {source.message_id or source.id for source in sources})
        return query.share(
            frozenset(
                (name, at)
                for source in sources
                for name, start, end in query.spans
                if name == source.id
                for at in range(max(start, source.bytes[0]), min(end, source.bytes[1]))
            )
        )


def baseline_evidence(query: Query, room: int) -> float:
    """The share that the plain baseline's best fragments hold, taken whole and in order."""
    taken = []
    for item in baseline.ranked(query)[: 2 * TIGHT_LIMIT]:
        if (size := len(item.text.encode()) + CITATION_BYTES) <= room and len(taken) < TIGHT_LIMIT:
            taken.append(item)
            room -= size
    return query.recall(taken)


def load_cases(folder: Path, embed: Embeddings) -> list[Case]:
    """Those that have an answer."""
    queries = load(folder, embed).queries
    brains = brains_of(folder, queries)
    return [
        Case(
            query,
            brains[query.corpus],
            rankings,
            tuple((step["source"], step["answer"]) for step in record.get("steps", ())),
            held_out=number % 2 == 1,
        )
        for number, (query, record, rankings) in enumerate(
            zip(queries, records(folder), _rankings(folder, queries, embed), strict=True)
        )
        if query.relevant
    ]


def brains_of(folder: Path, queries: Sequence[Query]) -> dict[MemoryCorpus, MemoryBrain]:
    sources = sources_by_brain(folder)
    corpora = {record["brain"]: query.corpus for record, query in zip(records(folder), queries, strict=True)}
    return {corpus: MemoryBrain(corpus, sources[name]) for name, corpus in corpora.items()}


def _rankings(folder: Path, queries: list[Query], embed: Embeddings) -> list[dict[int, Ranking]]:
    """They are made again only when the set has changed, or the code that indexes or ranks it."""
    ranking = Path(recallq_workers.ranking.__file__).parent
    code = [*ranking.rglob("*.py"), *(ranking.parent / "ingest").glob("*.py")]
    files = [*sorted(folder.glob("*.jsonl*")), *sorted(path for path in code if path.parent.name != "packing")]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]
    kept = embed.folder / f"bench-rankings-{folder.name}-{digest}.pickle"
    if not kept.exists():
        rankings = [{limit: rank(query, limit) for limit in (DEFAULT_LIMIT, TIGHT_LIMIT)} for query in queries]
        kept.write_bytes(pickle.dumps(rankings))
    return pickle.loads(kept.read_bytes())
