"""How likely each edge out of an item is to lead to the evidence that the question still lacks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from recallq_shared.text.words import fold
from recallq_workers import terms, weights
from recallq_workers.channels.exact import STANDINGS
from recallq_workers.channels.knowledge.edges import Exit
from recallq_workers.corpus import Item, Postings
from recallq_workers.findings import Step
from recallq_workers.matching import Matching, total
from recallq_workers.reading import Ids, Scores, as_ids
from recallq_workers.terms import Standing

MAX_EDGES = 2_000
"""From one item, so that the nine items of three hops stay under 20,000. The commonest names are left out."""
CUE_CHARS = 32
SURROUNDING_CHARS = 120
CUE_PREFIX = 5
"""Words that agree this far count as one, so that "director" is a cue for "directed by"."""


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
    """The edges out of a trail's end. An item has one entry for each edge that leads to it."""

    trail: Trail
    ways: list[Exit | Step]
    way: Ids
    to: Ids
    odds: Scores
    """Log-odds."""


class Bearing:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        reading = matching.reading
        self._asked = {word for token in reading.tokens for word in token.words}
        shares = reading.rarity / max(reading.rarity.sum(), 1e-9)
        self._cues = [(word[:CUE_PREFIX], share) for word, share in zip(reading.words, shares.tolist(), strict=True)]

    def options(
        self, trail: Trail, exits: Sequence[Exit], adjacent: Sequence[Step], postings: Mapping[str, Postings]
    ) -> Options:
        ways: list[Exit | Step] = [*adjacent]
        targets = [as_ids([step.to]) for step in adjacent]
        odds = [weights.LINK["next"]] * len(adjacent)
        standings = [np.full(1, Standing.TITLE, np.uint8)] * len(adjacent)
        text = fold(trail.item.text)
        own = fold(" ".join(mention.label for mention in trail.item.mentions if mention.role == "about"))
        cues = [(cue, share) for cue, share in self._cues if len(cue) > 2 and cue in text and cue not in own]
        room = MAX_EDGES
        for way in sorted(
            (way for way in exits if _leads_on(postings[way.term], trail.item)),
            key=lambda way: postings[way.term].frequency,
        ):
            holders = postings[way.term]
            if len(holders.items) > room < MAX_EDGES - 100:
                break
            ways.append(way)
            targets.append(holders.items[-room:])
            is_subject = way.term[0] == terms.SUBJECT
            standings.append(
                holders.counts[-room:] if is_subject else np.full(len(targets[-1]), Standing.TITLE, np.uint8)
            )
            odds.append(weights.weigh(weights.LINK, self.edge_features(way, postings, text, cues)))
            if (room := room - len(targets[-1])) <= 0:
                break
        if not ways:
            return Options(trail, [], as_ids([]), as_ids([]), np.empty(0))
        which = np.repeat(np.arange(len(ways), dtype=np.int32), [len(each) for each in targets])
        to = np.concatenate(targets)
        features = self.target_features(trail, to, STANDINGS[np.concatenate(standings)])
        scores = np.array(odds)[which] + sum(weights.LINK[name] * values for name, values in features.items())
        fresh = to != trail.anchor
        for step in trail.path:
            fresh &= to != step.to
        return Options(trail, ways, which[fresh], to[fresh], scores[fresh])

    def edge_features(
        self, way: Exit, postings: Mapping[str, Postings], text: str, cues: Sequence[tuple[str, float]]
    ) -> dict[str, float]:
        holders, key = postings[way.term], way.term[1:]
        crowd = holders.frequency
        if way.term[0] == terms.SUBJECT and crowd > 1:
            crowd = max(1, int(np.count_nonzero(holders.counts > Standing.CONTINUED)), crowd // 8)
        features = {way.kind: 1.0, "crowd": 0.0 if way.term[0] == terms.SOURCE else math.log(max(crowd, 1))}
        if way.kind != "explicit":
            words = key.split(" ")
            famous = postings.get(terms.NAME + key)
            features["fame"] = math.log(max(famous.frequency, 2) / 2) if famous else 0.0
            features["one_word"] = float(len(words) == 1 and key.isalpha())
            features["guessed"] = float(way.guessed)
            features["in_question"] = float(self._asked.issuperset(words))
        if cues and way.kind != "from_mention" and way.label and (at := text.find(label := fold(way.label))) >= 0:
            before = text[max(at - CUE_CHARS, 0) : at]
            around = (
                text[max(at - SURROUNDING_CHARS, 0) : at] + text[at + len(label) : at + len(label) + SURROUNDING_CHARS]
            )
            features["cue"] = float(any(cue in before for cue, _ in cues))
            features["surroundings"] = sum([share for cue, share in cues if cue in around])
        return features

    def target_features(self, trail: Trail, to: Ids, standings: Scores) -> dict[str, Scores]:
        matching = self._matching
        bm25 = matching.reading.bm25(to)
        wanted = float(trail.lacking @ matching.reading.rarity) + matching.reading.rarity_of(1) / 2
        return {
            "standing": standings - 1.0,
            "lacking": trail.lacking @ bm25 / wanted,
            "match": total(matching.features(to, bm25)),
        }


def _leads_on(postings: Postings, item: Item) -> bool:
    return len(postings.items) > 1 or (len(postings.items) == 1 and postings.items[0] != item.id)
