"""Facts change: among items that match about equally the later goes first, and a later word on a matter is not lost."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from recallq_shared.text import questions
from recallq_shared.text.english import CHANGE_WORDS, NEWS_WORDS, STOP_WORDS
from recallq_workers.ranking import constants, weights
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate, Question
from recallq_workers.ranking.fusion.pool import Pool

_WORD = re.compile(r"\w+")


def favour_the_recent(question: Question, pool: Pool, candidates: Sequence[Candidate]) -> None:
    """Add the `recency` signal to the candidates, which are in the pool's order."""
    ranked = sorted(candidates, key=lambda candidate: -round(candidate.score, 6))
    dated = [(candidate, candidate.item.occurred_at) for candidate in ranked if candidate.item.occurred_at]
    if len({moment for _, moment in dated}) < 2 or questions.asks_for_the_past(question.text):
        return
    likeness = partial(_likeness, pool, {item.id: at for at, item in enumerate(pool.items)})
    wants_present = questions.asks_for_the_present(question.text)
    best = ranked[0]
    least = best.score - constants.ABOUT_EQUAL
    equals = [(candidate, moment) for candidate, moment in dated if candidate.score >= least]
    moments = sorted({moment for _, moment in equals})
    for candidate, moment in equals:
        lead = constants.RECENCY
        if wants_present:
            sameness = min(max(likeness(best.item, candidate.item), 0.0) / constants.SAME_MATTER, 1.0) ** 2
            lead = constants.RECENCY_WHEN_ASKED * max(sameness, constants.OTHER_MATTER)
        _raise(candidate, lead * moments.index(moment) / max(len(moments) - 1, 1))
    if wants_present or not questions.is_in_past_tense(question.text):
        for earlier, then in equals[: constants.REVISABLE]:
            since = sorted((pair for pair in dated if pair[1] > then), key=lambda pair: pair[1])
            _follow_up(earlier, [later for later, _ in since if _may_replace(earlier, later)], likeness)


def _raise(candidate: Candidate, gain: float) -> None:
    if gain > 0:
        candidate.signals["recency"] = candidate.signals.get("recency", 0.0) + gain
        candidate.score += gain


def _may_replace(earlier: Candidate, later: Candidate) -> bool:
    are_brief = max(len(earlier.item.text), len(later.item.text)) <= constants.MAX_RESTATEMENT_CHARS
    return are_brief and later.item.speaker == earlier.item.speaker and not _is_about_another(earlier, later)


def _is_about_another(earlier: Candidate, later: Candidate) -> bool:
    """It lacks a name in the question, and has one of its own or little else of the question."""
    if later.signals.get("exact", 0.0) >= earlier.signals.get("exact", 0.0) - weights.FUSION["exact"] / 3:
        return False
    named = _WORD.findall(" ".join(mention.label for mention in later.item.mentions).lower())
    has_own_name = not _words(earlier.item).issuperset(set(named) - STOP_WORDS)
    return (
        has_own_name
        or later.signals.get("coverage", 0.0) <= earlier.signals.get("coverage", 0.0) * constants.SHARED_QUESTION
    )


def _follow_up(earlier: Candidate, since: Sequence[Candidate], likeness: Callable[[Item, Item], float]) -> None:
    """A later item that restates this one, or says that it changed, goes before it. One that may, goes just after."""
    said, bar = _words(earlier.item), earlier.score
    for later in since:
        alike, text = likeness(earlier.item, later.item), later.item.text.lower()
        if alike < constants.CHANGE_POSSIBLE:
            continue
        changes = CHANGE_WORDS.search(text) is not None
        if (
            (changes and alike >= constants.CHANGE_SURE)
            or (alike >= constants.NEWS_SURE and NEWS_WORDS.search(text))
            or (later.score >= earlier.score - constants.RESTATEMENT_MARGIN and _restates(said, _words(later.item)))
        ):
            bar = max(bar + constants.RECENCY, later.score)
            _raise(later, bar - later.score)
        elif changes:
            _raise(later, earlier.score - constants.RECENCY - later.score)


def _likeness(pool: Pool, index: Mapping[int, int], one: Item, other: Item) -> float:
    likeness = pool.likeness.item(index[one.id], index[other.id])
    if one.speaker and one.speaker == other.speaker:
        return (likeness - constants.SAME_SPEAKER) / (1 - constants.SAME_SPEAKER)
    return likeness


def _restates(said: set[str], resaid: set[str]) -> bool:
    return len(said & resaid) >= constants.RESTATEMENT_OVERLAP * max(len(said | resaid), 1)


def _words(item: Item) -> set[str]:
    return set(_WORD.findall(item.text.lower())) - STOP_WORDS
