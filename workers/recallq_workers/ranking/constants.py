"""Ranking's numbers that are set by judgement, with their meanings. The fitted ones are in weights.py.

Scores are log-odds: an item that scores 1 more than another is e times as likely to be the evidence.
"""

from recallq_workers.ranking.terms import Aboutness

# Reading a question.

MAX_QUERY_WORDS = 128
"""A longer question is read by its rarest words."""
MAX_HISTORY_WORDS = 24
"""How many of each earlier message's words are read: the rarest."""
MAX_PERIODS = 4
"""How many of the times that a question names are read."""
PERIOD_REACH_DAYS = 750
"""How far a long period is looked up in the index, each way. An item beyond that is favoured only once it is read."""
TOLD_WITHIN_DAYS = 7
"""People tell of an event in the days after it, so a date's pull fades over this long."""
OUTSIDE_PERIOD = 0.7
"""The pull of a date on an item from just outside its period, against one from inside."""
PHRASE_GAP = 12
"""How many characters may lie between two stems of a phrase: an ending, and a short word or two."""
MAX_REWRITTEN = 3
"""How many of a question's words are looked up as misspellings, and how many as acronyms."""
REWRITE_WITNESSES = 3
"""How many items are read for what an acronym stands for, or to see that a correction is a word."""
FRAMING_WEIGHT = 0.4
"""How much a word such as "mention" or "kind" counts, against another word that is as rare."""

# The lexical, exact and semantic channels.

BM25_SATURATION = 1.2
BM25_LENGTH_PENALTY = 0.6
BM25_SHORTEST = 0.4
"""No item counts as shorter than this share of the mean, or scraps under a matching heading would win."""
LEXICAL_DEPTH = 60
SEMANTIC_DEPTH = 40
"""How many of a channel's matches go on to the later stages, besides the limit."""
NOMINATING_POSTINGS = 20_000
"""The rarest words, up to this many postings, nominate the candidates. Commoner words only add to their scores."""
RESCORED = 1_000
"""How many nominees are scored by all of the question's words."""
MAX_TIED = 400
"""Ties are broken by key, which takes a read of each item. Past this many exact ties, the newest are read."""
NAMED_SPEAKER_FACTOR = 1.6
SECOND_HAND_FACTOR = 0.5
HISTORY_SHARE = 0.4
"""In the lexical shortlist, BM25 is multiplied by these: for a speaker whom the question names, for a second-hand
item, and for the words of the history."""

ABOUTNESS = {
    Aboutness.SHORTENED: 0.4,
    Aboutness.HEADING: 0.75,
    Aboutness.CONTINUED: 0.7,
    Aboutness.OPENING: 0.9,
    Aboutness.TITLE: 1.0,
}
"""How surely an item is about a name."""
EXACT_MENTION = 0.25
"""Mentioning a name in the question, against being about it."""
EXACT_IDENTIFIER = 0.7
"""The same for an identifier, such as a ticket number, which nobody writes by chance."""
EXACT_UNMARKED = 0.3
"""A phrase in lower case, in a question that gives its names capitals."""
EXACT_NESTED = 0.2
"""A phrase inside a longer one that is also a name."""
MAX_PHRASES = 300
"""How many of a question's phrases are looked up as names."""
MAX_HOLDERS = 5_000
"""A name that more items hold tells nothing that its words do not."""

UNMEASURED_GAP = 0.05
"""Until its vector is read, an item that the semantic channel did not find is taken to be this far below its last."""
PLAIN_COSINE = 2.0
"""In the plain match, what the cosine counts for against BM25 as a share of the best."""

# The knowledge graph.

MAX_ANCHORS = 3
ANCHORS_CONSIDERED = 8
"""Anchors are chosen among this many of the best matches."""
MAX_NEIGHBOURS = 100
"""How many discoveries a graph recall may report."""
BEAM = 2
"""How many of a hop's best discoveries the next hop starts from."""
ONWARD = 0.6
"""The chance that a question which needed one hop needs another."""
HORIZON = 0.1
"""A path with less than this share of the best one's chance is not extended."""
LEAST_CHANCE = 0.04
"""Paths less likely than this are not extended, once there are enough items to fill the context."""
PLENTY = 4
"""A recall has plenty of direct matches once they number this many times its limit."""
DEEP_POSITION = 5
"""With plenty of matches, names are not guessed at in a fragment this far into its source, or in a message."""
MAX_BRIDGE_HOLDERS = 30
"""With plenty of matches, a name in a message is followed only if no more items than this hold it."""
CONTENDING = 0.5
"""A neighbour counts towards MAX_NEIGHBOURS if it has this share of the chance of the first hop's third best."""
MAX_EXITS = 250
"""How many names and links of one item are followed."""
MAX_EDGES = 600
"""How many edges of one item are followed, rarest names first, so that three hops stay under 5,000 vertices."""
FEW_EDGES = 20
"""A hub is a name with more edges than fit. It is skipped, unless the item has fewer other edges than this."""
MAX_SIFTED = 5_000
"""If a hub is not skipped, this many of its items are scored, to keep those that hold what the path lacks."""
MAX_NOTE_CHARS = 400
"""In a note without capitals of up to this length, any word may be a name."""
CUE_CHARS = 16
"""A cue is a word of the question that stands before a name. Its pull falls by 1/e over this distance."""
CUE_PREFIX = 5
"""Words that agree this far count as one, so that "director" is a cue for "directed by"."""
SURROUNDING_CHARS = 100
"""How far before a name cues are looked for."""

# The code graph.

CODE_RELATIONS = {
    "calls": 0.1,
    "instantiates": 0.08,
    "uses": 0.08,
    "handled_by": 0.3,
    "implements": 0.08,
    "injects": 0.08,
    "depends_on": 0.1,
    "has_method": 0.03,
    "imports": 0.02,
    "declares": 0.02,
    "mentions": 0.5,
}
"""The chance that the only edge of its kind leads to something wanted. Several share it by their relevance."""
CODE_POINTER = 0.6
"""The same for a link, a recorded relation or a claim's support."""
CODE_ASKED_FOR = 0.9
"""The same for a relation that the question or the `relations` option names, in the direction that it asks about."""
CODE_POSSIBLE = 0.5
"""What a call that only may reach an overriding method counts for, beside a certain one."""
CODE_LACKING = 4.0
"""In a neighbour's relevance: its match with the part of the question that the path does not cover."""
CODE_MATCH = 0.3
"""In a neighbour's relevance: its own match with the whole question."""
CODE_ONWARD = 0.2
"""The chance that a question about code which needed one hop needs another."""
CODE_BEAM = 8
"""How many of a hop's best discoveries the next hop starts from."""

# Fusion.

SPARE = 20
"""How many items are read besides the limit: the later signals reorder them, and some will not fit."""
REFILLS = 2
"""How often more are read, if copies or one source fill the list."""
REACH = 4
"""How many messages or fragments on either side of one are its neighbours."""
FADING = 0.75
"""What a neighbour counts for, against one that is a place nearer."""
GOOD_MATCH_SPAN = 1.2
"""An item gives its neighbours nothing if its plain match is this far below the best."""
BRIEF_MESSAGE, USUAL_MESSAGE, LONG_MESSAGE = 30, 150, 600
"""In characters. A message's length is clamped between the first and the last, and compared with the second."""
EXCHANGES = 6
"""How many of the best matches, if they are messages, bring the messages around them."""
ABOUT_EQUAL = 4.5
"""How far below the best an item may score for its age to count."""
MAX_RERANKER_LEAD = 10.0
"""A reranker's scores for two items count as no further apart than this."""
DIVERSITY_MARGIN = 0.25
"""How far below an item of a repeated group one of a new group may score, and still take its place."""

# Support, and leads for a second round.

SUPPORTING = 5
"""How many of the best items are examined for support."""
NEAR_ENOUGH = 0.2
"""An item with this cosine, from 0 at the model's floor to 1, is on the question's subject."""
ACROSS_LANGUAGES = 0.87
"""What a match keeps of that cosine when the question is translated, as measured on the workplace sample."""
LEAST_SUPPORT = 0.3
"""With less support than this, a recall is `insufficient_support`."""
MAX_LEADS = 8
LEAD_ITEMS = 10
"""How many of the best items leads are taken from."""
LONE_LEAD, ONE_WORD_LEAD = 0.4, 0.6
"""The worth of a name that no other item holds, and of a name of one word, against other leads."""
