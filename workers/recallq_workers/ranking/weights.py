"""Ranking's fitted weights, with their meanings. `python -m bench.fit` rewrites the numbers; see docs/ranking.md.

Each table gives log-odds, as the sum of its weights times their features. A weight marked "fixed" is set by judgement,
as the data sets have too few examples of it. Other numbers that are set by judgement are in constants.py.
"""

RELEVANCE = {
    # From postings and cosines alone. These choose the anchors, and the items that are read.
    "lexical": 0.52,  # BM25, in units of the idf of a word that one item holds.
    "coverage": 4.09,  # The share of the question's words, by idf, that it holds.
    "rarest": 0.75,  # It holds the question's rarest word.
    "semantic": 6.85,  # The cosine, from 0 at the model's floor to 1.
    "reworded": 2.97,  # The same, times the share of the question's words that even the fullest match lacks.
    "exact": 1.85,  # It is about, or mentions, a rare name or identifier in the question.
    "date": 3.14,  # It occurred in, or just after, a period that the question names.
    "tells_of_date": 1.34,  # It speaks of that period: "last Saturday", counted from its own date.
    "history": 1.94,  # BM25 for the last turns of the conversation, times the history weight.
    "in_context": 4.68,  # What `semantic` gains when the question is joined to those turns, likewise.
    "speaker": 2.19,  # The question names who said it.
    "assistant": -4.08,  # An assistant said it, and the question does not ask what the assistant said.
    "only_asks": -0.86,  # It is a person's message that only asks.
    "tool": -3.5,  # It is a system prompt, a tool call or a tool's result (fixed).
    # In a document, from its neighbours.
    "passage": 0.97,  # Those around it match.
    "completes": 3.15,  # Their match with the words that it lacks itself, times the fullest match's `coverage`.
    # From the item as read.
    "phrases": 2.7,  # The share of the question's pairs of words that stand together in it too.
    "title": 1.22,  # The share of its title that the question holds.
    "length": 1.78,  # It is a person's message; the log of its length. "Nice!" is seldom the evidence.
    "personal": 0.48,  # In it a person states something of themselves.
    "recency": 0.1,  # How new it is among the items that match about equally (fixed).
    "latest": 1.0,  # The same, when the question says "now" or "latest" (fixed).
    "same_message": -6.0,  # Another fragment of the same message matches better (fixed).
    "contents": -4.0,  # It is a table of contents (fixed).
}
"""That an item is the evidence, by its own match."""

EXCHANGE = {
    "bias": -1.53,
    "match": -1.41,  # A fifth of what it takes over from the match. The more that is, the less of it carries over.
    "semantic": 5.31,  # Its own `semantic`.
    "length": -0.92,  # As in RELEVANCE, of which this takes some back: a correction is often brief.
    "goes_on": 0.69,  # The match's speaker said it afterwards, which is where corrections stand.
    "reply": 1.76,  # It is a person's reply to another person's match.
    "assistant": 1.56,  # As in RELEVANCE, of which this takes some back: a booking is in the assistant's reply.
}
"""That a message is the evidence because of a match within a few messages of it, against having that match itself."""

LATER = {
    "bias": -5.46,
    "semantic": 1.87,
    "similarity": 3.14,  # How much nearer it is to that statement than to the speaker's others.
}
"""The same for a statement that its speaker made after the best one."""

HISTORY_WEIGHT = {
    "bias": 1.16,
    "refers_back": 3.83,  # It has a word such as "it" or "those".
    "content": -2.56,  # The log of how many rare words' worth it has of its own.
    "same_subject": 4.3,  # The share of the history that its own best matches hold.
}
"""That a question goes on with the subject of its history."""

ANCHOR = {
    "bias": -0.47,
    "first": 0.53,  # It is the best match.
    "gap": 0.26,  # How far its match is below the best.
    "named": 2.27,  # The question names it, with words that the anchors before it lack.
}
"""That an anchor is part of the evidence."""

LINK = {
    # The kind of edge.
    "to_subject": 3.43,  # The item is about a name that is mentioned here.
    "from_mention": 1.85,  # It mentions what this is about.
    "same_subject": 3.21,  # Both are about one name.
    "shared_name": 1.02,  # Both mention one name.
    "explicit": 2.0,  # A writer recorded a relation, or a claim cites it (fixed).
    "link": 0.0,  # One has a link to the other (fixed).
    "next": -2.8,  # It is beside this in its source (fixed).
    # The name that makes the edge.
    "crowd": -1.26,  # The log of how many items the edge leads to. It damps hubs.
    "fame": -1.37,  # The log of how many items mention the name.
    "no_better": -1.05,  # No item has the name as its title or opening words.
    "late": -0.92,  # The log of how far into the text the name stands.
    "one_word": -0.51,  # A single word is often not a name at all.
    "guessed": -0.96,  # The name is a shortening, or a guess in text without capitals.
    "bare_word": -1.4,  # It is just a pair of characters that both hold, in a script without capitals (fixed).
    "in_question": -1.33,  # The question holds the name, so it is no bridge.
    "cue": 2.8,  # A word of the question stands just before the name: "directed by" (fixed).
    # The item at the far end.
    "lacking": 5.19,  # Its match with the part of the question that the path does not cover.
    "similarity": 2.11,  # Its `semantic` match.
    "unfinished": -3.3,  # The share of the question that the path does not cover.
    "nameless": -1.89,  # The question names nothing that the brain knows.
    "from_message": -1.27,  # The path ends at a message.
    "from_long_source": -1.24,  # The log of how many fragments the source at its end has.
}
"""That an edge leads to the next piece of evidence, against the path ending here."""

PATH = {
    "bias": 3.65,
    "chance": 2.02,  # The log of the chance that its path is the one that the question needs.
    "best": -1.66,  # A fifth of the best match's score. The better that is, the less of it a path inherits.
    "lacking": 0.53,  # Its match with the words that the best match lacks.
    "covered": -1.33,  # Its match with those that the best match holds, which its own score has counted.
}
"""That an item which the graph discovered is the evidence by its path, against the best match being so."""

CHANCE = {
    "bias": 1.44,
    "share": 0.44,  # The log of its share of all the candidates' odds.
    "message": -1.19,  # It is a message.
    "place": -0.8,  # The log of its place.
}
"""That a placed item is evidence. The packer spends its bytes by this."""

SUPPORT = {
    "bias": -1.85,
    "names_unmet": -1.86,  # The share of the question's names that none of the best few items holds.
    "far": -2.23,  # No item is near the question, and the best few hold few of its words.
    "message": 3.13,  # The best item is a message.
    # Otherwise.
    "match": 2.82,  # A tenth of the best item's score for being about the question.
    "share": 1.83,  # Its share of all the candidates' odds.
    "title": -0.79,  # The best few items' greatest `title`. The right subject is not yet the answer.
    "passage": 0.7,  # Their greatest `passage`.
    "path": 2.04,  # The chance of the likeliest path to one of them.
    "asks": -0.95,  # The query is a question, and not a statement or keywords.
}
"""That the brain holds an answer, where about one question in five is a near miss and some are on other subjects."""

SUPPORT_BY_WORDS = {
    "bias": -1.39,
    "names_unmet": -1.98,
    "far": -1.46,
    "message": 2.67,
    "match": 3.78,
    "share": 1.93,
    "title": 0.16,
    "passage": 0.55,
    "path": 0.0,
    "asks": -0.81,
}
"""The same without the semantic channel. Half the share of the question's words that are held stands for the cosine."""

SUPPORT_BY_MEANING = {
    "bias": -1.75,
    "message": 2.96,
    "far": -3.31,
    "closeness": 5.43,  # The best cosine, from 0 at the model's floor to 1.
    "share": 2.04,
}
"""The same from the semantic channel alone, for a question in another language than its best item."""

RERANK = {
    "own": 0.69,  # An item's score without the reranker.
    "lead": 0.18,  # The reranker's log-odds for it, less those for the best item.
}
"""That an item is the evidence, with a reranker. Only their ratio is used. `python -m bench.fit.rerank` fits them."""

RERANKED_SUPPORT = {
    "bias": -0.3,
    "own": 0.86,  # The log-odds of the support without the reranker.
    "best": 0.06,  # The reranker's best log-odds.
}
"""That the result holds an answer, with a reranker."""
