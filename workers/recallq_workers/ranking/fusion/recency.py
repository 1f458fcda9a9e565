"""Among items that match about equally, the later goes first."""

from collections.abc import Sequence

from recallq_shared.text import questions
from recallq_workers.ranking import constants
from recallq_workers.ranking.findings import Candidate, Question
from recallq_workers.ranking.fusion.pool import Pool


def favour_the_recent(question: Question, pool: Pool, candidates: Sequence[Candidate]) -> None:
    """Add the `recency` signal to the candidates, which are in the pool's order."""
    best = max(range(len(candidates)), key=lambda at: round(candidates[at].score, 6))
    least = candidates[best].score - constants.ABOUT_EQUAL
    equals = {at: when for at, each in enumerate(candidates) if (when := each.item.occurred_at) and each.score >= least}
    ranks = {when: rank for rank, when in enumerate(sorted(set(equals.values())))}
    if len(ranks) < 2 or questions.asks_for_the_past(question.text):
        return
    wants_the_present = questions.asks_for_the_present(question.text)
    for at, when in equals.items():
        lead = constants.RECENCY_WHEN_ASKED * _same_matter(pool, best, at) if wants_the_present else constants.RECENCY
        if gain := lead * ranks[when] / (len(ranks) - 1):
            candidates[at].signals["recency"] = gain
            candidates[at].score += gain


def _same_matter(pool: Pool, one: int, other: int) -> float:
    """How surely two items are on one subject, up to 1, so that a newer item on another subject gains little."""
    similarity, speaker = pool.similarity.item(one, other), pool.items[one].speaker
    if speaker and speaker == pool.items[other].speaker:
        similarity = (similarity - constants.SAME_SPEAKER) / (1 - constants.SAME_SPEAKER)
    return max(min(max(similarity, 0.0) / constants.SAME_MATTER, 1.0) ** 2, constants.OTHER_MATTER)
