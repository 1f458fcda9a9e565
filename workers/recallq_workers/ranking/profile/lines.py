"""Which of a user's items make their profile, and in what order they are offered a place."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from recallq_shared.text.sentences import Span
from recallq_workers.ranking.corpus import Corpus, Item, Postings
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.profile.model import Weights, best_line

LEAST_LOG_ODDS = -0.4
"""What is less likely than this to last stays out, however much room there is."""
GRADES_PER_UNIT = 40
CLAIM_GRADE = 255
"""A grade is the count in a posting: 1 at `LEAST_LOG_ODDS`, and the highest only for a claim."""
RECENCY = 0.7
"""What is said today has these log-odds, or twice the odds, over what was said a year or more ago."""
SAME_SUBJECT = 0.45
"""How far the cosine of two lines on one subject is at least, from the embedding model's floor to 1."""
BYTES_PER_READ = 50
MOST_READ = 400
"""A profile reads one item for so many bytes of its budget, up to this many, and half as many of the newest."""

_YEAR = timedelta(days=365)
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(slots=True, eq=False)
class Line:
    item: Item
    span: Span
    """The characters that are quoted."""
    pinned: bool = False
    later: "Line | None" = None
    """What the user said on its subject afterwards, without which it might mislead."""


def grade(log_odds: float) -> int:
    """0 for what stays out."""
    if log_odds < LEAST_LOG_ODDS:
        return 0
    return min(1 + int((log_odds - LEAST_LOG_ODDS) * GRADES_PER_UNIT), CLAIM_GRADE - 1)


def in_time(item: Item) -> tuple[datetime, str, int]:
    return item.occurred_at or _UNDATED, item.source, item.position


def choose_lines(
    corpus: Corpus,
    graded: Postings,
    question: Question,
    room: int,
    weights: Weights,
    *,
    pinned: Collection[int] = (),
    hidden: Collection[int] = (),
) -> list[Line]:
    """A little more than fills `room` bytes: what is pinned, then the claims, then what is likeliest to last."""
    pinned = set(pinned)
    grades = _worth_reading(graded, hidden, min(room // BYTES_PER_READ, MOST_READ))
    read = corpus.items([*grades, *sorted(corpus.eligible(pinned))[-MOST_READ:]])
    newest_first = sorted(read.values(), key=in_time, reverse=True)
    # Of a thing said twice, the later stays.
    once = {item.id if item.id in pinned else item.text.casefold(): item for item in reversed(newest_first)}
    items = [item for item in newest_first if once.get(item.id, once.get(item.text.casefold())) is item]

    def priority(item: Item) -> tuple[int, float]:
        if item.id in pinned or item.kind == "claim":
            return (0 if item.id in pinned else 1), 0.0
        age = min(max((question.now - item.occurred_at) / _YEAR, 0), 1) if item.occurred_at else 0.5
        return 2, RECENCY * age - grades[item.id] / GRADES_PER_UNIT

    later = _later_statements(corpus, [item for item in items if item.kind != "claim"], question.model_floor)
    lines: dict[int, Line] = {}

    def line_of(item: Item) -> Line:
        if item.id not in lines:
            whole = item.id in pinned or item.kind == "claim"
            span = (0, len(item.text)) if whole else best_line(item.text, weights)[1]
            after = None if whole or item.id not in later else line_of(later[item.id])
            lines[item.id] = Line(item, span, item.id in pinned, after)
        return lines[item.id]

    chosen = []
    for item in sorted(items, key=priority):
        if room > 0 or item.id in pinned:
            chosen.append(line := line_of(item))
            room -= min(line.span[1] - line.span[0], 2 * BYTES_PER_READ)
    return chosen


def _worth_reading(graded: Postings, hidden: Collection[int], most: int) -> dict[int, int]:
    """The best and the newest items, with their grades. The newest hold what has changed."""
    shown = ~np.isin(graded.items, list(hidden))
    ids, grades = graded.items[shown][::-1], graded.counts[shown][::-1]
    order = np.argsort(~grades, kind="stable")
    # A message that is sent every day has one grade, and must not take all the places.
    falling = ~grades[order]
    is_surplus = (np.arange(len(order)) - falling.searchsorted(falling) > most // 8) & (grades[order] < CLAIM_GRADE)
    best = order[np.argsort(is_surplus, kind="stable")[:most]]
    kept = np.concatenate((best, np.arange(min(most // 2, len(ids)))))
    return dict(zip(ids[kept].tolist(), grades[kept].tolist(), strict=True))


def _later_statements(corpus: Corpus, newest_first: Sequence[Item], floor: float) -> Mapping[int, Item]:
    """For each item, the newest later one on its subject. Whether that replaces it is for the reader to judge."""
    vectors = corpus.vectors([item.id for item in newest_first]) if len(newest_first) > 1 else {}
    items = [item for item in newest_first if item.id in vectors]
    if not items:
        return {}
    stacked = np.array([vectors[item.id] for item in items], np.float32)
    alike = np.tril(stacked @ stacked.T >= floor + SAME_SUBJECT * (1 - floor), -1)
    return {item.id: items[int(row.argmax())] for item, row in zip(items, alike, strict=True) if row.any()}
