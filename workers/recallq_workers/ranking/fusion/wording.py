"""Features that need an item's text: where the question's words stand in it, and what kind of text it is."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from recallq_workers.ranking import constants
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.matching import Features, Matching
from recallq_workers.ranking.query import ParsedQuery

Cue = tuple[str, float]
"""The start of a word of the question, and that word's share of the question."""

_SENTENCE_END = re.compile(r"[.!?]\s|\n[\n*+|#-]")
_CODE_LINE = re.compile(r"[;{}(,:)]\n|\n\s*(?://|\*|#\w|def |import )")
_DEFINITION = re.compile(
    r"\b(?:class|struct|enum|trait|interface|impl|fn|def|func|function|type)(?:<[^>\n]*>)? (\w+)"
    r"|\b(\w+)\([^()]*\)[\w ]{0,40}\s\{"
)
_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|dozen|half)\b")
_GLUE = re.compile(r" (?:the|to|is|a|was|that|with|are) ")
_CHARS_PER_GLUE = 60
"""English prose has one of the words of `_GLUE` at least once in this many characters."""


class Shape(NamedTuple):
    """Facts about a text that do not depend on the question, and so can be cached."""

    lowered: str
    sentence_ends: list[int]
    is_code: bool
    defined: frozenset[str]
    """The functions and types that it defines, in lower case and without underscores."""
    has_number: bool
    prose: float
    """From 0 for a list of names or figures to 1 for running English text."""


class _Placement(NamedTuple):
    """Where in one item the question's words occur. `weights.FUSION` explains each field."""

    sentence: float
    phrases: float
    title: float
    whole_title: float


@lru_cache(maxsize=2_048)
def shape_of(text: str) -> Shape:
    lowered, lines = text.lower(), text.count("\n")
    is_code = lines > 2 and len(_CODE_LINE.findall(text)) > lines * 0.4
    defined = {(named or called).replace("_", "") for named, called in _DEFINITION.findall(lowered)} if is_code else ()
    return Shape(
        lowered=lowered,
        sentence_ends=[found.end() for found in _SENTENCE_END.finditer(lowered)],
        is_code=is_code,
        defined=frozenset(defined),
        has_number=_NUMBER.search(lowered) is not None,
        prose=1.0 if is_code else min(len(_GLUE.findall(lowered)) * _CHARS_PER_GLUE / max(len(text), 1), 1.0),
    )


def wording_features(matching: Matching, items: Sequence[Item], bm25: Scores, own: Features) -> Features:
    query, shapes = matching.query, [shape_of(item.text) for item in items]
    is_text = np.array([item.kind == "fragment" and not item.message_id for item in items], np.float64)
    features: Features = {
        "first_fragment": np.array([not item.position for item in items]) * is_text,
        "prose": np.array([shape.prose - 1 for shape in shapes]) * is_text,
    }
    if query.form.asks_number:
        features["number"] = np.array([shape.has_number - 1.0 for shape in shapes])
    if "exact" in own and any(token.identifier for token in query.tokens):
        features["looked_up"] = (own["exact"] > constants.EXACT_SUBJECT).astype(np.float64)
    if "semantic" in own:
        features["semantic_far"] = np.minimum(own["semantic"], 0.0)
    if matching.by_words and query.words:
        features |= {"lexical_squared": own["lexical"] ** 2, "rarest": (bm25[0] > 0) * 1.0}
        # Stemming may change a word's last letter ("happy" to "happi"), so that letter is not searched for.
        starts = [word[:-1] if len(word) > 4 else word for word in query.words]
        cues = list(zip(starts, query.shares.tolist(), strict=True))
        held = [list(compress(cues, column)) for column in bm25.T.tolist()]
        placements = [_placement(query, *each) for each in zip(items, shapes, held, strict=True)]
        features |= dict(zip(_Placement._fields, np.array(placements).T, strict=True))
        features["title"] = features["title"] * matching.nameless
        if any(shape.defined for shape in shapes):
            asked = {token.folded.replace("_", "") for token in query.tokens}
            features["defines"] = np.sqrt([len(asked & shape.defined) for shape in shapes])
    return features


def _placement(query: ParsedQuery, item: Item, shape: Shape, held: list[Cue]) -> _Placement:
    above = f"{item.title or ''} {item.heading or ''}".lower()
    title = (item.title or (item.heading or "").partition(" > ")[0]).lower()
    in_headings = [(cue, share) for cue, share in held if len(cue) > 2 and cue in above]
    return _Placement(
        sentence=_best_sentence(shape, held),
        phrases=_phrases(query, item, above, shape.lowered) if len(held) > 1 else 0.0,
        title=sum([share for _, share in in_headings]),
        whole_title=min(sum([len(cue) + 2 for cue, _ in in_headings if cue in title]) / (len(title) + 4), 1.0),
    )


def _best_sentence(shape: Shape, held: list[Cue]) -> float:
    """The largest share of the question that any one sentence holds."""
    text, ends = shape.lowered, shape.sentence_ends
    shares = [0.0] * (len(ends) + 1)
    for cue, share in held:
        at = text.find(cue)
        while at >= 0:
            sentence = bisect_right(ends, at)
            shares[sentence] += share
            at = text.find(cue, ends[sentence]) if sentence < len(ends) else -1
    return max(shares)


def _phrases(query: ParsedQuery, item: Item, above: str, text: str) -> float:
    """The share of the question's pairs of adjacent words that stand together in the item too."""
    pairs = [(left[:-1], right[:-1]) for left, right in query.pairs if left in item.terms and right in item.terms]
    return sum([_follows(text, *pair) or _follows(above, *pair) for pair in pairs]) / max(len(query.pairs), 1)


def _follows(text: str, left: str, right: str) -> bool:
    at = -1
    while (at := text.find(left, at + 1)) >= 0:
        if text.find(right, at + len(left), at + len(left) + constants.PHRASE_GAP + len(right)) >= 0:
            return True
    return False
