"""Facts change: among items that match about equally, the later one goes first."""

import re
from collections.abc import Sequence

from recallq_shared.text import questions
from recallq_shared.text.english import STOP_WORDS
from recallq_workers import weights
from recallq_workers.corpus import Item
from recallq_workers.findings import Candidate

_WORD = re.compile(r"\w+")
RESTATED = 3
"""How many of the best items are checked for a later restatement."""


def favour_the_recent(question: str, ranked: Sequence[Candidate]) -> None:
    """Add the `recency` signal to candidates, which come best first."""
    dated = [(candidate, candidate.item.occurred_at) for candidate in ranked if candidate.item.occurred_at]
    if not dated or questions.asks_for_the_past(question):
        return
    least = ranked[0].score - abs(ranked[0].score) * (1 - weights.ABOUT_EQUAL)
    moments = sorted({moment for candidate, moment in dated if candidate.score >= least})
    lead = weights.RECENCY_WHEN_ASKED if questions.asks_for_the_present(question) else weights.RECENCY
    gains = {
        candidate.item.id: lead * moments.index(moment) / max(len(moments) - 1, 1)
        for candidate, moment in dated
        if candidate.score >= least
    }
    for earlier, then in dated[:RESTATED]:
        said = _words(earlier.item)
        for later, moment in dated:
            if moment > then and later.item.speaker == earlier.item.speaker and _restates(later, earlier, said):
                ahead = earlier.score + gains.get(earlier.item.id, 0.0) + weights.RECENCY - later.score
                gains[later.item.id] = max(gains.get(later.item.id, 0.0), ahead)
    for candidate, _ in dated:
        if gain := gains.get(candidate.item.id):
            candidate.signals["recency"] = gain
            candidate.score += gain


def _restates(later: Candidate, earlier: Candidate, said: set[str]) -> bool:
    if later.signals.get("exact", 0.0) < earlier.signals.get("exact", 0.0) - 0.1:
        return False  # The same words about another ticket or person are another fact.
    if not 0.5 < len(later.item.text) / len(earlier.item.text) < 2:
        return False
    resaid = _words(later.item)
    return len(said & resaid) >= weights.RESTATEMENT_OVERLAP * max(len(said | resaid), 1)


def _words(item: Item) -> set[str]:
    return set(_WORD.findall(item.text.lower())) - STOP_WORDS
