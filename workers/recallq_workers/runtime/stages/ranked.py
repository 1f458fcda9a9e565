"""The merge stage's first step: each query's candidates, fused into one order."""

from dataclasses import dataclass

from msgspec.structs import replace

from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate, Found, Question, Ranking
from recallq_workers.ranking.fusion.fuse import fuse
from recallq_workers.runtime.stages.base import RunningStage
from recallq_workers.runtime.stages.withheld import count_withheld

LOOK_AHEAD = 2
"""To fill the room that a large item leaves, the packer sees this many times `limit` candidates."""


@dataclass(frozen=True, slots=True)
class RankedQuery:
    """One query's share of the result. A plan has several only in a round of follow-ups."""

    question: Question
    found: Found
    ranking: Ranking
    withheld: int
    offered: list[Candidate]
    """The candidates that the packer sees."""
    pinned: list[int]


def rank_queries(stage: RunningStage, corpus: StoredCorpus) -> list[RankedQuery]:
    """A look-up or a listing counts as one query with no text."""
    count = max(len(stage.plan.queries), 1)
    return [_rank(stage, corpus, query, count) for query in range(count)]


def _rank(stage: RunningStage, corpus: StoredCorpus, query: int, count: int) -> RankedQuery:
    question, found, output = stage.question(query), stage.found(query), stage.lexical_output(query)
    if question.text:
        ranking = fuse(corpus, question, found, stage.matching(corpus, query))
    else:
        ranking = Ranking([], len(output.pinned), stage.plan.is_profile_alone, 0.0)
    if output.pinned:
        ranking = _pin(ranking, list(corpus.items(output.pinned).values()))
    # Offer more than `limit`, since the other queries may already have taken this one's best items.
    usable = [c for c in ranking.candidates if not c.dropped][: question.limit * (LOOK_AHEAD + count - 1)]
    withheld = count_withheld(corpus, question, found, ranking)
    return RankedQuery(question, found, ranking, withheld, usable, output.pinned)


def _pin(ranking: Ranking, items: list[Item]) -> Ranking:
    others = {candidate.item.id: candidate for candidate in ranking.candidates}
    first = []
    for item in items:
        ranked = others.pop(item.id, None) or Candidate(item, 0.0, [], {})
        channels = ["exact", *(channel for channel in ranked.channels if channel != "exact")]
        first.append(replace(ranked, channels=channels, dropped=None, chance=1.0))
    return Ranking([*first, *others.values()], ranking.examined, supported=True)
