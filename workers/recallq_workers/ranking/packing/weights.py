"""What the packer weighs. `python -m bench.budget` measures these, and `python -m bench.budget.fit` fits `SENTENCE`."""

LEAST_CHANCE = 0.01
"""An item that is less likely than this to be evidence is left out of a text, however much room there is."""
BEST_EXCHANGES = 3
"""But spare room goes to the messages around this many of the best, where a booking or a correction may stand."""
ENOUGH_WHOLE = 0.5
"""If this share of the first `limit` items fits whole, excerpts would add little or no evidence, and are not made."""
LEAST_CHANCE_TO_EXCERPT = 0.07
"""A fragment of a document that is less likely than this seldom has a sentence worth taking, and is not split."""
LEAST_SENTENCE_CHANCE = 0.0005
"""A sentence that is less likely than this to be evidence is taken only if another needs it, or with room to spare."""
WHOLE_MESSAGE_CHARS = 400
"""A message up to this long is one thought, and is not excerpted."""
GRAPH_HELPED = 0.25
"""An item that owes less of its score to the graph than this would have been found without it."""
PLACE_PRICE = 0.5
"""`limit` is scarce too: an item is charged this share of `budget / limit` for its place, besides its size."""
LENGTH_POWER = 0.7
"""A piece of a document is worth its chance times its length to this power. A message is worth its chance."""

SENTENCE = {
    "bias": -2.34,
    "chance": 2.03,  # The log of its fragment's chance.
    "count": 0.03,  # The log of how many sentences the fragment has.
    "own": 0.74,  # The share of the question's words, by rarity, that it holds.
    "relative": 1.28,  # That, as a share of the best sentence's in the fragment.
    "best": -1.28,  # The best sentence's.
    "distinct": 3.74,  # The same as `own`, with each word divided among the sentences that hold it.
    "pairs": 0.11,  # The share of the question's pairs of words of which it holds both.
    "before": 1.2,  # `own`, of the sentence before it.
    "after": 0.03,  # `own`, of the sentence after it.
    "two_before": 0.01,  # `own`, of the sentence two before it.
    "leans": 0.81,  # `own`, of a sentence that it cannot stand without.
    "length": -0.11,  # The log of its length.
    "opening": -0.48,  # It opens its source.
    "number": -0.04,  # It has a number, and the question asks for a number or a time.
    "digits": -0.37,  # It has a number.
    "names": -0.18,  # The log of how many names it has.
    "names_wanted": -0.13,  # The same, if the question asks who, where or which.
    "indirect": 0.75,  # `own`, as far as the question describes things in place of naming them.
    "code": -0.63,  # It is a paragraph of code.
    "row": -0.05,  # It is a row of a table.
}
"""The log-odds that a sentence is evidence."""
