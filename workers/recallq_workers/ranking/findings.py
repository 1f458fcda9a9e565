"""The values that pass from one stage of a recall to the next."""

from datetime import datetime
from typing import Literal

import msgspec

from recallq_workers.ranking.corpus import Item

Family = Literal["structural", "provenance", "recorded", "inferred"]


class Question(msgspec.Struct, frozen=True):
    """What ranking needs to know of a request."""

    text: str
    language: str
    now: datetime
    """What "last week" is measured from."""
    limit: int
    channels: frozenset[str]
    source_diversity: bool = True
    keep_duplicates: bool = False
    min_similarity: float = 0.0
    model_floor: float = 0.2
    """The cosine that the brain's model gives to unrelated texts. A request can change `min_similarity`, not this."""
    english_only: bool = False
    """Whether that model knows no other language."""
    direction: Literal["in", "out", "both"] = "both"
    hops: int = 2
    relations: frozenset[str] | None = None
    explain: bool = False
    asked_before: str = ""
    """What the user said last in the recall's `history`."""
    answered_before: str = ""
    """What the assistant said last in it."""


class Correction(msgspec.Struct, frozen=True):
    """A word of the query that was taken for a misspelling."""

    typed: str
    read_as: str
    stem: str
    stems: list[str]
    """`typed` and `read_as`, as the index has them."""
    witness: int
    """An item that holds `read_as`."""


class LexicalMatches(msgspec.Struct):
    """From the lexical queue: scores by item, for each of its two channels."""

    lexical: dict[int, float]
    exact: dict[int, float]
    rewrites: dict[str, list[str]] = {}
    """For a misspelt word or an acronym in the query, the words that it stands for in this brain."""
    corrections: list[Correction] = []


class SemanticMatches(msgspec.Struct):
    cosines: dict[int, float]
    vector: bytes
    """The query's embedding as float32, so that no later stage pays for it again."""
    in_context: "SemanticMatches | None" = None
    """The matches of the query joined to its history, if it has one."""


class Step(msgspec.Struct, frozen=True):
    """One edge of a witness."""

    relation: str
    family: Family
    direction: Literal["in", "out"]
    evidence: str
    """The name, link or line that makes the edge."""
    to: int


class Discovery(msgspec.Struct):
    score: float
    anchor: int
    path: tuple[Step, ...]


class Neighbourhood(msgspec.Struct):
    """From the graph queue."""

    state: Literal["available", "no_eligible_anchors", "no_neighbors"]
    anchors: list[int]
    discovered: dict[int, Discovery]
    bounds_reached: list[Literal["neighbors", "vertices", "edges"]] = []
    unresolved: int = 0
    """If the code graph had no answer, how many of its references were left unresolved."""


class Found(msgspec.Struct):
    """What the channels have found so far. One that was not asked for, or was lost, is None."""

    lexical: LexicalMatches | None = None
    semantic: SemanticMatches | None = None
    graph: Neighbourhood | None = None
    reranked: dict[int, float] | None = None
    """A reranker's log-odds for the best items."""


class Candidate(msgspec.Struct):
    item: Item
    score: float
    channels: list[str]
    signals: dict[str, float]
    """Each signal's part in the score. Most are worked out only if the question has `explain`."""
    discovery: Discovery | None = None
    dropped: str | None = None
    """Why fusion rules it out, if it does."""
    chance: float = 1.0
    """That it is evidence for the question, given the items before it."""


class Ranking(msgspec.Struct):
    """From fusion: candidates in the order in which to pack them."""

    candidates: list[Candidate]
    examined: int
    supported: bool
    """False if even the best of them are only weak leads."""
    support: float = 1.0
    """The chance that the best of them hold an answer."""
