"""Those features of `weights.RELEVANCE` for which the items must have been read."""

from collections.abc import Sequence

import numpy as np

from recallq_workers.ranking import constants
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.fusion.traits import Traits
from recallq_workers.ranking.matching import Features, Matching
from recallq_workers.ranking.query import ParsedQuery


def text_features(matching: Matching, items: Sequence[Item], traits: Sequence[Traits]) -> Features:
    """Those that each item has by itself."""
    query = matching.query
    features = {
        "length": np.array([each.length for each in traits]),
        "personal": np.array([float(each.is_personal) for each in traits]),
        "contents": np.array([float(each.is_contents) for each in traits]),
    }
    if matching.by_words:
        # Stemming may change a word's last letter ("happy" to "happi"), so that letter is not searched for.
        starts = {word: word[:-1] if len(word) > 4 else word for word in query.words if len(word) > 2}
        features["title"] = np.array([_title(starts, item) for item in items])
        features["phrases"] = np.array([_phrases(query, item) for item in items])
    if query.periods:
        features["date"] = np.array([query.timeliness(item.occurred_at) for item in items])
    return features


def comparative_features(matching: Matching, items: Sequence[Item], scores: Scores) -> Features:
    """Those that depend on how an item stands to the others. `scores` are by all the other features."""
    query, order = matching.query, np.argsort(-scores.round(6), kind="stable")
    messages = [(item.source, item.message_id or item.id) for item in items]
    leaders = {messages[at]: at for at in reversed(order.tolist())}
    features = {"same_message": np.array([float(leaders[message] != at) for at, message in enumerate(messages)])}
    if not query.periods and not query.form.about_the_past:
        features["latest" if query.form.about_the_present else "recency"] = _recency(items, scores)
    return features


def _recency(items: Sequence[Item], scores: Scores) -> Scores:
    """Among the dated items that match about as well as the best: from 0 for the oldest to 1 for the newest."""
    equals = scores >= scores.max(initial=-np.inf) - constants.ABOUT_EQUAL
    times = [item.occurred_at if is_equal else None for item, is_equal in zip(items, equals.tolist(), strict=True)]
    distinct = sorted(set(filter(None, times)))
    ranks = {when: rank / max(len(distinct) - 1, 1) for rank, when in enumerate(distinct)}
    return np.array([ranks[when] if when else 0.0 for when in times])


def _title(starts: dict[str, str], item: Item) -> float:
    """The share of the item's title that the question holds."""
    title = (item.title or (item.heading or "").partition(" > ")[0]).lower()
    held = [len(start) + 2 for word, start in starts.items() if start in title and word in item.terms] if title else []
    return min(sum(held) / (len(title) + 4), 1.0)


def _phrases(query: ParsedQuery, item: Item) -> float:
    """The share of the question's pairs of adjacent words that stand together in the item too."""
    held = item.terms
    if not (pairs := [(left[:-1], right[:-1]) for left, right in query.pairs if left in held and right in held]):
        return 0.0
    text = f"{item.title or ''} {item.heading or ''} {item.speaker or ''} {item.text}".lower()
    return sum([_follows(text, *pair) for pair in pairs]) / len(query.pairs)


def _follows(text: str, left: str, right: str) -> bool:
    at = -1
    while (at := text.find(left, at + 1)) >= 0:
        if text.find(right, at + len(left), at + len(left) + constants.PHRASE_GAP + len(right)) >= 0:
            return True
    return False
