"""Facts change. A later message that probably replaces one of the best items goes before it, and that one is marked.

The later one may share no word with the question ("they pushed it to 11 June"), so it is judged against the earlier
one, and not against the question alone.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallq_shared.lazy import lazy
from recallq_shared.text import questions
from recallq_shared.text.statements import Statement, may_replace, read_statement
from recallq_workers.ranking import constants, terms, weights
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate, Question
from recallq_workers.ranking.fusion.pool import Pool
from recallq_workers.ranking.matching import Matching, logistic, weighed

_SENTENCE = re.compile(r"(?<=[.!?])\s+|\n+")
_CHANGE_BONUS = 0.01
"""What a sentence gains by telling of a change, as a share of the question."""
_may_replace = lru_cache(maxsize=1_024)(may_replace)


class Pair(NamedTuple):
    earlier: Item
    later: Item
    features: dict[str, float]
    """The values that `weights.CHANGE` weighs."""


def newer_first(question: Question, matching: Matching, pool: Pool, ranked: list[Candidate]) -> list[Candidate]:
    """`ranked`, with each changed fact beside what replaces it. A question about the past gets the older first."""
    wants_the_past = questions.asks_for_the_past(question.text)
    # Putting two items in the wrong order costs little, so it needs less certainty than marking one does.
    least = constants.POSSIBLE_CHANGE if _asks_what_holds(question) else constants.LIKELY_CHANGE
    candidates = {candidate.item.id: candidate for candidate in ranked}
    best = {candidate.item.id for candidate in ranked[: constants.REVISABLE]}
    replacing: defaultdict[int, list[Item]] = defaultdict(list)
    for earlier, later, features in Pairs(question, matching, pool).of(ranked):
        chance = logistic(weighed(weights.CHANGE, features))
        candidates[earlier.id].outdated |= chance >= constants.LIKELY_CHANGE
        is_restated = {earlier.id, later.id} <= best and _restates(features)
        if (chance >= least or is_restated) and not matching.query.periods:
            replacing[earlier.id].append(later)
    for old in sorted((candidates[item] for item in replacing), key=lambda candidate: _when(candidate.item)):
        laters = sorted(replacing[old.item.id], key=_when)[-constants.MAX_REPLACING :]
        newer = [candidates.setdefault(i.id, Candidate(i, 0.0, old.channels, {}, chance=0.0)) for i in laters]
        ranked = _together(ranked, [old, *newer] if wants_the_past else [*reversed(newer), old])
    return ranked


def _restates(features: dict[str, float]) -> bool:
    """Whether the later is a long message on the same subject. Those often give a new value with no word of change."""
    is_long = features["length"] >= constants.LONG_STATEMENT
    return is_long and features["similarity"] >= constants.LEAST_SIMILARITY and not features["past_tense"]


def _asks_what_holds(question: Question) -> bool:
    return questions.asks_for_the_present(question.text) or not questions.is_in_past_tense(question.text)


def _together(ranked: list[Candidate], group: list[Candidate]) -> list[Candidate]:
    """Move the group to the place of its best member, and raise the others to that member's score and chance."""
    members = {candidate.item.id for candidate in group}
    at = next(place for place, candidate in enumerate(ranked) if candidate.item.id in members)
    score, chance = ranked[at].score, ranked[at].chance
    for candidate in group:
        if candidate.score < score:
            candidate.signals["changed_fact"] = candidate.signals.get("changed_fact", 0.0) + score - candidate.score
        candidate.score, candidate.chance = max(candidate.score, score), max(candidate.chance, chance)
    return [*ranked[:at], *group, *(candidate for candidate in ranked[at:] if candidate.item.id not in members)]


class Pairs:
    def __init__(self, question: Question, matching: Matching, pool: Pool) -> None:
        self._question, self._matching, self._pool = question, matching, pool
        self._is_about_the_past = not _asks_what_holds(question)
        # An item is in many pairs, so these are worked out once for each.
        self._statements: dict[int, Statement] = {}
        self._vectors: dict[int, NDArray[np.float32]] = {}

    @lazy
    def _asked(self) -> Statement:
        return read_statement(self._question.text, self._question.language)

    def of(self, ranked: list[Candidate]) -> Iterator[Pair]:
        """The pairs that are worth judging: one of the two is among the best items.

        Judging is slow, and a wordy message with no word of change all but never passes, so most of those are left out.
        """
        best = [each.item for each in ranked[: constants.REVISABLE] if each.chance >= constants.LEAST_REVISABLE]
        best = [item for item in best or [each.item for each in ranked[:1]] if _is_statement(item)]
        others = [
            item for item in (*(each.item for each in ranked), *self._pool.changes) if best and _is_statement(item)
        ]
        top = {each.item.id for each in ranked[: constants.REVISABLE]}
        matched = {each.item.id for each in ranked[: self._question.limit]}
        pairs = {(one.id, other.id): (one, other) for one in best for other in others if _follows(one, other)}
        pairs |= {(o.id, one.id): (o, one) for one in best for o in others if o.id in matched and _follows(o, one)}
        for earlier, later in pairs.values():
            is_terse, tells_of_change = len(later.text) <= constants.WORDY_CHARS, terms.CHANGE in later.terms
            is_prominent = {earlier.id, later.id} <= top or (
                tells_of_change and len(later.text) <= constants.LONG_CHARS
            )
            if is_terse or (is_prominent and not self._is_about_the_past):
                similarity = self._similarity(earlier, later)
                is_related = similarity >= constants.LEAST_SIMILARITY or later.id in matched
                if is_related or (tells_of_change and (is_terse or earlier.source == later.source)):
                    yield Pair(earlier, later, self._features(earlier, later, similarity))

    def _similarity(self, one: Item, other: Item) -> float:
        vectors, floor = self._pool.vectors, self._question.model_floor
        if one.id not in vectors or other.id not in vectors:
            return 0.0
        if one.speaker:
            floor += (1 - floor) * constants.SAME_SPEAKER
        return (float(self._vector(one) @ self._vector(other)) - floor) / max(1 - floor, 0.01)

    def _vector(self, item: Item) -> NDArray[np.float32]:
        if item.id not in self._vectors:
            self._vectors[item.id] = self._pool.vectors[item.id].astype(np.float32)
        return self._vectors[item.id]

    def _features(self, earlier: Item, later: Item, similarity: float) -> dict[str, float]:
        old, new, asked = self._statement(earlier), self._statement(later), self._asked
        known = old.topic | asked.topic
        unshared = _less_names(new.topic, new.values.get("name", frozenset())) - known
        kinds = old.values.keys() & new.values.keys()
        is_long = min(max(math.log(len(later.text) / constants.TERSE_CHARS), 0.0), 1.5)
        is_said = new.changes or new.corrects
        is_next = earlier.source == later.source and later.position - earlier.position <= 2 * constants.REACH
        is_terse = not unshared and is_said
        other_value = any(new.values[kind] - old.values[kind] for kind in kinds)
        return {
            "bias": 1.0,
            "changes": new.changes,
            "corrects": new.corrects,
            "hints": new.hints and not is_said,
            "unreal": new.unreal,
            "besides": new.besides,
            "one_off": new.one_off and not is_said,
            "similarity": similarity,
            "similarity_when_long": similarity * is_long,
            "length": is_long,
            "gathers": self._matching.query.form.gathers,
            "past_tense": self._is_about_the_past,
            "same_value": any(new.values[kind] <= old.values[kind] for kind in kinds) and not new.left_behind,
            "answers": self._to_question(later) - self._to_question(earlier),
            "was_the_answer": self._to_question(earlier),
            "shared": len(new.topic & old.topic) / max(len(old.topic), 1),
            "asked": len(new.topic & asked.topic) / max(len(asked.topic), 1),
            "same_matter": not new.matters.isdisjoint(old.matters | asked.matters),
            "other_value": other_value,
            "no_value": bool(old.values) and not kinds,
            "own_topic": math.log1p(len(unshared)),
            "own_subject": bool(new.subject) and new.subject not in known,
            "about_old_value": new.subject in old.topic - asked.topic - {old.subject} and not new.left_behind,
            "same_subject": bool(new.subject) and new.subject in asked.topic | {old.subject},
            "leaves_it": not new.left_behind.isdisjoint(old.topic),
            "no_cue": not is_said and not new.hints,
            "terse": is_terse and other_value,
            "points_back": new.points_back and (is_next or not later.position),
            "next": is_next,
            "first_person": new.first_person and old.first_person,
            "other_person": not old.persons and not asked.persons and bool(new.persons) and not new.first_person,
            "other_owner": self._is_about_another(earlier, later, new),
        }

    def _is_about_another(self, earlier: Item, later: Item, new: Statement) -> bool:
        """The question names a person or a thing that the earlier item is about, and the later is about another."""
        if self._asked.persons and not self._asked.first_person:
            return self._asked.persons.isdisjoint(new.persons) and (new.first_person or bool(new.persons))
        lacks_a_name = any(
            all(word in earlier.terms for word in name) and not all(word in later.terms for word in name)
            for name in self._matching.query.names
        )
        return lacks_a_name and "name" in new.values

    def _to_question(self, item: Item) -> float:
        similarity, floor = self._matching.similarity, self._question.model_floor
        return (similarity.cosines.get(item.id, floor) - floor) / max(1 - floor, 0.01) if similarity else 0.0

    def _statement(self, item: Item) -> Statement:
        if item.id not in self._statements:
            self._statements[item.id] = read_statement(self._to_the_point(item.text), self._question.language)
        return self._statements[item.id]

    def _to_the_point(self, text: str) -> str:
        """Of a long message, only the sentence that has most of the question."""
        if len(text) <= constants.BRIEF_STATEMENT_CHARS:
            return text
        query = self._matching.query
        cues = list(zip([word[: constants.CUE_PREFIX] for word in query.words], query.shares.tolist(), strict=True))
        sentences = _SENTENCE.split(text)
        shares = [sum([share for cue, share in cues if cue in lowered]) for lowered in map(str.lower, sentences)]
        # Looking for a word of change is slow, and can decide only among those that come this close to the best.
        best = max(shares)
        close = [(s, share) for s, share in zip(sentences, shares, strict=True) if share + _CHANGE_BONUS >= best]
        if len(close) == 1:
            return close[0][0]
        return max(close, key=lambda each: each[1] + _may_replace(each[0]) * _CHANGE_BONUS)[0]


@lru_cache(maxsize=1_024)
def _less_names(stems: frozenset[str], names: frozenset[str]) -> frozenset[str]:
    words = {word for name in names for word in name.split()}
    return frozenset(stem for stem in stems if not any(word.startswith(stem[:-1]) for word in words))


def _is_statement(item: Item) -> bool:
    """Something that a person said, or a brief dated note."""
    if item.message_id:
        return item.role in ("user", None)
    return (
        item.kind == "fragment"
        and item.occurred_at is not None
        and len(item.text) <= constants.MAX_NOTE_STATEMENT_CHARS
    )


def _follows(earlier: Item, later: Item) -> bool:
    """Whether the same person said the one after the other. In a shared brain, every user's speaker is `user`."""
    if (earlier.speaker, earlier.user) != (later.speaker, later.user):
        return False
    if earlier.occurred_at and later.occurred_at and earlier.occurred_at != later.occurred_at:
        return earlier.occurred_at < later.occurred_at
    return (
        earlier.source == later.source and earlier.message_id != later.message_id and earlier.position < later.position
    )


def _when(item: Item) -> tuple[float, int, str]:
    return item.occurred_at.timestamp() if item.occurred_at else 0.0, item.position, item.key
