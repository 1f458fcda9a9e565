"""Which of a user's items make their profile, and in what order they are offered a place."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from recallq_shared.text.sentences import Span
from recallq_workers.ranking.corpus import Corpus, Item, Postings
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.matching import logistic
from recallq_workers.ranking.profile.model import ENOUGH_BYTES, LINE_CHARS, LastingModel, Numbers

LEAST_LOG_ODDS = -0.4
"""A message that is less likely than this to last stays out, however much room there is."""
LEAST_GRADED = -2.0
"""The same by its words alone, for a place in the index. Its embedding may yet lift it."""
GRADES_PER_UNIT = 40
CLAIM_GRADE = 255
"""A grade is the count in a posting: 1 at `LEAST_GRADED`, and the highest only for a claim."""
SHORT_BYTES = 60
"""A longer line tends to hold more facts. Below this, a line that is sure to hold one loses nothing by being brief."""
WORTH_AFTER_A_YEAR = 0.8
"""A line loses worth for a year, and then no more: an allergy does not fade."""
SAME_SUBJECT = 0.3
"""How far the cosine of two lines on one subject is at least, from the embedding model's floor to 1."""
BYTES_PER_READ = 40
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


def grade(by_words: float) -> int:
    """0 for what stays out of the index."""
    return 0 if by_words < LEAST_GRADED else min(1 + int((by_words - LEAST_GRADED) * GRADES_PER_UNIT), CLAIM_GRADE - 1)


def in_time(item: Item) -> tuple[datetime, str, int]:
    return item.occurred_at or _UNDATED, item.source, item.position


def choose_lines(
    corpus: Corpus,
    graded: Postings,
    question: Question,
    room: int,
    model: LastingModel,
    *,
    pinned: Collection[int] = (),
    hidden: Collection[int] = (),
) -> list[Line]:
    """Somewhat more than fills `room` bytes: what is pinned, then the claims, then the rest by worth."""
    pins, hides = (set(sorted(corpus.eligible(marked))[-MOST_READ:]) for marked in (pinned, hidden))
    grades = _worth_reading(graded, hidden, min(room // BYTES_PER_READ, MOST_READ))
    oldest_first = sorted(corpus.items({*grades, *pins}).values(), key=in_time)
    vectors = corpus.vectors([item.id for item in oldest_first if item.kind != "claim"])
    # Of a thing said twice, the later stays, and neither does if one is hidden.
    latest = {item.text.casefold(): item for item in (*oldest_first, *corpus.items(hides).values())}
    priorities: dict[int, tuple[int, float]] = {}
    for item in oldest_first:
        if item.id in pins or item.kind == "claim":
            priorities[item.id] = (0 if item.id in pins else 1), 0.0
        elif latest[item.text.casefold()] is item:
            by_words = LEAST_GRADED + (grades[item.id] - 0.5) / GRADES_PER_UNIT
            log_odds = model.with_embedding(by_words, item.text, vectors.get(item.id))
            # Somebody chose to store a note for this user, so it is never too unlikely.
            if log_odds >= LEAST_LOG_ODDS or item.message_id is None:
                priorities[item.id] = 2, -_worth(item, log_odds, question.now)
    items = [item for item in reversed(oldest_first) if item.id in priorities]
    later = _later_statements(items, vectors, question.model_floor)
    lines: dict[int, Line] = {}

    def line_of(item: Item) -> Line:
        if item.id not in lines:
            line = lines[item.id] = Line(item, (0, len(item.text)), item.id in pins)
            if not line.pinned and item.kind != "claim":
                line.later = line_of(later[item.id]) if item.id in later else None
                if item.message_id and len(item.text) > LINE_CHARS:
                    line.span = model.best_line(item.text)[1]
        return lines[item.id]

    chosen = []
    for item in sorted(items, key=lambda item: priorities[item.id]):
        if room > 0 or item.id in pins:
            chosen.append(line_of(item))
            room -= min(len(item.text), 2 * BYTES_PER_READ)
    return chosen


def _worth(item: Item, log_odds: float, now: datetime) -> float:
    size = min(max(len(item.text.encode()), SHORT_BYTES), ENOUGH_BYTES)
    years = min(max((now - item.occurred_at) / _YEAR, 0), 1) if item.occurred_at else 0.5
    return math.sqrt(size) * math.pow(WORTH_AFTER_A_YEAR, years) * logistic(log_odds)


def _worth_reading(graded: Postings, hidden: Collection[int], most: int) -> dict[int, int]:
    """The best and the newest items, with their grades. The newest hold what has changed."""
    shown = ~np.isin(graded.items, list(hidden))
    ids, grades = graded.items[shown][::-1], graded.counts[shown][::-1]
    below_top = CLAIM_GRADE - grades
    order = np.argsort(below_top, kind="stable")
    # A message that is sent every day has one grade, and must not take all the places.
    place_in_grade = np.arange(len(order)) - below_top[order].searchsorted(below_top[order])
    is_surplus = (place_in_grade > most // 8) & (grades[order] < CLAIM_GRADE)
    best = order[np.argsort(is_surplus, kind="stable")[:most]]
    kept = np.concatenate((best, np.arange(min(most // 2, len(ids)))))
    return dict(zip(ids[kept].tolist(), grades[kept].tolist(), strict=True))


def _later_statements(newest_first: Sequence[Item], vectors: Mapping[int, Numbers], floor: float) -> dict[int, Item]:
    """For each item, the nearest later one on its subject. Whether that replaces it is for the reader to judge."""
    if not (items := [item for item in newest_first if item.id in vectors]):
        return {}
    stacked = np.array([vectors[item.id] for item in items], np.float32)
    cosines, least = np.tril(stacked @ stacked.T, -1), max(floor + SAME_SUBJECT * (1 - floor), SAME_SUBJECT)
    return {item.id: items[int(row.argmax())] for item, row in zip(items, cosines, strict=True) if row.max() >= least}
