"""The weights of a walk over code, with their meanings. They are set by judgement; no benchmark has fitted them."""

import re

RELATION = {
    "calls": 0.35,
    "instantiates": 0.3,
    "handled_by": 0.4,
    "implements": 0.3,
    "injects": 0.3,
    "depends_on": 0.3,
    "has_method": 0.1,
    "imports": 0.1,
    "declares": 0.05,
    "mentions": 0.5,
}
"""The chance that the only edge of its kind leads to something wanted. Several share it by their bearing."""
POINTER = 0.6
"""The same for a link, a recorded relation or a claim's support."""

ASKED_FOR = 2.5
"""The factor for a relation that the question names."""
OTHER_WAY = 0.3
"""The factor for a call in the other direction than the question asks about."""
LACKING = 4.0
"""In a neighbour's bearing: its match with the part of the question that the path does not cover."""
MATCH = 1.0
"""In a neighbour's bearing: its own match with the whole question."""
ONWARD = 0.5
"""The chance that a question which needed one hop needs another."""

_USES = r"call(s|ed|ers?|ing)?|invok\w+|use[sd]?|usages?"
CUES = {
    relation: re.compile(rf"\b({words})\b", re.IGNORECASE)
    for relation, words in {
        "calls": _USES,
        "instantiates": rf"{_USES}|instantiat\w+|construct\w*|creat\w+",
        "handled_by": r"handle\w*|routes?|endpoints?",
        "implements": r"implement\w*|inherit\w*|extend\w*|subclass\w*",
        "injects": r"inject\w*",
        "depends_on": r"depend\w*|requires?",
        "has_method": r"methods?",
        "imports": r"import\w*",
    }.items()
}
ASKS_FOR_CALLERS = re.compile(
    r"\b(callers?|(who|what|which)( \w+)? (calls?|uses?|invokes?)|where is .{1,200} (called|used))\b", re.IGNORECASE
)
ASKS_FOR_CALLEES = re.compile(r"\b(callees?|does .{1,200} (call|use|invoke))\b", re.IGNORECASE)
