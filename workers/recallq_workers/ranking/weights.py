"""Ranking's fitted weights, with their meanings. `python -m bench.fit` rewrites the numbers; see docs/retrieval.md.

Each table gives log-odds, as the sum of its weights times their features. A weight marked "fixed" is set by judgement,
as the data sets have too few examples of it. Other numbers that are set by judgement are in constants.py.
"""

MATCH = {
    "lexical": 2.78,  # BM25, as a share of the best.
    "coverage": 3.81,  # The share of the question's words, by rarity, that it holds.
    "semantic": 2.86,  # The cosine, from 0 for the 30th nearest to 1 for the nearest.
    "exact": 2.06,  # It is about, or mentions, a rare name or identifier in the question.
    "speaker": 2.76,  # The question names who said it.
    "date": 3.45,  # It occurred in, or just after, a period that the question names.
    "tells_of_date": 2.67,  # It speaks of that period: "last Saturday", counted from its own date.
    "assistant": -1.0,  # An assistant said it, and the question is about neither the asker nor the assistant (fixed).
    "assistant_unasked": -5.31,  # An assistant said it, and the question is about the asker.
    "assistant_asked": 1.13,  # An assistant said it, and the question is about what the assistant said.
    "tool": -3.5,  # It is a system prompt, a tool call or a tool's result (fixed).
    "asked_before": 2.4,  # BM25 for the user's last message in the history, as far as the question leans on that.
    "answered_before": 3.44,  # The same for the assistant's last message.
    "in_context": 0.81,  # What `semantic` gains when the question is joined to its history, likewise.
}
"""An item's rough match, before it is read. The best by these become anchors, and are read for fusion."""

LEANING = {
    "bias": 1.29,
    "refers_back": 3.43,  # It has a word such as "it" or "those".
    "telling": -2.08,  # The log of how many rare words' worth it has of its own.
    "cosine": -0.77,  # Its best cosine alone, from 0 at the model's floor to 1.
    "same_subject": 4.84,  # The share of the history that its own best matches hold.
}
"""That a question goes on with the subject of its history."""

ANCHOR = {
    "bias": -0.35,
    "first": 0.16,  # It is the best match.
    "gap": 0.33,  # How far its match is below the best.
    "novelty": 0.51,  # Its match with the words that the anchors before it lack.
    "repeat": 0.68,  # An anchor before it is of the same document.
    "named": 2.45,  # The question names it, with words that the anchors before it lack.
}
"""That an anchor is part of the evidence."""

LINK = {
    # The kind of edge.
    "to_subject": 3.88,  # The item is about a name that is mentioned here.
    "from_mention": 0.61,  # It mentions what this is about.
    "same_subject": 2.26,  # Both are about one name.
    "shared_name": 0.53,  # Both mention one name.
    "explicit": 2.0,  # A writer recorded a relation, or a claim cites it (fixed).
    "link": 0.0,  # One has a link to the other (fixed).
    "next": -2.72,  # It is beside this in its source.
    # The name that makes the edge.
    "aboutness": -0.18,  # How surely the item is about the name, from 0 for a title down.
    "crowd": -1.0,  # The log of how many items the edge leads to. It damps hubs.
    "fame": -1.58,  # The log of how many items mention the name.
    "no_better": -1.57,  # No item has the name as its title or opening words.
    "late": -0.95,  # The log of how far into the text the name stands.
    "one_word": -0.27,  # A single word is often not a name at all.
    "guessed": -1.13,  # The name is a shortening, or a guess in text without capitals.
    "familiar": -1.31,  # Only the surname and the start of the first name agree.
    "bare_word": -0.74,  # It is just a word that both hold, in text that is written without capitals.
    "in_question": -1.27,  # The question holds the name, so it is no bridge.
    "cue": 1.34,  # A word of the question stands just before the name: "directed by".
    "surroundings": 0.95,  # The share of the question that stands around the name.
    # The item at the far end.
    "lacking": 4.62,  # Its match with the part of the question that the path does not cover.
    "covered": -0.16,  # Its match with the part that the path does cover.
    "nearness": 3.03,  # Its `semantic` match.
    "statement": -0.4,  # The query is a statement or keywords, which seldom need a chain of facts.
    "indirect": -0.46,  # The question describes things in place of naming them.
    "unfinished": -1.6,  # The share of the question that the path does not cover.
    "nameless": -0.64,  # The question names nothing that the brain knows.
    "from_message": -1.48,  # The path ends at a message.
    "from_long_source": -0.97,  # The log of how many fragments the source at its end has.
}
"""That an edge leads to the next piece of evidence, against the path ending here."""

FUSION = {
    # As in MATCH, but for `date`, which here fades outside the period.
    "lexical": 0.71,
    "coverage": 1.61,
    "semantic": 2.08,
    "exact": 1.5,
    "speaker": 2.05,
    "date": 2.61,
    "tells_of_date": 2.21,
    "assistant": -1.0,  # (fixed)
    "assistant_unasked": -5.83,
    "assistant_asked": 0.93,
    "tool": -3.5,  # (fixed)
    "asked_before": 2.42,
    "answered_before": 2.66,
    "in_context": 0.89,
    # How the question stands in it.
    "lexical_squared": 1.49,  # The square of `lexical`, which sets the very best matches apart.
    "semantic_far": -0.58,  # `semantic` again where it is below 0: among far items, farther means little.
    "rarest": 0.57,  # It holds the question's rarest word.
    "sentence": 1.12,  # The share of the question, by rarity, in its best sentence.
    "phrases": 1.61,  # The share of the question's pairs of words that stand together in it too.
    "title": -0.88,  # The share of the question in its title and headings, as far as the question names nothing.
    "whole_title": 0.92,  # The share of its title that the question holds.
    "looked_up": 2.5,  # It is about an identifier in the question, as a section of a reference is (fixed).
    "defines": 0.94,  # It is code that defines a function or type which the question names.
    "number": 0.92,  # The question asks for a number; -1 if it holds none.
    # A fragment of a document.
    "first_fragment": 0.71,  # It opens its document.
    "adjacent": 1.93,  # The fragments next to it match.
    "prose": 0.49,  # From -1 for a list of names or figures to 0 for running text.
    # Any message.
    "conversation": 0.87,  # How well its whole conversation matches, from -1 to 0 for the best.
    "siblings": 1.9,  # Other messages of its conversation match.
    "answer": 1.66,  # The match of the message before it, if that one asks something.
    "completes": 1.82,  # The match of the messages around it with the words that it lacks itself.
    "personal": 0.78,  # The question names its speaker, who speaks of themselves in it.
    "news": 0.8,  # It has words such as "just" and "by the way", with which people bring news.
    "tells_when": 1.92,  # The question asks when, and it names a time.
    # A message between people.
    "reply": 0.98,  # The match of the message before it.
    "lead_in": 0.74,  # The match of the message after it.
    "nearby": 0.44,  # The better match of the messages two places away.
    "substance": 0.7,  # Its length, on a log scale: "Nice!" is seldom the evidence.
    "asks": -0.79,  # It ends in a question.
    "opening": 0.56,  # It is one of the first two, where people tell their news.
    "semantic_people": -0.75,  # Added to `semantic`: a short message's embedding says less.
    "sentence_people": -1.29,  # Added to `sentence`: a short message is all one sentence.
    # A message in a chat with an assistant.
    "user_opening": 1.61,  # It is the user's, and opens the chat.
    "user_substance": 0.74,  # It is the user's; its length, as for `substance`.
    "user_reply": -0.66,  # It is the user's; the match of the message before it, which it may only be echoing.
    "user_lead_in": -0.71,  # It is the user's; the match of the message after it.
    "lexical_chat": 0.24,  # Added to `lexical`.
    "acknowledges": -3.0,  # It is the assistant's, and only confirms what it was told (fixed).
}
"""That an item is the evidence, by its own match."""

SELECTION = {
    "novelty": 1.31,  # Its match with the words that no placed item holds.
    "novelty_statement": -0.55,  # The same, when the query is a statement or keywords.
    "novelty_message": 0.41,  # The same for a message.
    "newly_named": 6.27,  # Its `exact` match, as far as no placed item holds the same words.
    "like_placed": 1.47,  # Its greatest likeness to a placed item.
    "like_placed_message": 0.9,  # The same for a message.
    "repeat": -2.5,  # Placed fragments of its document: 1 for one, rising towards 2 (fixed).
    "repeat_long": 0.35,  # The same, times the log of how many fragments the document has (fixed).
    "repeat_code": 1.8,  # The same, in code (fixed).
    "adjoins": 0.48,  # It stands next to a placed fragment.
    "same_message": -4.0,  # Each placed fragment of the same message (fixed).
    "same_conversation": -1.32,  # Placed messages of its conversation, when the question counts or lists things.
}
"""What an item gains or loses from those that were placed before it.

The three for repeats are off without `source_diversity`. They are fixed because most data sets label whole documents,
and so give no credit for a second fragment of one, however useful it is.
"""

PATH = {
    "bias": 5.81,
    "chance": 1.8,  # The log of the chance that its path is the one that the question needs.
    "first": 0.6,  # The score of the best item, which sets the scale.
    "indirect": 0.15,  # The question describes things in place of naming them.
    "statement": -0.42,  # The query is a statement or keywords.
    "nameless": -0.79,  # The question names nothing that the brain knows.
    "unfinished": -0.29,  # The share of the question that no placed item holds.
    "message": -3.63,  # It is a message.
    "long_source": -1.2,  # The log of how many fragments its document has.
    "same_source": -1.31,  # A placed item is of its source.
    "same_message": -4.0,  # As in SELECTION (fixed).
    "novelty": 3.33,  # As in SELECTION.
    "lexical": -1.56,  # As in MATCH.
    "semantic": -0.45,  # As in MATCH.
}
"""That an item which the graph discovered is the evidence, by its path. A hop takes a place only if these are high."""

CHANCE = {
    "bias": 1.69,
    "share": 0.3,  # The log of its share of all the candidates' odds.
    "lead": 0.19,  # The same among those that were still to be placed.
    "place": -1.29,  # The log of its place.
}
"""That a placed item is evidence. The packer spends its bytes by this."""

SUPPORT = {
    "bias": -0.58,
    "size": -0.63,
    "covered": -0.6,
    "covered_by_one": 0.65,
    "unknown": -0.17,
    "rarest_missing": 0.45,
    "matched": 2.52,
    "sentence": 1.44,
    "phrases": 1.19,
    "exact": 1.07,
    "dated": 1.97,
    "speaker": 0.03,
    "message": 0.46,
    "covered_message": 0.64,
    "names_unmet": -1.23,
    "asks": -0.5,
    "indirect": 0.2,
    "refers_back": 0.2,
    "about_asker": 0.08,
    "length": -1.51,
    "path": 1.3,
    "history": 0.36,
    "cosine": 3.09,
    "cosine_size": 0.41,
    "cosine_message": 0.56,
    "cosine_first": 0.48,
    "in_context": 3.2,
    "agreement": 0.41,
}
"""That the result holds an answer, where one question in five has none."""

SUPPORT_BY_WORDS = {
    "bias": -1.69,
    "size": -0.37,
    "covered": -1.43,
    "covered_by_one": 2.52,
    "unknown": -0.3,
    "rarest_missing": 0.48,
    "matched": 2.36,
    "sentence": 2.05,
    "phrases": 1.34,
    "exact": 2.53,
    "dated": 2.38,
    "speaker": 0.75,
    "message": 0.22,
    "covered_message": 1.18,
    "names_unmet": -1.41,
    "asks": -0.45,
    "indirect": -0.03,
    "refers_back": -0.06,
    "about_asker": 0.15,
    "length": -0.72,
    "path": 0.0,
    "history": 0.87,
}
"""The same without the semantic channel."""
