"""Facts change: among items that match about equally the later goes first, and a later word on a matter is not lost."""

import re
import statistics
from collections.abc import Mapping, Sequence
from datetime import datetime

from recallq_shared.text import questions
from recallq_shared.text.english import CHANGE_WORDS, STOP_WORDS
from recallq_workers import weights
from recallq_workers.corpus import Item
from recallq_workers.findings import Candidate

REVISABLE = 3
"""How many of the best items are checked for a later word."""
MAX_RESTATEMENT_CHARS = 600

_WORD = re.compile(r"\w+")

Dated = tuple[Candidate, datetime]


def favour_the_recent(question: str, ranked: Sequence[Candidate], cosines: Mapping[int, float]) -> None:
    """Add the `recency` signal to candidates, which come best first."""
    dated = [(candidate, candidate.item.occurred_at) for candidate in ranked if candidate.item.occurred_at]
    if len({moment for _, moment in dated}) < 2 or questions.asks_for_the_past(question):
        return
    wants_present = questions.asks_for_the_present(question)
    least = ranked[0].score - abs(ranked[0].score) * (1 - weights.ABOUT_EQUAL)
    equals = [(candidate, moment) for candidate, moment in dated if candidate.score >= least]
    moments = sorted({moment for _, moment in equals})
    lead = weights.RECENCY_WHEN_ASKED if wants_present else weights.RECENCY
    for candidate, moment in equals:
        _raise(candidate, lead * moments.index(moment) / max(len(moments) - 1, 1))
    if wants_present or not questions.is_in_past_tense(question):
        for earlier, then in equals[:REVISABLE]:
            _follow_up(earlier, then, dated, cosines, wants_present=wants_present)


def _raise(candidate: Candidate, gain: float) -> None:
    if gain > 0:
        candidate.signals["recency"] = candidate.signals.get("recency", 0.0) + gain
        candidate.score += gain


def _follow_up(
    earlier: Candidate, then: datetime, dated: Sequence[Dated], cosines: Mapping[int, float], *, wants_present: bool
) -> None:
    """A later item that restates this one, or says that it changed, goes before it. One that may, goes just after."""
    if len(earlier.item.text) > MAX_RESTATEMENT_CHARS:
        return
    said = _words(earlier.item)
    peers = [pair for pair in dated if pair[0] is not earlier and pair[0].item.speaker == earlier.item.speaker]
    usual = statistics.median([cosines.get(peer.item.id, 0.0) for peer, _ in peers] * (len(peers) > 2) or [0.0])
    spread = max(cosines.get(earlier.item.id, 1.0) - usual, 0.1)
    bar = earlier.score
    for later, moment in sorted(peers, key=lambda pair: pair[1]):
        # The same words about another ticket or person are another fact.
        is_about_another = later.signals.get("exact", 0.0) < earlier.signals.get("exact", 0.0) - 0.25
        if moment <= then or is_about_another or len(later.item.text) > MAX_RESTATEMENT_CHARS:
            continue
        changes = CHANGE_WORDS.search(later.item.text.lower()) is not None
        may_restate = later.score >= earlier.score * weights.RESTATEMENT_MATCH
        if not (changes or may_restate):
            continue
        resaid = _words(later.item)
        overlap = len(said & resaid) / max(min(len(said), len(resaid)), 1)
        nearness = (cosines.get(later.item.id, 0.0) - usual) / spread
        restates = len(said & resaid) >= weights.RESTATEMENT_OVERLAP * max(len(said | resaid), 1)
        if (restates and may_restate) or (
            changes and nearness + overlap + weights.CHANGE_WHEN_ASKED * wants_present >= weights.CHANGE_SURE
        ):
            bar = max(bar + weights.RECENCY, later.score)
            _raise(later, bar - later.score)
        elif changes and nearness + overlap >= weights.CHANGE_POSSIBLE:
            _raise(later, earlier.score - weights.RECENCY - later.score)


def _words(item: Item) -> set[str]:
    return set(_WORD.findall(item.text.lower())) - STOP_WORDS
