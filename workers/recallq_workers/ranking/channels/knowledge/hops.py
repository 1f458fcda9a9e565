"""How likely each edge out of an item is to lead to the evidence that the question still lacks."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recallq_workers.ranking import constants, terms, weights
from recallq_workers.ranking.bm25 import Ids, Scores, as_ids, holds
from recallq_workers.ranking.channels.knowledge.edges import Exit
from recallq_workers.ranking.corpus import Item, Postings
from recallq_workers.ranking.findings import Step
from recallq_workers.ranking.matching import Matching, weighed
from recallq_workers.ranking.terms import Aboutness

Cue = tuple[str, float]


@dataclass(frozen=True, slots=True)
class Trail:
    """A path from an anchor, and the item at its end."""

    item: Item
    anchor: int
    path: tuple[Step, ...]
    chance: float
    lacking: Scores
    """1 for each word of the question that no item on the path holds."""


class EdgeGroup(NamedTuple):
    """The edges that one name or link makes, out of the end of one trail."""

    trail: int
    way: Exit | Step
    features: dict[str, float]
    to: Ids


class Hop:
    """Every edge out of some trails. A table has a row for each trail, and a column for each item in `ids`."""

    def __init__(self, matching: Matching, trails: Sequence[Trail], groups: Sequence[EdgeGroup]) -> None:
        self.trails, self.groups = trails, groups
        self.group = np.repeat(np.arange(len(groups)), [len(group.to) for group in groups])
        """For each edge, its group; `row` and `column` are by edge too."""
        self.row = np.array([group.trail for group in groups])[self.group]
        self.ids, self.column = np.unique(np.concatenate([group.to for group in groups]), return_inverse=True)
        self.strength = np.exp([weighed(weights.LINK, group.features) for group in groups])[self.group]

        query = matching.query
        bm25, lacking = query.bm25(self.ids), np.array([trail.lacking for trail in trails])
        self.features = {
            "lacking": lacking @ bm25 / (lacking @ query.idf + query.max_idf / 2)[:, None],
            "similarity": matching.semantic(self.ids) / matching.best_cosine,
            "unfinished": (lacking @ query.shares)[:, None],
            "nameless": np.array(matching.nameless),
            "from_message": np.array([[trail.item.message_id is not None] for trail in trails], np.float64),
        }
        """The features of the far items and of the question, each of a shape that broadcasts to a table."""

    def chances(self, anchors: Sequence[int]) -> Scores:
        """The chance that each item is the next evidence on each trail.

        A trail's neighbours compete with each other, and with the path ending there, so only a few get far.
        """
        shape = (len(self.trails), len(self.ids))
        odds = np.bincount(self.row * shape[1] + self.column, self.strength, shape[0] * shape[1]).reshape(shape)
        odds = odds * np.exp(sum(weights.LINK[name] * values for name, values in self.features.items()))
        for row, trail in enumerate(self.trails):
            for visited in (trail.anchor, *(step.to for step in trail.path)):
                odds[row, self.ids == visited] = 0.0
        # Anchors have been found already, so they do not count as rivals of the other neighbours.
        in_hand = odds * (self.ids[:, None] == anchors).any(axis=1)
        rivals = 1 + (odds - in_hand).sum(axis=1, keepdims=True) + in_hand
        return np.asarray(np.array([[trail.chance] for trail in self.trails]) * odds / rivals)


class EdgeFeatures:
    def __init__(self, matching: Matching) -> None:
        self._query = query = matching.query
        self.cut_short = False
        """Only some of one name's or link's edges were kept. Skipping a very common name altogether does not count."""
        self._words = set(query.words)
        self._asked = {word for token in query.tokens for word in token.words}
        shares = zip(query.words, query.shares.tolist(), strict=True)
        self._cues = [(word[: constants.CUE_PREFIX], share) for word, share in shares if len(word) > 2]

    def is_bridge(self, way: Exit, holders: Postings) -> bool:
        """Whether it is a link, or a name that few items hold and that the other channels have not searched for."""
        is_new = not self._asked.issuperset(way.term[1:].split(" "))
        return way.kind == "explicit" or (is_new and len(holders.items) <= constants.MAX_BRIDGE_HOLDERS)

    def groups(
        self, row: int, trail: Trail, exits: Sequence[Exit], postings: Mapping[str, Postings]
    ) -> Iterator[EdgeGroup]:
        item = trail.item
        text = item.text.lower()
        own = " ".join(mention.label for mention in item.mentions if mention.role in ("about", "topic")).lower()
        cues = [(cue, share) for cue, share in self._cues if cue in text and cue not in own]
        source = postings[terms.source_term(item.source)]
        leading = [
            (way.kind != "explicit", size, at)
            for at, way in enumerate(exits)
            if (size := len(holders := postings[way.term].items)) > 1 or (size and holders[0] != item.id)
        ]
        edges = 0
        for _, size, at in sorted(leading):
            way, room = exits[at], constants.MAX_EDGES - edges
            to, counts = postings[way.term].items, postings[way.term].counts
            if way.marked_only:
                to = to[counts == terms.MARKED]
                size = len(to)
            if size > room:
                if edges >= constants.FEW_EDGES and way.kind != "explicit":
                    continue
                self.cut_short = True
                to = to[-constants.MAX_SIFTED :]
                to = to[np.argsort(-(trail.lacking @ self._query.bm25(to)), kind="stable")[:room]]
            if way.kind in ("same_subject", "from_mention") and len(source.items) > 1:
                # The fragments of one source share its title, which is no reason to step between them.
                to = to[~holds(source, to)]
            if len(to):
                edges += len(to)
                features = self._features(way, postings, text, cues)
                features["from_long_source"] = (
                    0.0 if way.kind == "explicit" or item.message_id else math.log(max(len(source.items), 1))
                )
                yield EdgeGroup(row, way, features, to)

    def _features(
        self, way: Exit, postings: Mapping[str, Postings], text: str, cues: Sequence[Cue]
    ) -> dict[str, float]:
        held, key = postings[way.term], way.term[1:]
        is_link = way.kind == "explicit" and (
            way.pointer.role == "links_to" if way.pointer else held.counts.max() == terms.LINKED
        )
        features = {"link" if is_link else way.kind: 1.0, "crowd": math.log(max(held.frequency, 1))}
        if way.kind == "bare_word":
            features["in_question"] = float(way.term in self._words)
        elif way.kind != "explicit":
            words = key.split(" ")
            if way.term[0] == terms.SUBJECT:
                famous = postings.get(terms.NAME + key)
                features["fame"] = math.log(max(famous.frequency, 2) / 2) if famous else 0.0
                features["no_better"] = float(max(held.counts[: constants.MAX_EDGES].tolist()) < Aboutness.OPENING)
            features["one_word"] = float(len(words) == 1 and key.isalpha())
            features["guessed"] = float(way.guessed)
            features["in_question"] = sum([word in self._asked for word in words]) / len(words)
        if way.kind not in ("same_subject", "from_mention") and (at := text.find(way.label.lower())) > 0:
            cued = 0.0
            for cue, share in cues:
                if (before := text.rfind(cue, max(at - constants.SURROUNDING_CHARS, 0), at)) >= 0:
                    cued += share**0.5 * math.exp((before + len(cue) - at) / constants.CUE_CHARS)
            features.update(late=math.log(1 + at / constants.SURROUNDING_CHARS), cue=cued)
        return features


def step_group(trail: int, step: Step) -> EdgeGroup:
    """A group of one edge that needs no look-up of a name: to an adjacent item, or to or from a claim."""
    return EdgeGroup(trail, step, {"next" if step.relation == "next" else "explicit": 1.0}, as_ids([step.to]))
