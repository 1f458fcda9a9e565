"""Each line of cases.txt as two brains: one with the change, and one with the look-alike, among other talk."""

import random
import zlib
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from bench.quality.data import NOW, Query
from bench.quality.memory import Embed, MemoryCorpus
from recallq.wire.sources import Message, Source

OTHER_TALK = (
    "can you help me write a thank-you note?",
    "what's a good film for a rainy evening",
    "I replaced the bulb in the fridge",
    "explain compound interest like I'm ten",
    "the weather has turned cold now",
    "I switched the radio off to concentrate",
    "tell me a joke about penguins",
    "how do I get a stain out of linen",
    "just watered the tomatoes",
    "the museum moved its fossils to a new wing",
    "summarise the plot of Hamlet",
    "I finally stopped biting my nails",
    "is 91 a prime number?",
    "saw a heron by the canal on Tuesday",
    "the post office changed its stamps",
    "I need 3 ideas for a quiz night",
)
REPLIES = ("Got it.", "Thanks for letting me know.", "Happy to help with that.", "That sounds interesting.")


class Case(NamedTuple):
    query: Query
    """Its brain holds the messages `old` and `new`."""
    replaces: bool
    held_out: bool
    """Half of the lines take no part in fitting."""


def cases(embed: Embed) -> Iterator[Case]:
    for line in Path(__file__).with_name("cases.txt").read_text().splitlines():
        if not line.startswith("#"):
            question, old, change, look_alike = line.split(" | ")
            seed = zlib.crc32(line.encode())
            for new in (change, look_alike):
                corpus = MemoryCorpus(_chats(random.Random(seed), old, new), embed)
                yield Case(Query(question, corpus, embed, frozenset({"old", "new"})), new is change, seed % 2 == 1)


def _chats(chance: random.Random, old: str, new: str) -> list[Source]:
    """A chat a week. In one case of four, both messages are in the same chat."""
    others = [[(f"other{number}", text)] for number, text in enumerate(chance.sample(OTHER_TALK, 10))]
    own = [[("old", old), ("new", new)]] if chance.random() < 0.25 else [[("old", old)], *others[3:6], [("new", new)]]
    return [
        Source(
            id=f"chat{week}",
            occurred_at=NOW - timedelta(weeks=20 - week),
            messages=[
                message
                for name, text in turns
                for message in (
                    Message(id=name, speaker="user", text=text),
                    Message(id=f"{name}-reply", speaker="assistant", text=chance.choice(REPLIES)),
                )
            ],
        )
        for week, turns in enumerate([*others[:3], *own, *others[6:]])
    ]
