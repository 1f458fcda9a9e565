"""What a reranker is given to score.

Its scores join an item's own, in `scoring.py`, and do not replace them: it reads one passage at a time, so it cannot
see that a passage is the bridge to another.
"""

from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Found, Question
from recallq_workers.ranking.fusion.fuse import fuse
from recallq_workers.ranking.matching import Matching


def to_rerank(
    corpus: Corpus, question: Question, found: Found, matching: Matching, count: int
) -> tuple[str, dict[int, str]]:
    """The query and the best `count` passages, by item ID. A follow-up is prefixed with the user's last message."""
    ranking = fuse(corpus, question, found, matching)
    best = [candidate.item for candidate in ranking.candidates if not candidate.dropped][:count]
    query = f"{question.asked_before} {question.text}".strip() if matching.history_weight > 0.5 else question.text
    return query, {item.id: _passage(item) for item in best}


def _passage(item: Item) -> str:
    said = f"{item.speaker}: {item.text}" if item.speaker else item.text
    return "\n".join(filter(None, (item.title, item.heading, said)))
