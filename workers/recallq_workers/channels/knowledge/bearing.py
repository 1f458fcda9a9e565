"""How likely each edge out of an item is to lead to the evidence that the question still lacks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from recallq_workers import terms, weights
from recallq_workers.channels.exact import STANDINGS
from recallq_workers.channels.knowledge.edges import Exit
from recallq_workers.corpus import Item, Postings
from recallq_workers.findings import Step
from recallq_workers.matching import Matching
from recallq_workers.reading import Ids, Scores, as_ids, holds
from recallq_workers.terms import Standing

MAX_EDGES = 2_000
"""From one item, so that the nine items of three hops stay under 20,000. The commonest names are left out."""
PLENTY = 100
"""With this many edges already, a name that does not fit in the rest is left out rather than cut short."""
CUE_CHARS = 16
"""A cue's pull falls by 1/e over this distance from a name."""
SURROUNDING_CHARS = 100
CUE_PREFIX = 5
"""Words that agree this far count as one, so that "director" is a cue for "directed by"."""

BY_OWN_SUBJECT = ("same_subject", "from_mention")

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


@dataclass(frozen=True, slots=True)
class Options:
    """The edges out of a trail's end: `ways[way[i]]` leads to the item `to[i]`."""

    trail: Trail
    ways: list[Exit | Step]
    way: Ids
    to: Ids
    edges: list[dict[str, float]]
    """The features of each way."""
    targets: dict[str, Scores]
    """The features of each edge's far end."""

    def odds(self) -> Scores:
        by_way = np.array([weights.weigh(weights.LINK, features) for features in self.edges])
        return np.asarray(np.exp(by_way[self.way] + sum(weights.LINK[name] * v for name, v in self.targets.items())))


class Bearing:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        reading = matching.reading
        self._asked = {word for token in reading.tokens for word in token.words}
        self._cues = [
            (word[:CUE_PREFIX], share)
            for word, share in zip(reading.words, reading.shares.tolist(), strict=True)
            if len(word) > 2
        ]

    def options(
        self, trail: Trail, exits: Sequence[Exit], adjacent: Sequence[Step], postings: Mapping[str, Postings]
    ) -> Options | None:
        item = trail.item
        ways: list[Exit | Step] = [*adjacent]
        edges = [{"next": 1.0}] * len(adjacent)
        targets = [as_ids([step.to]) for step in adjacent]
        standings = {}
        text = item.text.lower()
        own = " ".join(mention.label for mention in item.mentions if mention.role == "about").lower()
        cues = [(cue, share) for cue, share in self._cues if cue in text and cue not in own]
        room = MAX_EDGES
        leading = [way for way in exits if _leads_on(postings[way.term], item)]
        for way in sorted(leading, key=lambda way: postings[way.term].frequency):
            holders = postings[way.term]
            if not room or len(holders.items) > room < MAX_EDGES - PLENTY:
                break
            if way.term[0] == terms.SUBJECT:
                standings[MAX_EDGES - room + len(adjacent)] = holders.counts[-room:]
            ways.append(way)
            edges.append(self._edge(way, postings, text, cues))
            targets.append(holders.items[-room:])
            room -= len(targets[-1])
        if not ways:
            return None
        which = np.repeat(np.arange(len(ways), dtype=np.int32), [len(each) for each in targets])
        to = np.concatenate(targets)
        standing = np.full(len(to), Standing.TITLE, np.uint8)
        for start, counts in standings.items():
            standing[start : start + len(counts)] = counts
        fresh = to != trail.anchor
        # The fragments of one source share its title, which is no reason to step between them.
        by_own_subject = np.array([isinstance(way, Exit) and way.kind in BY_OWN_SUBJECT for way in ways])
        fresh &= ~(by_own_subject[which] & holds(postings[terms.source_term(item.source)], to))
        for step in trail.path:
            fresh &= to != step.to
        features = self._targets(trail, to[fresh]) | {"standing": STANDINGS[standing[fresh]] - 1.0}
        return Options(trail, ways, which[fresh], to[fresh], edges, features)

    def _edge(self, way: Exit, postings: Mapping[str, Postings], text: str, cues: Sequence[Cue]) -> dict[str, float]:
        holders, key = postings[way.term], way.term[1:]
        features = {way.kind: 1.0, "crowd": math.log(max(holders.frequency, 1))}
        if way.kind == "bare_word":
            features["in_question"] = float(way.term in self._matching.reading.postings)
        elif way.kind != "explicit":
            words = key.split(" ")
            if way.term[0] == terms.SUBJECT:
                famous = postings.get(terms.NAME + key)
                features["fame"] = math.log(max(famous.frequency, 2) / 2) if famous else 0.0
                features["no_better"] = float(holders.counts.max() < Standing.OPENING)
            features["one_word"] = float(len(words) == 1 and key.isalpha())
            features["guessed"] = float(way.guessed)
            features["familiar"] = float(words[0].endswith("."))
            features["in_question"] = sum([word in self._asked for word in words]) / len(words)
        if (
            way.kind in ("to_subject", "shared_name", "bare_word", "explicit")
            and (at := text.find(way.label.lower())) > 0
        ):
            end = at + len(way.label)
            features["late"] = math.log(1 + at / SURROUNDING_CHARS)
            cued = around = 0.0
            for cue, share in cues:
                if (before := text.rfind(cue, max(at - SURROUNDING_CHARS, 0), at)) >= 0:
                    cued += share**0.5 * math.exp((before + len(cue) - at) / CUE_CHARS)
                if before >= 0 or text.find(cue, end, end + SURROUNDING_CHARS) >= 0:
                    around += share
            features["cue"], features["surroundings"] = cued, around
        return features

    def _targets(self, trail: Trail, to: Ids) -> dict[str, Scores]:
        reading = self._matching.reading
        bm25 = reading.bm25(to)
        wanted = float(trail.lacking @ reading.rarity)
        own = self._matching.features(to, bm25)
        features = {
            "lacking": trail.lacking @ bm25 / (wanted + reading.rarest / 2),
            "covered": (1 - trail.lacking) @ bm25 / self._matching.best_bm25,
            "unfinished": np.full(len(to), float(trail.lacking @ reading.shares)),
            "statement": np.full(len(to), float(not reading.asks)),
            "indirect": np.full(len(to), reading.indirect),
        }
        if "semantic" in own:
            features["nearness"] = own["semantic"]
        return features


def _leads_on(postings: Postings, item: Item) -> bool:
    return len(postings.items) > 1 or (len(postings.items) == 1 and postings.items[0] != item.id)
