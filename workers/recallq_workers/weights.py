"""Every ranking weight, with its meaning. docs/retrieval.md says how they were fitted and what each is worth."""

from collections.abc import Mapping

from recallq_workers.terms import Standing

BM25_SATURATION = 1.2
BM25_LENGTH_PENALTY = 0.6

STANDING = {
    Standing.SHORTENED: 0.4,
    Standing.HEADING: 0.5,
    Standing.CONTINUED: 0.7,
    Standing.OPENING: 0.9,
    Standing.TITLE: 1.0,
}
"""How surely an item is about a name that the question holds."""
EXACT_MENTION = 0.25
"""Mentioning a name in the question, against being about it."""
EXACT_IDENTIFIER = 0.7
"""The same for an identifier, such as a ticket number, which nobody writes by chance."""
EXACT_UNMARKED = 0.3
"""A phrase in lower case, in a question that gives its names capitals."""
EXACT_NESTED = 0.2
"""A phrase inside a longer one that is also a name."""

MATCH = {
    "lexical": 1.0,  # BM25, as a share of the best.
    "semantic": 0.6,  # The cosine, from 0 for the last of the nearest to 1 for the first.
    "exact": 0.7,  # It is about, or mentions, a rare name or identifier in the question.
    "speaker": 0.5,  # The question names who said it.
    "date": 0.6,  # It occurred in, or just after, a period that the question names.
}
"""An item's own match with the question. The best by these are the graph's anchors."""

CONTEXT = {
    "reply": 0.3,  # The match of the message before it.
    "answer": 0.2,  # The same again, if that message asks something.
    "lead_in": 0.15,  # The match of the message after it.
    "nearby": 0.15,  # The better match of the messages two places away.
    "conversation": 0.4,  # How much of the question the whole conversation covers.
    "substance": 0.2,  # A message's length, on a log scale: "Thanks!" is seldom the evidence.
    "asks": -0.1,  # It ends in a question.
    "tells_when": 0.3,  # The question asks when, and it names a time.
}
"""What a message gains from the conversation around it."""

FUSION = {
    "graph": 1.5,  # The chance that the graph's path to it is the one that the question needs.
    "novelty": 0.5,  # Its match with the words that no better item covers.
    "repeat": -0.5,  # Each better fragment of the same document.
}

RECENCY = 0.02
"""The lead of the newest over the oldest, among items that match about equally."""
RECENCY_WHEN_ASKED = 0.5
"""The same when the question says "now" or "latest"."""
ABOUT_EQUAL = 0.6
"""The share of the best score that an item needs for its age to count."""
RESTATEMENT_OVERLAP = 0.5
"""The share of their words that two items have in common if the later one restates the earlier."""
DIVERSITY_RELEVANCE = 0.5
"""The share of the best item's match that an item needs to take a place kept for a new source group."""

ANCHOR_NOVELTY = 0.5
"""In choosing anchors: the match with words that the better anchors lack."""
ANCHOR_SPREAD = 0.4
"""An anchor that scores this much below the best one counts 1/e as much."""
ONWARD = 0.6
"""The chance that a question which needed one hop needs another."""

LINK = {
    # The kind of edge.
    "to_subject": 1.0,  # The item is about a name that is mentioned here.
    "from_mention": -0.5,  # It mentions what this is about.
    "same_subject": -1.0,  # Both are about one name.
    "shared_name": -2.0,  # Both mention one name.
    "explicit": 1.0,  # A writer linked them, or recorded a relation.
    "next": -3.0,  # It is beside this in its source.
    # The name that makes the edge.
    "standing": 2.0,  # How surely the item is about the name, from 0 for a title down.
    "crowd": -0.8,  # The log of how many items the edge leads to. It damps hubs.
    "fame": -0.3,  # The log of how many items mention the name.
    "one_word": -0.5,  # A single word is often not a name at all.
    "guessed": -1.0,  # The name is a shortening, or a guess in text without capitals.
    "in_question": -1.0,  # The question holds the name, so it is no bridge.
    "cue": 1.0,  # A word of the question stands just before the name: "directed by".
    "surroundings": 1.0,  # The share of the question that stands around the name.
    # The item at the far end.
    "lacking": 4.0,  # Its match with the part of the question that the path does not cover.
    "match": 0.5,  # Its own match with the whole question.
}
"""The log-odds that an edge leads to the next piece of evidence, against the path ending here."""

SUPPORT = {
    "bias": -5.0,
    "cosine": 6.0,  # The best cosine, from 0 at the model's floor to 1.
    "covered": 4.0,  # The share of the question's words, by rarity, that the best few items hold.
    "best_covered": 1.0,  # The same for the single item that holds most.
}
"""The log-odds that the brain holds an answer. Below 0, a recall is `insufficient_support`."""
SUPPORT_BY_WORDS = 0.3
"""Without the semantic channel: the least share of the question's words that the best few items must hold."""


def weigh(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum([weights[name] * value for name, value in features.items()])
