"""What a message gains from the conversation around it. An answer seldom repeats the words of its question."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recallq_shared.text import dates
from recallq_shared.text.acknowledgements import opens_with_acknowledgement
from recallq_shared.text.categories import members_asked_for
from recallq_workers.ranking import constants, terms, weights
from recallq_workers.ranking.bm25 import Ids, Scores, as_ids, holds
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.fusion.sources import source_numbers
from recallq_workers.ranking.matching import Features, Matching, weighed
from recallq_workers.ranking.shortlist import shortlist

_PLACES_PER_SOURCE = 2**32
_OFFSETS = np.array([[-1], [1], [-2], [2]])
_CLOSENESS = np.where(abs(_OFFSETS) == 1, 1.0, constants.FURTHER)
_FIRST_PERSON = re.compile(r"\b(?:[Ii]|[Mm]y|[Ww]e|[Oo]ur)\b")
_NEWS = re.compile(r"\b(?:just|recently|by the way|finally|last|ago)\b")


class _Manner(NamedTuple):
    """Features of a message's own wording, which do not depend on the question. `weights.FUSION` explains each."""

    substance: float
    personal: float
    asks: float
    tells_when: float
    news: float


@lru_cache(maxsize=2_048)
def _manner(text: str) -> _Manner:
    length = min(max(len(text), constants.BRIEF_MESSAGE), constants.FULL_MESSAGE)
    return _Manner(
        substance=math.log(length / constants.USUAL_MESSAGE),
        personal=min(len(_FIRST_PERSON.findall(text)), 3) / 3,
        asks=text.rstrip().endswith("?"),
        tells_when=dates.tells_when(text),
        news=min(len(_NEWS.findall(text.lower())), 2) / 2,
    )


class Conversations:
    def __init__(self, corpus: Corpus, question: Question, matching: Matching, messages: Sequence[Item]) -> None:
        """`messages` are those among the best matches, best first."""
        self._matching, self._members = matching, members_asked_for(question.text)
        opened = {message.id: message for message in messages[: constants.OPENED + question.limit]}
        sources = {source: n for n, source in enumerate(dict.fromkeys(m.source for m in opened.values()))}
        self._places: dict[int, int] = {}
        """Each message's position, plus an offset for its conversation, so that two conversations never adjoin."""
        for centre, others in corpus.beside(opened, constants.REACH).items() if opened else ():
            place = sources[opened[centre].source] * _PLACES_PER_SOURCE + opened[centre].position
            self._places |= {centre: place} | {item: place + offset for offset, item in others.items()}
        self.ids = sorted(self._places, key=self._places.__getitem__)
        """The best messages and those around them, in the order of their conversations."""
        self._echoes = np.zeros((4, 0))
        """What `_around` gives for `ids`. `promising` fills it in, and `features` reads it."""

    def promising(self, wanted: int) -> list[int]:
        """Those of `ids` that may rank well. Their cosines must have been measured."""
        if not self.ids:
            return []
        ids = as_ids(self.ids)
        bm25 = self._matching.query.bm25(ids)
        self._echoes = self._around(ids, bm25)
        own = weighed(weights.MATCH, self._matching.features(ids, bm25))
        scores = own + constants.ROUGH_ECHO * weights.MATCH["lexical"] * self._echoes.sum(axis=0)
        return list(ids[shortlist(scores, wanted, wanted // 2)].tolist())

    def _around(self, ids: Ids, bm25: Scores) -> Scores:
        """How well each message's neighbours match the question. There is a column for each message.

        The rows are: the message before it; the one after it; the better of those two places away; and how well
        these four neighbours supply the question's words that the message itself lacks.
        """
        topic = weighed(weights.MATCH, self._matching.topic_features(ids, bm25)) + np.zeros(len(ids))
        topic = np.maximum(topic, 0.0) / max(float(topic.max()), 1.0)
        places = np.array(sorted(self._places.values()))
        near = places.searchsorted(places + _OFFSETS).clip(max=len(ids) - 1)
        is_there = places[near] == places + _OFFSETS
        before, after, *further = topic[near] * is_there
        completes = ((bm25[:, near] * is_there * _CLOSENESS).max(axis=1) * (bm25 == 0)).sum(
            axis=0
        ) / self._matching.best_bm25
        return np.array([before, after, np.maximum(*further), completes])

    def features(
        self, items: Sequence[Item], read: Mapping[int, Item], members: Sequence[Ids], own: Features
    ) -> Features:
        """Those of `weights.FUSION` that only messages have. `own` holds the items' other features."""
        is_message = np.array([item.message_id is not None for item in items])
        if not is_message.any():
            return {}
        query, ids = self._matching.query, as_ids([item.id for item in items])
        columns = {item: column for column, item in enumerate(self.ids)}
        echoes = np.hstack((self._echoes, np.zeros((4, 1))))[:, [columns.get(item.id, -1) for item in items]]
        before, after, nearby, completes = echoes
        manner = _Manner(*np.array([_manner(item.text) if item.message_id else (0.0,) * 5 for item in items]).T)
        asking = {(item.source, item.position + 1) for item in read.values() if "?" in item.text}
        with_assistant = self._with_assistant(members)[source_numbers(items)] * is_message
        among_people, is_assistant = is_message & ~with_assistant, query.in_role("assistant", ids)
        is_user = with_assistant * (1 - is_assistant)
        opening = np.array([item.position < 2 for item in items])
        spoken = own.get("speaker", np.zeros(len(items)))
        features = {
            "reply": before * among_people,
            "answer": before
            * np.array([(item.source, item.position) in asking for item in items])
            * (1 - is_assistant),
            "lead_in": after * among_people,
            "nearby": nearby * among_people,
            "completes": completes,
            "substance": manner.substance * among_people,
            "asks": manner.asks * among_people,
            "opening": opening * among_people * 1.0,
            "personal": manner.personal * spoken,
            "news": manner.news * (1 - is_assistant),
            "tells_when": manner.tells_when * (1 - is_assistant) * query.form.asks_when,
            "user_opening": opening * is_user,
            "user_substance": manner.substance * is_user,
            "user_reply": before * is_user,
            "user_lead_in": after * is_user,
            "acknowledges": np.array(
                [bool(item.message_id) and opens_with_acknowledgement(item.text) for item in items]
            )
            * is_assistant,
        }
        if self._members:
            named = np.array([self._members.search(item.text.lower()) is not None for item in items])
            features["category"] = named * is_message * (1 - is_assistant)
        for name, kind, among in (
            ("semantic", "people", among_people),
            ("sentence", "people", among_people),
            ("lexical", "chat", with_assistant),
        ):
            if name in own:
                # Centred, so that in a brain of both kinds a good message gains or loses little against a document.
                features[f"{name}_{kind}"] = (own[name] - 0.5) * among
        return features

    def _with_assistant(self, members: Sequence[Ids]) -> NDArray[np.bool_]:
        """Whether an assistant takes part in each source."""
        assistant = self._matching.query.postings[terms.ROLES["assistant"]]
        return np.array([len(assistant.items) > 0 and holds(assistant, each).any() for each in members])
