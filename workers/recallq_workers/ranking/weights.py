"""Ranking's fitted weights, with their meanings. `python -m bench.fit` rewrites the numbers; see docs/ranking.md.

Each table gives log-odds, as the sum of its weights times their features. A weight marked "fixed" is set by judgement,
as the data sets have too few examples of it. Other numbers that are set by judgement are in constants.py.
"""

MATCH = {
    "lexical": 2.73,  # BM25, as a share of the best.
    "coverage": 3.84,  # The share of the question's words, by idf, that it holds.
    "semantic": 2.35,  # The cosine, from 0 for the 30th nearest to 1 for the nearest.
    "exact": 2.22,  # It is about, or mentions, a rare name or identifier in the question.
    "speaker": 2.73,  # The question names who said it.
    "date": 3.5,  # It occurred in, or just after, a period that the question names.
    "tells_of_date": 2.7,  # It speaks of that period: "last Saturday", counted from its own date.
    "assistant": -1.0,  # An assistant said it, and the question is about neither the asker nor the assistant (fixed).
    "assistant_unasked": -5.29,  # An assistant said it, and the question is about the asker.
    "assistant_asked": 1.21,  # An assistant said it, and the question is about what the assistant said.
    "tool": -3.5,  # It is a system prompt, a tool call or a tool's result (fixed).
    "asked_before": 2.35,  # BM25 for the user's last message in the history, as far as the question leans on that.
    "answered_before": 3.47,  # The same for the assistant's last message.
    "in_context": 1.02,  # What `semantic` gains when the question is joined to its history, likewise.
}
"""An item's rough match, before it is read. The best by these become anchors, and are read for fusion."""

HISTORY_WEIGHT = {
    "bias": 0.87,
    "refers_back": 3.57,  # It has a word such as "it" or "those".
    "content": -2.06,  # The log of how many rare words' worth it has of its own.
    "cosine": -0.85,  # Its best cosine alone, from 0 at the model's floor to 1.
    "same_subject": 5.41,  # The share of the history that its own best matches hold.
}
"""That a question goes on with the subject of its history."""

ANCHOR = {
    "bias": -0.45,
    "first": 0.36,  # It is the best match.
    "gap": 0.3,  # How far its match is below the best.
    "novelty": 0.41,  # Its match with the words that the anchors before it lack.
    "repeat": 1.02,  # An anchor before it is of the same document.
    "named": 2.44,  # The question names it, with words that the anchors before it lack.
}
"""That an anchor is part of the evidence."""

LINK = {
    # The kind of edge.
    "to_subject": 3.67,  # The item is about a name that is mentioned here.
    "from_mention": 0.53,  # It mentions what this is about.
    "same_subject": 2.36,  # Both are about one name.
    "shared_name": 0.47,  # Both mention one name.
    "explicit": 2.0,  # A writer recorded a relation, or a claim cites it (fixed).
    "link": 0.0,  # One has a link to the other (fixed).
    "next": -2.84,  # It is beside this in its source.
    # The name that makes the edge.
    "aboutness": -0.24,  # How surely the item is about the name, from 0 for a title down.
    "crowd": -1.01,  # The log of how many items the edge leads to. It damps hubs.
    "fame": -1.54,  # The log of how many items mention the name.
    "no_better": -1.52,  # No item has the name as its title or opening words.
    "late": -0.93,  # The log of how far into the text the name stands.
    "one_word": -0.25,  # A single word is often not a name at all.
    "guessed": -0.98,  # The name is a shortening, or a guess in text without capitals.
    "familiar": -1.42,  # Only the surname and the start of the first name agree.
    "bare_word": -0.94,  # It is just a word that both hold, in text that is written without capitals.
    "in_question": -1.29,  # The question holds the name, so it is no bridge.
    "cue": 2.8,  # A word of the question stands just before the name: "directed by" (fixed).
    "surroundings": 0.52,  # The share of the question that stands around the name.
    # The item at the far end.
    "lacking": 4.6,  # Its match with the part of the question that the path does not cover.
    "covered": -0.25,  # Its match with the part that the path does cover.
    "similarity": 3.08,  # Its `semantic` match.
    "statement": -0.48,  # The query is a statement or keywords, which seldom need a chain of facts.
    "indirect": -0.52,  # The question describes things in place of naming them.
    "unfinished": -1.38,  # The share of the question that the path does not cover.
    "nameless": -0.56,  # The question names nothing that the brain knows.
    "from_message": -1.55,  # The path ends at a message.
    "from_long_source": -0.96,  # The log of how many fragments the source at its end has.
}
"""That an edge leads to the next piece of evidence, against the path ending here."""

FUSION = {
    # As in MATCH, but for `date`, which here fades outside the period.
    "lexical": 0.86,
    "coverage": 1.55,
    "semantic": 2.16,
    "exact": 1.45,
    "speaker": 1.97,
    "date": 2.7,
    "tells_of_date": 2.38,
    "assistant": -1.0,  # (fixed)
    "assistant_unasked": -5.84,
    "assistant_asked": 1.3,
    "tool": -3.5,  # (fixed)
    "asked_before": 2.26,
    "answered_before": 2.57,
    "in_context": 1.06,
    # How the question stands in it.
    "lexical_squared": 1.33,  # The square of `lexical`, which sets the very best matches apart.
    "semantic_far": -0.67,  # `semantic` again where it is below 0: among far items, farther means little.
    "rarest": 0.59,  # It holds the question's rarest word.
    "sentence": 1.05,  # The share of the question, by idf, in its best sentence.
    "phrases": 1.77,  # The share of the question's pairs of words that stand together in it too.
    "title": -0.46,  # The share of the question in its title and headings, as far as the question names nothing.
    "whole_title": 0.78,  # The share of its title that the question holds.
    "looked_up": 2.5,  # It is about an identifier in the question, as a section of a reference is (fixed).
    "defines": 0.85,  # It is code that defines a function or type which the question names.
    "number": 0.87,  # The question asks for a number; -1 if it holds none.
    # A fragment of a document.
    "first_fragment": 0.73,  # It opens its document.
    "adjacent": 1.91,  # The fragments next to it match.
    "prose": 0.54,  # From -1 for a list of names or figures to 0 for running text.
    # Any message.
    "conversation": 0.88,  # How well its whole conversation matches, from -1 to 0 for the best.
    "siblings": 2.11,  # Other messages of its conversation match.
    "answer": 1.45,  # The match of the message before it, if that one asks something.
    "completes": 2.35,  # The match of the messages around it with the words that it lacks itself.
    "personal": 0.86,  # The question names its speaker, who speaks of themselves in it.
    "news": 0.62,  # It has words such as "just" and "by the way", with which people bring news.
    "tells_when": 1.94,  # The question asks when, and it names a time.
    "category": 1.5,  # It names a member of what the question asks about: "our cat", for "pets" (fixed).
    # A message between people.
    "reply": 0.68,  # The match of the message before it.
    "lead_in": 0.5,  # The match of the message after it.
    "nearby": 0.9,  # The better match of the messages two places away.
    "substance": 0.68,  # Its length, on a log scale: "Nice!" is seldom the evidence.
    "asks": -0.73,  # It ends in a question.
    "opening": 0.62,  # It is one of the first two, where people tell their news.
    "semantic_people": -0.76,  # Added to `semantic`: a short message's embedding says less.
    "sentence_people": -1.04,  # Added to `sentence`: a short message is all one sentence.
    # A message in a chat with an assistant.
    "user_opening": 1.67,  # It is the user's, and opens the chat.
    "user_substance": 1.07,  # It is the user's; its length, as for `substance`.
    "user_reply": -0.97,  # It is the user's; the match of the message before it, which it may only be echoing.
    "user_lead_in": -0.96,  # It is the user's; the match of the message after it.
    "lexical_chat": 0.44,  # Added to `lexical`.
    "acknowledges": -3.0,  # It is the assistant's, and only confirms what it was told (fixed).
}
"""That an item is the evidence, by its own match."""

SELECTION = {
    "novelty": 1.4,  # Its match with the words that no placed item holds.
    "novelty_statement": 0.25,  # The same, when the query is a statement or keywords.
    "novelty_message": 0.55,  # The same for a message.
    "newly_named": 6.35,  # Its `exact` match, as far as no placed item holds the same words.
    "like_placed": 1.47,  # Its greatest similarity to a placed item.
    "like_placed_message": 1.04,  # The same for a message.
    "repeat": -2.5,  # Placed fragments of its document: 1 for one, rising towards 2 (fixed).
    "repeat_long": 0.35,  # The same, times the log of how many fragments the document has (fixed).
    "repeat_code": 1.8,  # The same, in code (fixed).
    "adjoins": 0.64,  # It stands next to a placed fragment.
    "same_message": -4.0,  # Each placed fragment of the same message (fixed).
    "same_conversation": -1.33,  # Placed messages of its conversation, when the question counts or lists things.
}
"""What an item gains or loses from those that were placed before it.

The three for repeats are off without `source_diversity`. They are fixed because most data sets label whole documents,
and so give no credit for a second fragment of one, however useful it is.
"""

PATH = {
    "bias": 5.81,
    "chance": 1.87,  # The log of the chance that its path is the one that the question needs.
    "first": 0.6,  # The score of the best item, which sets the scale.
    "indirect": 0.28,  # The question describes things in place of naming them.
    "statement": -0.23,  # The query is a statement or keywords.
    "nameless": -0.86,  # The question names nothing that the brain knows.
    "unfinished": 0.31,  # The share of the question that no placed item holds.
    "message": -1.5,  # It is a message (fixed: the sets ask few two-step questions of a chat, and users do).
    "long_source": -1.16,  # The log of how many fragments its document has.
    "same_source": -1.63,  # A placed item is of its source.
    "same_message": -4.0,  # As in SELECTION (fixed).
    "novelty": 3.43,  # As in SELECTION.
    "lexical": -1.68,  # As in MATCH.
    "semantic": -0.52,  # As in MATCH.
}
"""That an item which the graph discovered is the evidence, by its path. A hop takes a place only if these are high."""

CHANCE = {
    "bias": 1.77,
    "share": 0.29,  # The log of its share of all the candidates' odds.
    "message": -1.05,  # It is a message.
    "place": -1.39,  # The log of its place.
}
"""That a placed item is evidence. The packer spends its bytes by this."""

CHANGE = {
    "bias": -0.89,
    "changes": 0.52,  # The later one has a word of change: "moved", "no longer".
    "corrects": 1.44,  # It corrects something: "scrap that", "actually".
    "hints": -0.52,  # It only hints at a change: "now", "these days".
    "unreal": -3.05,  # It wishes, wonders or asks.
    "besides": -1.12,  # It adds to what holds, confirms it, or tells of long ago: "also", "still", "used to".
    "one_off": 0.16,  # It tells of one day or week, with no word of change.
    "similarity": 2.79,  # The similarity of the two.
    "length": -2.63,  # How long it is, on a log scale from 0 for a terse message.
    "similarity_when_long": -0.41,  # The product of those two: long messages on one subject are all alike.
    "gathers": -1.44,  # The question counts or lists things, so a later fact more likely adds to the earlier.
    "past_tense": -1.86,  # The question is about something that happened, and not about what holds.
    "same_value": -0.64,  # It repeats the earlier one's day, number or name.
    "answers": 0.8,  # How much nearer to the question it is than the earlier one.
    "was_the_answer": 1.1,  # How near the earlier one is to the question.
    "shared": 0.25,  # The share of the earlier one's words that it repeats.
    "asked": 0.0,  # The share of the question's words that it holds.
    "same_matter": 1.39,  # Both are about home, or work, or another of a few matters of life.
    "other_value": 1.57,  # It gives another day, number or name than the earlier one.
    "no_value": -1.26,  # The earlier one gives such a value, and it gives none of that kind.
    "own_topic": -1.13,  # The log of how many words it has that neither the question nor the earlier one has.
    "own_subject": -1.81,  # Its subject is such a word: "the cafe switched…".
    "about_old_value": -0.82,  # Its subject is what the earlier one gave as the answer: "Ida moved to Malmo".
    "same_subject": 0.02,  # Its subject is the earlier one's, or the question's.
    "leaves_it": 1.57,  # It gives up or denies something that the earlier one names.
    "no_cue": -1.51,  # It has no word of change, nor a hint of one.
    "terse": 0.29,  # It has no word of its own, only a word of change and another value.
    "points_back": 1.73,  # It says "it" or "that", and follows the earlier one or opens its chat.
    "next": 1.3,  # It is the speaker's next message, or next but one.
    "first_person": 0.3,  # Both are in the first person.
    "other_person": -2.03,  # It is about somebody else than the earlier one is.
    "other_owner": -5.0,  # The question names a person or a ticket, and it is about another (fixed).
}
"""That a later item replaces an earlier one. They are fitted on half of bench/changes, and on the sets' chats."""

SUPPORT = {
    "bias": 2.5,
    "size": -0.81,  # The log of the brain's size: the more it holds, the closer its nearest miss.
    "matched": 1.57,  # The log of how many rare words' worth of the question the best few items hold.
    "length": -1.62,  # The log of how many words the question has.
    "covered_in_chat": 2.0,  # The share of the question that they hold, if the best is a message.
    "stands_out": 0.83,  # How far the best BM25 is above the tenth best.
    "phrases": 1.83,  # Their best share of the question's pairs of words.
    "exact": 1.58,  # Their best `exact` match.
    "speaker": 0.68,  # The question names who said one of them, which raises its cosine by itself.
    "category": 2.0,  # The best item has the FUSION feature of this name (fixed).
    "names_unmet": -1.77,  # The share of the question's names that none of them holds.
    "dated": 2.42,  # One of them is from a period that the question names, or speaks of it.
    "one_source": 1.72,  # More of them share the best one's source than chance would have it.
    "long_source": 0.24,  # The log of how many fragments that source has.
    "path": 1.24,  # The chance of the likeliest path to one of them.
    "asks": -1.81,  # The query is a question.
    "indirect": 0.4,  # It describes things in place of naming them.
    "about_asker": -0.39,  # It is about the asker.
    "answered_before": 2.39,  # One holds the assistant's last words, as far as the question leans on its history.
    "covered_follow_up": -1.4,  # The share of the question in one of them, likewise: few words are easily met.
    "cosine": 5.81,  # The best cosine, from 0 at the model's floor to 1.
    "channels_agree": 0.76,  # The best item's `lexical` times its `semantic`.
    "in_context": 2.91,  # What the best cosine gains when the question is joined to its history.
}
"""That the result holds an answer, where about one question in six has none."""

SUPPORT_BY_WORDS = {
    "bias": 3.58,
    "size": -0.73,
    "matched": 0.86,
    "length": -0.87,
    "covered_in_chat": 1.92,
    "stands_out": 1.78,
    "phrases": 3.28,
    "exact": 3.19,
    "speaker": 1.19,
    "category": 2.0,  # (fixed)
    "names_unmet": -2.28,
    "dated": 1.69,
    "one_source": 2.49,
    "long_source": 0.25,
    "path": 0.0,
    "asks": -1.96,
    "indirect": 0.16,
    "about_asker": -0.23,
    "answered_before": 1.7,
    "covered_follow_up": -0.51,
}
"""The same without the semantic channel."""

RERANK = {
    "own": 0.68,  # An item's score without the reranker.
    "lead": 0.25,  # The reranker's log-odds for it, less those for the best item.
}
"""That an item is the evidence, with a reranker. Only their ratio is used. `python -m bench.fit.rerank` fits them."""

RERANKED_SUPPORT = {
    "bias": 0.14,
    "own": 1.22,  # The log-odds of the support without the reranker.
    "best": 0.05,  # The reranker's best log-odds.
}
"""That the result holds an answer, with a reranker."""
