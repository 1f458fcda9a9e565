"""How a statement is put: whether it tells of a change, whom it is about, and which values it gives."""

import re
from functools import lru_cache
from typing import NamedTuple

from recallq_shared.text import names
from recallq_shared.text.english import MONTHS, STOP_WORDS, WEEKDAYS, listed
from recallq_shared.text.words import keywords, words


def _any(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b")


_CHANGE = _any(
    "mov(?:ed|ing)|relocated|switch(?:ed|ing)?|swapped|chang(?:ed|ing)|change of|(?:up|down)graded|replaced|renamed",
    "migrated|emigrated|transferred|reassigned|rescheduled|postponed|delayed|deferred|extended|pushed|bump(?:ed|ing)",
    "pivoted|rolled|rewrote|adopted|accepted|sick of|no thanks|not (?:really )?(?:into|going|doing)|is (?:over|off)",
    "shifted|slipped|cancell?ed|called off|quit|left|joined|stop(?:ped)?|dropped|ditched|sold|traded|closed|ended",
    "raised|lowered|increased|reduced|cut|doubled|halved|promoted|retired|resigned|fired|laid off|finished|reset",
    "took over|taken over|handed over|gave up|given up|done with|broke up|split up|divorced|fell through|renewed",
    r"(?:put|brought) (?:\w+ ){0,2}(?:up|back|forward)|(?:up|down) to|(?:gone|went|come|came) (?:up|down|back|off)",
    "no longer|no more|any ?more|from now on|from here on|going forward|instead|after all|in the end|['’]s off",
)
_CORRECTION = _any(
    "(?:scrap|scratch|forget|ignore|make) (?:that|it|the)|never ?mind|correction|actually|i meant|oops|my mistake",
    r"on second thoughts?|changed my mind|turns out|sorry|(?<=\w), not",
)
_HINT = _any(
    "now|new|these days|nowadays|lately|currently|latest|just|start(?:ed|ing)|again|as of|effective|update[ds]?",
    "since|finally|decided|settled|bought|got|from next",
)
_UNREAL = _any(
    "might|maybe|thinking (?:of|about)|consider(?:ing)?|hop(?:e|ing)|wish|if|should i|would|one day|eventually",
    "i['’]d|we['’]d|want to|plan(?:ning)? to|tempted|almost|nearly",
)
_BESIDES = _any("also|too|another|as well|second|still|nothing changed|used to|years ago|as a (?:kid|child)|back when")
_ONE_OFF = _any("today|yesterday|last night|tonight|this (?:week|weekend|month)|for (?:the|a|an) (?:weekend|week|day)")
_LEFT_BEHIND = re.compile(
    r"\b(?:instead of|rather than|sick of|done with|no more|forget|never ?mind|gave up(?: on)?|left|quit"
    r"|dropped|ditched|swapped|traded|sold|stopped|closed|cancell?ed|replaced"
    r"|off|from|not|no|(?:do|ca|have)n['’]t)((?: [\w'’]+){1,3})"
)
_SUBJECT = re.compile(
    r"(?:(?:(?:i|we) )?\w+ed (?:my|our|the) |(?:the|my|our|a|his|her|their) "
    r"|(?=\w+(?: \d+)?(?:['’]s| is| are| was| has| got| went| \w+ed)\b))(\w+)"
)
_POINTS_BACK = _any("it|that|them|they")
_FIRST_PERSON = _any("i|we|me|us")
_PERSONS = _any(
    "mum|mom|mother|dad|father|parents|brother|sister|son|daughter|wife|husband|partner|(?:girl|boy)?friend|cousin",
    "uncle|aunt|niece|nephew|grand(?:ma|pa|mother|father)|neighbou?r|colleague|coworker|(?:flat|room)mate|client",
)
_VALUES = {
    "day": _any(*(f"{day}s?" for day in WEEKDAYS), r"\d{1,2}(?:st|nd|rd|th)", *MONTHS, "jan|feb|aug|sept?|oct|nov|dec"),
    "number": re.compile(r"\d[\d.,:]*(?<![.,:])|\b(?:two|twice|three|four|five|six|seven|eight|nine|ten)\b"),
}
_MATTERS = {
    "home": _any(
        r"li(?:ve|ves|ving)(?! (?:band|music|show))|based in|address|flat|apartment|relocated|emigrated|home town",
        r"(?:i|we|['’]ve|have|has|just|finally) moved (?:to|into|out|back|house)|city|country|neighbou?rhood",
    ),
    "work": _any("work(?:s|ing)? (?:at|for|as)|job|employer|laid off|promoted|resigned|hired|started at|joined|quit"),
    "pay": _any("salary|earn|a raise|pay rise|wage"),
    "spending": _any("budget|afford|spend|can pay|limit|under|at most|max(?:imum)?"),
    "diet": _any("vegan|vegetarian|pescatarian|meat|diet|eat(?:s|ing)?"),
    "partner": _any("dating|single|married|engaged|divorced|broke up|split up|seeing (?:any|some)one"),
    "name": _any("call(?:s|ed|ing)? (?:me|her|him)|(?:sur|re)?named?|go(?:es)? by|address me"),
}
"""Matters of life that people restate in quite other words: "I live in", and then "we moved to"."""
_FILLERS = frozenset(
    keywords(
        "got get go going gone put take took let keep make use please really honestly okay well like one back "
        "last next month week day year time morning every per always usually mostly",
        "english",
    )
)
_WORD = re.compile(r"\w+")
_SAME_PERSON = {"mom": "mum", "mother": "mum", "father": "dad"}
_NOT_NAMES = listed("i ok")


class Statement(NamedTuple):
    changes: bool
    """It has a word of change, such as "moved" or "no longer"."""
    corrects: bool
    hints: bool
    """It has a word that often comes with a change, and often without one, such as "now"."""
    unreal: bool
    """It wishes, wonders or asks."""
    besides: bool
    """It adds to what holds, confirms it, or tells of long ago."""
    one_off: bool
    points_back: bool
    first_person: bool
    persons: frozenset[str]
    """The relatives and acquaintances that it speaks of."""
    values: dict[str, frozenset[str]]
    """Its days, numbers and names, by kind."""
    matters: frozenset[str]
    subject: str
    """The stem of what it speaks of: its subject, or `phone` in "I changed my phone". Empty if that cannot be told."""
    left_behind: frozenset[str]
    """The stems of what it gives up or denies: `tea` in "coffee instead of tea"."""
    topic: frozenset[str]
    """The stems of its other words."""


def may_replace(text: str) -> bool:
    """Whether the text says outright that something has changed, or corrects something."""
    lowered = text.lower()
    return bool(_CHANGE.search(lowered) or _CORRECTION.search(lowered))


@lru_cache(maxsize=1_024)
def read_statement(text: str, language: str) -> Statement:
    lowered = text.lower()
    values = {kind: frozenset(pattern.findall(lowered)) for kind, pattern in _VALUES.items()}
    values["name"] = frozenset(name.key for name in names.names(text, names.tokens(text))) - values["day"] - _NOT_NAMES
    rest, changes = _CHANGE.subn(" ", lowered)
    for pattern in (_CORRECTION, _HINT, *(pattern for kind, pattern in _VALUES.items() if values[kind])):
        rest = pattern.sub(" ", rest)
    subject = _SUBJECT.match(lowered)
    return Statement(
        changes=changes > 0,
        corrects=bool(_CORRECTION.search(lowered)),
        hints=bool(_HINT.search(lowered)),
        unreal=bool(_UNREAL.search(lowered)) or text.rstrip().endswith("?"),
        besides=bool(_BESIDES.search(lowered)),
        one_off=bool(_ONE_OFF.search(lowered)),
        points_back=bool(_POINTS_BACK.search(lowered)),
        first_person=bool(_FIRST_PERSON.search(lowered)),
        persons=frozenset(_SAME_PERSON.get(person, person) for person in _PERSONS.findall(lowered)),
        values={kind: found for kind, found in values.items() if found},
        matters=frozenset(matter for matter, pattern in _MATTERS.items() if pattern.search(lowered)),
        subject=min(_telling(subject[1], language), default="") if subject else "",
        left_behind=_telling(" ".join(_LEFT_BEHIND.findall(lowered)), language),
        topic=_telling(rest, language),
    )


def _telling(text: str, language: str) -> frozenset[str]:
    plain = [word for word in _WORD.findall(text) if word not in STOP_WORDS]
    return frozenset(words(" ".join(plain), language)) - _FILLERS
