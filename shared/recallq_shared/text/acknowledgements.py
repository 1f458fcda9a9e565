"""Messages that only show that another was heard: "Thanks!", "Got it, I'll remember that."."""

import re

from recallq_shared.text.english import STOP_WORDS, listed

_LONGEST = 200
_THANKS = listed(
    """alright anytime appreciate appreciated awesome cheers cool excellent got gotcha great helpful k makes noted ok
    okay perfect sounds thank thanks thx understood welcome"""
)
_FILLERS = listed("ah else glad good happy help know let letting lot mind much nice oh really remember sense sharing")
_OPENING = re.compile(
    r"\W*(?:(?:ok|okay|sure|great|alright|perfect)\W+)?(?:got it|noted|understood|good to know|thanks? (?:you )?for"
    r"|you['’]re welcome|i(?:['’]ll| will|['’]ve| have) (?:remember|keep that|note|make a note|made a note))",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+")


def is_acknowledgement(text: str) -> bool:
    """It says nothing else. A plain "yes" or "no" may be an answer, and is not one."""
    if len(text) > _LONGEST // 2:
        return False
    words = set(_WORD.findall(text.lower()))
    return (
        not words.isdisjoint(_THANKS)
        and words.isdisjoint(("no", "not"))
        and not words - _THANKS - _FILLERS - STOP_WORDS
    )


def opens_with_acknowledgement(text: str) -> bool:
    """It is brief, and may go on to repeat what it heard: "Noted, you are allergic to peanuts."."""
    return len(text) <= _LONGEST and _OPENING.match(text) is not None
