"""Everyday questions that name a category, where the answer names only a member: "pets", and "our cat".

A small embedding model puts such a pair barely above unrelated texts.
"""

import re

_CATEGORIES = {
    r"job|occupation|profession|employer|for (?:work|a living)|(?:do i|does \w+) work": (
        r"work(?:s|ing)? (?:at|for|as|in)|my (?:job|boss|employer)|employed|i (?:teach|manage|run an?|practi[sc]e)"
        r"|i(?:['’]m| am) an? (?:\w+ )?(?:\w{3,}(?:er|or|ist|ant|ian|yst)|nurse|chef|pilot|vet|architect)"
    ),
    r"pets?": r"(?:my|our|got an?|have an?|two|three) (?:\w+ )?(?:cat|dog|puppy|kitten|rabbit|hamster|parrot)s?",
    r"kids|children": r"(?:my|our) (?:\w+ )?(?:sons?|daughters?|baby|toddler|twins|eldest|youngest)",
    r"married|spouse|partner|single": r"my (?:wife|husband|(?:boy|girl)friend|fianc[eé]e?)",
    r"siblings?": r"my (?:\w+ )?(?:brother|sister)s?",
    r"my name|am i called": r"calls? me|i go by|i(?:['’]m| am) called",
}
_COMPILED = [(re.compile(rf"\b(?:{asks})\b"), re.compile(rf"\b(?:{tells})\b")) for asks, tells in _CATEGORIES.items()]


def members_asked_for(question: str) -> re.Pattern[str] | None:
    """What an answer would hold, in lower case, if the question asks about one of the categories."""
    return next((tells for asks, tells in _COMPILED if asks.search(question.lower())), None)
