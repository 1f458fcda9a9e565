"""Those features of `weights.RELEVANCE` for which the items must have been read."""

from collections.abc import Sequence

import numpy as np

from recallq_workers.ranking import constants
from recallq_workers.ranking.bm25 import Scores
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.fusion.traits import Traits
from recallq_workers.ranking.matching import Features, Matching
from recallq_workers.ranking.query import ParsedQuery
from recallq_workers.ranking.shortlist import best_first


def text_features(matching: Matching, items: Sequence[Item], traits: Sequence[Traits], bm25: Scores) -> Features:
    """Those that each item has by itself."""
    query = matching.query
    lengths, personal, contents = np.array([(t.length, t.is_personal, t.is_contents) for t in traits]).reshape(-1, 3).T
    features = {"length": lengths, "personal": personal, "contents": contents}
    if matching.by_words:
        # Stemming may change a word's last letter ("happy" to "happi"), so that letter is not searched for.
        starts = {word: word[:-1] if len(word) > 4 else word for word in query.words if len(word) > 2}
        features["title"] = np.array([_title(starts, item) if item.title or item.heading else 0.0 for item in items])
        features["phrases"] = np.zeros(len(items))
        for at in ((bm25 > 0).sum(axis=0) > 1).nonzero()[0].tolist():
            features["phrases"][at] = _phrases(query, items[at])
    if query.periods:
        timeliness = {when: query.timeliness(when) for when in {item.occurred_at for item in items}}
        features["date"] = np.array([timeliness[item.occurred_at] for item in items])
    return features


def comparative_features(matching: Matching, items: Sequence[Item], scores: Scores) -> Features:
    """Those that depend on how an item stands to the others. `scores` are by all the other features."""
    query, features = matching.query, {"same_message": np.ones(len(items))}
    leaders = {(items[at].source, items[at].message_id or at): at for at in reversed(best_first(scores))}
    features["same_message"][list(leaders.values())] = 0.0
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
    held = [len(start) + 2 for word, start in starts.items() if word in item.terms and start in title]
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
