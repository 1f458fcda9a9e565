"""Every ranking weight, with its meaning. docs/retrieval.md says how they were fitted and what each is worth."""

from collections.abc import Mapping

from recallq_workers.ranking.terms import Standing

BM25_SATURATION = 1.2
BM25_LENGTH_PENALTY = 0.6
BM25_SHORTEST = 0.4
"""No item counts as shorter than this share of the mean, or scraps under a matching heading would win."""

STANDING = {
    Standing.SHORTENED: 0.4,
    Standing.HEADING: 0.75,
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
    "coverage": 0.54,  # The share of the question's words, by rarity, that it holds.
    "semantic": 0.73,  # The cosine, from 0 for the last of the nearest to 1 for the first.
    "meaning": 0.12,  # The same again, as far as the question names nothing that the brain knows.
    "exact": 0.71,  # It is about, or mentions, a rare name or identifier in the question.
    "speaker": 0.57,  # The question names who said it.
    "date": 1.2,  # It occurred in, or just after, a period that the question names.
}
"""An item's own match with the question. The best by these are the graph's anchors."""

CONTEXT = {
    "reply": 0.33,  # The match of the message before it.
    "answer": 0.52,  # The same again, if that message asks something.
    "lead_in": 0.3,  # The match of the message after it.
    "nearby": 0.28,  # The better match of the messages two places away.
    "conversation": 0.16,  # How much of the question the whole conversation covers.
    "substance": 0.43,  # A message's length, on a log scale: "Thanks!" is seldom the evidence.
    "completes": 0.44,  # The match of the messages around it with the words that it lacks itself.
    "personal": 0.23,  # The question names its speaker, who speaks of themselves in it.
    "opening": 0.32,  # It is one of the first two, where people tell their news.
    "asks": -0.2,  # It ends in a question.
    "tells_when": 0.21,  # The question asks when, and it names a time.
}
"""What a message gains from the conversation around it."""

FUSION = {
    "phrases": 0.3,  # The share of the question's pairs of words that stand together in it too.
    "title": 1.0,  # The share of the question in its title and headings, as far as the question names nothing.
    "newly_named": 0.58,  # Its `exact` match, as far as no better item covers the same words.
    "novelty": 0.63,  # Its match with the words that no better item covers.
    "repeat": -0.35,  # Each better fragment of the same document.
}
"""What a fragment of a document gains or loses from the other candidates."""
NOVELTY_FOR_STATEMENTS = 0.2
"""The share of `novelty` and `newly_named` that is left when the query is a statement or keywords."""

GRAPH = {
    "bias": 3.52,
    "chance": 0.8,  # The log of the chance that the path to it is the one that the question needs.
    "own": -0.72,  # Its score so far: an item that matches well by itself has less to gain.
}
"""What a discovered item gains, before a soft floor at 0."""

RECENCY = 0.02
"""The lead of the newest over the oldest, among items that match about equally."""
RECENCY_WHEN_ASKED = 0.5
"""The same when the question says "now" or "latest"."""
ABOUT_EQUAL = 0.6
"""The share of the best score that an item needs for its age to count."""
RESTATEMENT_OVERLAP = 0.5
"""The share of their words that two items have in common if the later one restates the earlier."""
RESTATEMENT_MATCH = 0.7
"""The share of the earlier item's score that a restatement needs to replace it."""
SAME_SPEAKER = 0.28
"""The likeness that two messages have from their speaker alone, and that is taken off.

Likeness is the cosine of two items with each other, from 0 at the model's floor to 1.
"""
SAME_MATTER = 0.5
"""The likeness to the best match from which an item gets all of `RECENCY_WHEN_ASKED`."""
OTHER_MATTER = 0.2
"""The share of it that an item with no likeness gets."""
CHANGE_SURE = 0.27
CHANGE_POSSIBLE = 0.1
"""The likeness with which a later item that speaks of a change goes before an earlier one, or just after it."""
NEWS_SURE = 0.38
"""The first of those, for one that only hints at a change."""
DIVERSITY_RELEVANCE = 0.5
"""The share of the best item's match that an item needs to take a place kept for a new source group."""

ANCHOR = {
    "bias": -0.48,
    "first": -0.48,  # It is the best match.
    "gap": 0.97,  # How far its match is below the best.
    "novelty": 0.69,  # Its match with the words that the anchors before it lack.
    "repeat": -2.28,  # An anchor before it is of the same document.
    "named": 2.35,  # The question names it, with words that the anchors before it lack.
}
"""The log-odds that an anchor is part of the evidence."""
ONWARD = 0.6
"""The chance that a question which needed one hop needs another."""

LINK = {
    # The kind of edge.
    "to_subject": 1.23,  # The item is about a name that is mentioned here.
    "from_mention": -2.28,  # It mentions what this is about.
    "same_subject": 0.13,  # Both are about one name.
    "shared_name": -1.24,  # Both mention one name.
    "explicit": 2.0,  # A writer linked them, or recorded a relation.
    "next": -3.16,  # It is beside this in its source.
    # The name that makes the edge.
    "standing": 1.69,  # How surely the item is about the name, from 0 for a title down.
    "crowd": -0.96,  # The log of how many items the edge leads to. It damps hubs.
    "fame": -1.19,  # The log of how many items mention the name.
    "no_better": 0.55,  # No item has the name as its title or opening words.
    "late": -1.2,  # The log of how far into the text the name stands.
    "one_word": -1.36,  # A single word is often not a name at all.
    "guessed": -1.35,  # The name is a shortening, or a guess in text without capitals.
    "familiar": -2.71,  # Only the surname and the start of the first name agree.
    "bare_word": -1.76,  # It is just a word that both hold, in text that is written without capitals.
    "in_question": -1.51,  # The question holds the name, so it is no bridge.
    "cue": 3.09,  # A word of the question stands just before the name: "directed by".
    "surroundings": 0.39,  # The share of the question that stands around the name.
    # The item at the far end.
    "lacking": 5.08,  # Its match with the part of the question that the path does not cover.
    "covered": -1.53,  # Its match with the part that the path does cover.
    "nearness": 1.8,  # Its `semantic` match.
    "statement": -1.81,  # The query is a statement or keywords, which seldom need a chain of facts.
    "indirect": 0.94,  # The question describes things in place of naming them.
    "unfinished": 0.74,  # The share of the question that the path does not cover.
}
"""The log-odds that an edge leads to the next piece of evidence, against the path ending here."""

SUPPORT = {
    "bias": -0.58,
    "cosine": 8.77,  # The best cosine, from 0 at the model's floor to 1.
    "covered": 3.18,  # The share of the question's words, by rarity, that the best few items hold.
    "size": -1.43,  # The log of the brain's size: the more it holds, the closer its nearest miss.
    "dated": 2.22,  # One of them is from a period that the question names.
    "message": 1.85,  # The best is a message. Messages are short, and match less on every other count.
    "exact": 2.72,  # Their best `exact` match.
    "phrases": 5.01,  # Their best share of the question's pairs of words.
    "names_unmet": -3.04,  # The share of the question's names that none of them holds.
    "asks": -2.76,  # The query is a question.
}
"""The log-odds that the brain holds an answer. Below 0, a recall is `insufficient_support`."""
SUPPORT_BY_WORDS = {
    "bias": 1.96,
    "covered": 3.45,
    "size": -0.99,
    "message": 2.5,
    "exact": 3.67,
    "phrases": 5.27,
    "names_unmet": -3.66,
    "asks": -2.45,
}
"""The same without the semantic channel."""


def weigh(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum([weights[name] * value for name, value in features.items()])
