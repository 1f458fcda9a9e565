"""The weights of a walk over code, with their meanings. They are set by judgement; no benchmark has fitted them."""

RELATION = {
    "calls": 0.1,
    "instantiates": 0.08,
    "handled_by": 0.3,
    "implements": 0.08,
    "injects": 0.08,
    "depends_on": 0.1,
    "has_method": 0.03,
    "imports": 0.02,
    "declares": 0.02,
    "mentions": 0.5,
}
"""The chance that the only edge of its kind leads to something wanted. Several share it by their bearing."""
POINTER = 0.6
"""The same for a link, a recorded relation or a claim's support."""
ASKED_FOR = 0.9
"""The same for a relation that the question or the `relations` option names, in the direction that it asks about."""

LACKING = 4.0
"""In a neighbour's bearing: its match with the part of the question that the path does not cover."""
MATCH = 1.0
"""In a neighbour's bearing: its own match with the whole question."""
ONWARD = 0.2
"""The chance that a question which needed one hop needs another."""
