"""Who said a message, and in what role: the rules that need no item to be read, and those that outrank any score."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from recallq_shared.text import questions
from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.bm25 import Ids, Scores, held_by_any
from recallq_workers.ranking.corpus import Postings
from recallq_workers.ranking.findings import Candidate

TERMS = (*terms.ROLES.values(), terms.ONLY_ASKS)
"""The terms whose postings `Roles` needs."""


class Roles:
    """Works from postings, so no item has to be read.

    An item is *second-hand* if it tells no fact of its own: a bare question, a system prompt, tool traffic, or an
    assistant's turn. The last does not hold if the question asks what the assistant said.
    """

    def __init__(self, question: str, postings: Mapping[str, Postings], speakers: Sequence[Postings] = ()) -> None:
        """`speakers` has the postings of those whom the question names."""
        assistant, system, tool = (postings[terms.ROLES[role]] for role in ("assistant", "system", "tool"))
        second_hand = {"tool": [system, tool], "only_asks": [postings[terms.ONLY_ASKS]]}
        if not questions.is_about_the_assistant(question):
            second_hand["assistant"] = [assistant]
        self.second_hand = [each for lists in second_hand.values() for each in lists if not each.is_empty()]
        self._lists = {**second_hand, "speaker": list(speakers)}

    def features(self, ids: Ids) -> dict[str, Scores]:
        return {name: self.feature(name, ids) for name in self._lists}

    def feature(self, name: str, ids: Ids) -> Scores:
        return held_by_any(self._lists.get(name, ()), ids)

    def is_first_hand(self, ids: Ids) -> NDArray[np.bool_]:
        return np.asarray(held_by_any(self.second_hand, ids) == 0)

    def lexical_factors(self, ids: Ids) -> Scores:
        """What the lexical channel multiplies BM25 by. Without it, long replies and tools would fill its list."""
        named = np.where(held_by_any(self._lists["speaker"], ids), constants.NAMED_SPEAKER_FACTOR, 1.0)
        return named * np.where(self.is_first_hand(ids), 1.0, constants.SECOND_HAND_FACTOR)

    def people_first(self, ranked: Sequence[Candidate], limit: int) -> list[Candidate]:
        """The ranking, with two rules that hold however well an item matches.

        System prompts and tool traffic get at most half of `limit` ahead of other matches. And within the limit, an
        assistant's turn that is second-hand comes after the statement that it replies to.
        """
        surplus = [each for each in ranked if each.item.role in ("system", "tool")][max(limit // 2, 1) :]
        ids = {candidate.item.id for candidate in surplus}
        ranked = [*(candidate for candidate in ranked if candidate.item.id not in ids), *surplus]
        best = [candidate.item for candidate in ranked[:limit]] if "assistant" in self._lists else []
        replies = {(item.source, item.position - 1): rank for rank, item in enumerate(best) if item.role == "assistant"}
        places = {
            rank: min(rank, replies.get((item.source, item.position), rank) - 0.5)
            for rank, item in enumerate(best)
            if item.role == "user" and terms.ONLY_ASKS not in item.terms
        }
        return [ranked[rank] for rank in sorted(range(len(ranked)), key=lambda rank: places.get(rank, rank))]
