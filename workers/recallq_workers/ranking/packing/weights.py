"""What the packer weighs. `python -m bench.budget` measures these, and `python -m bench.budget.fit` fits `SENTENCE`."""

LEAST_CHANCE = 0.004
"""An item that is less likely than this to be evidence is left out, however much room there is."""
LEAST_SENTENCE_CHANCE = 0.002
"""The same for a sentence."""
GRAPH_HELPED = 0.25
"""An item that owes less of its score to the graph than this would have been found without it."""
PLACE_PRICE = 0.5
"""`limit` is scarce too: an item is charged this share of `budget / limit` for its place, besides its size."""

SENTENCE = {
    "bias": -0.5,
    "count": -0.8,  # The log of how many sentences the fragment has.
    "chance": 0.9,  # The log of its fragment's chance.
    "own": 3.0,  # The share of the question's words, by rarity, that it holds.
    "before": 1.0,  # The same for the sentence before it.
    "after": 0.7,  # The same for the sentence after it.
}
"""The log-odds that a sentence is evidence."""
