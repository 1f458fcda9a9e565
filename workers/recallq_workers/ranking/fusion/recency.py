"""Facts change: among items that match about equally the later goes first, and a later word on a matter is not lost."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from recallq_shared.text import questions
from recallq_shared.text.english import CHANGE_WORDS, NEWS_WORDS, STOP_WORDS
from recallq_workers.ranking import weights
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate, Question

REVISABLE = 3
"""How many of the best items are checked for a later word."""
MAX_RESTATEMENT_CHARS = 600
SHARED_QUESTION = 0.4

_WORD = re.compile(r"\w+")

Vectors = Mapping[int, NDArray[np.floating]]


def favour_the_recent(question: Question, ranked: Sequence[Candidate], vectors: Vectors) -> None:
    """Add the `recency` signal to candidates, which come best first."""
    dated = [(candidate, candidate.item.occurred_at) for candidate in ranked if candidate.item.occurred_at]
    if len({moment for _, moment in dated}) < 2 or questions.asks_for_the_past(question.text):
        return
    likeness = partial(_likeness, vectors, question.model_floor)
    wants_present = questions.asks_for_the_present(question.text)
    best = ranked[0]
    least = best.score - abs(best.score) * (1 - weights.ABOUT_EQUAL)
    equals = [(candidate, moment) for candidate, moment in dated if candidate.score >= least]
    moments = sorted({moment for _, moment in equals})
    for candidate, moment in equals:
        lead = weights.RECENCY
        if wants_present:
            sameness = min(max(likeness(best.item, candidate.item), 0.0) / weights.SAME_MATTER, 1.0) ** 2
            lead = weights.RECENCY_WHEN_ASKED * max(sameness, weights.OTHER_MATTER)
        _raise(candidate, lead * moments.index(moment) / max(len(moments) - 1, 1))
    if wants_present or not questions.is_in_past_tense(question.text):
        for earlier, then in equals[:REVISABLE]:
            since = sorted((pair for pair in dated if pair[1] > then), key=lambda pair: pair[1])
            _follow_up(earlier, [later for later, _ in since if _may_replace(earlier, later)], likeness)


def _raise(candidate: Candidate, gain: float) -> None:
    if gain > 0:
        candidate.signals["recency"] = candidate.signals.get("recency", 0.0) + gain
        candidate.score += gain


def _may_replace(earlier: Candidate, later: Candidate) -> bool:
    are_brief = max(len(earlier.item.text), len(later.item.text)) <= MAX_RESTATEMENT_CHARS
    return are_brief and later.item.speaker == earlier.item.speaker and not _is_about_another(earlier, later)


def _is_about_another(earlier: Candidate, later: Candidate) -> bool:
    """It lacks a name in the question, and has one of its own or little else of the question."""
    if later.signals.get("exact", 0.0) >= earlier.signals.get("exact", 0.0) - 0.25:
        return False
    named = _WORD.findall(" ".join(mention.label for mention in later.item.mentions).lower())
    has_own_name = not _words(earlier.item).issuperset(set(named) - STOP_WORDS)
    return has_own_name or later.signals.get("coverage", 0.0) <= earlier.signals.get("coverage", 0.0) * SHARED_QUESTION


def _follow_up(earlier: Candidate, since: Sequence[Candidate], likeness: Callable[[Item, Item], float]) -> None:
    """A later item that restates this one, or says that it changed, goes before it. One that may, goes just after."""
    said, bar = _words(earlier.item), earlier.score
    for later in since:
        alike, text = likeness(earlier.item, later.item), later.item.text.lower()
        if alike < weights.CHANGE_POSSIBLE:
            continue
        changes = CHANGE_WORDS.search(text) is not None
        if (
            (changes and alike >= weights.CHANGE_SURE)
            or (alike >= weights.NEWS_SURE and NEWS_WORDS.search(text))
            or (later.score >= earlier.score * weights.RESTATEMENT_MATCH and _restates(said, _words(later.item)))
        ):
            bar = max(bar + weights.RECENCY, later.score)
            _raise(later, bar - later.score)
        elif changes:
            _raise(later, earlier.score - weights.RECENCY - later.score)


def _likeness(vectors: Vectors, floor: float, one: Item, other: Item) -> float:
    if one.id not in vectors or other.id not in vectors:
        return 0.0
    if one.speaker and one.speaker == other.speaker:
        floor += (1 - floor) * weights.SAME_SPEAKER
    return (float(vectors[one.id].astype(np.float64) @ vectors[other.id]) - floor) / max(1 - floor, 0.01)


def _restates(said: set[str], resaid: set[str]) -> bool:
    return len(said & resaid) >= weights.RESTATEMENT_OVERLAP * max(len(said | resaid), 1)


def _words(item: Item) -> set[str]:
    return set(_WORD.findall(item.text.lower())) - STOP_WORDS
