"""The ways to write one date, in English or in figures. `dates.py` reads what the words around it make of it."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from recallq_shared.text.english import BASE_FORMS, MONTHS, WEEKDAYS
from recallq_shared.text.periods import DAY, UNITS, Period, around

Match = re.Match[str]

_LEAP_YEAR = 2000
_MONTH_NAME = rf"(?:{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
_MONTH = rf"(?P<month>{_MONTH_NAME})"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY, _LAST_DAY = (rf"(?P<{name}>[0-3]?\d)(?:st|nd|rd|th)?" for name in ("day", "last"))
_TO = r"(?: ?[-–—] ?| (?:to|and|until|till|through) (?:the )?)"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
_NUMBERS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3} | {
    word: n for n, word in enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1)
}
COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})"
UNIT = r"(?P<unit>day|weekend|week|month|quarter|year)"
_SHIFTS = {"last": -1, "previous": -1, "this": 0, "next": 1}
_SHIFT = rf"(?P<shift>{'|'.join(_SHIFTS)})"
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_ENDS_WITH_A_MONTH = re.compile(rf"\b{_MONTH_NAME} $")
_JOINING_HYPHEN = re.compile(rf"(\b{_MONTH_NAME}(?: \d\d?)?)-(?=(?:\d\d? )?{_MONTH_NAME})|(day)-(?=\w+day\b)")

_SENTENCE_END = re.compile(r"[.!?;] |\n")
_PAST = re.compile(r"\b(?:did|was|were|had)(?:n['’]?t)?\b")
_PAST_VERB = re.compile(rf"\b(?:\w+[^\We]ed|{'|'.join(BASE_FORMS.keys() - {'got', 'goes'})})\b")
_PRESENT = re.compile(r"\b(?:am|is|are|do|does|have|has|need|can|should|must|whats)\b|['’](?:m|s|re|ve)\b")
_FUTURE = re.compile(r"\b(?:will|shall|going to|gonna|(?:up)?coming|due|plan(?:s|ned|ning)?|scheduled?)\b|['’]ll\b")


class Now(NamedTuple):
    """The day on which something is said, and which way its sentence looks. If that is unclear, it looks both ways."""

    today: date
    back: bool
    ahead: bool


class Written(NamedTuple):
    """A date in a text."""

    start: int
    end: int
    readings: list[Period]
    """More than one if it is ambiguous, as `3/4/2026` is."""
    now: Now
    is_doubtful: bool
    """A month or a year alone. "May" is a verb too, "April" a person and 2024 a port, so it needs a word before it."""
    weekday: str


def written_dates(text: str, today: date) -> list[Written]:
    """The dates in a text in lower case, in order."""
    left, found = _JOINING_HYPHEN.sub(lambda match: match[0][:-1] + "–", text), []
    for pattern, read in _FORMS:
        for match in pattern.finditer(left):
            now, (start, end) = _now(text, match.start(), today), match.span()
            with suppress(ValueError, OverflowError):  # 31 February is no date, but its month may still count.
                readings, groups = read(match, now), match.groupdict()
                weekday = match["weekday"] if read is _weekday else ""
                found.append(Written(start, end, readings, now, "alone" in groups, weekday))
                left = left[:start] + "#" * (end - start) + left[end:]
    return sorted(found, key=lambda each: each.start)


def count_in(match: Match) -> int:
    return _NUMBERS.get(match["count"]) or int(match["count"] or 1)


def _now(text: str, at: int, today: date) -> Now:
    sentence = _SENTENCE_END.split(text[max(at - 200, 0) : at])[-1] + _SENTENCE_END.split(text[at : at + 200])[0]
    past, future = _PAST.search(sentence), _FUTURE.search(sentence)
    back = bool(past or (not future and _PAST_VERB.search(sentence)))
    ahead = bool(future or (not past and _PRESENT.search(sentence)))
    return Now(today, back or not ahead, ahead or not back)


def _month(match: Match) -> int:
    name = match["month"]
    return int(name) if name.isdigit() else [month[:3] for month in MONTHS].index(name[:3]) + 1


def _calendar(match: Match, _now: Now) -> list[Period]:
    year, day, last = map(match.groupdict().get, ("year", "day", "last"))
    start = date(int(year or _LEAP_YEAR), _month(match), int(day or 1))
    end = start.replace(day=int(last or start.day)) + UNITS["day" if day else "month"]
    if end <= start or (last and _ENDS_WITH_A_MONTH.search(match.string, max(match.start() - 12, 0), match.start())):
        raise ValueError("The two days are not in one month.")
    if last and " and " in match[0] and not match.string.endswith(("between ", "between the "), 0, match.start()):
        return [Period(each, each + DAY, yearly=not year) for each in (start, end - DAY)]
    return [Period(start, end, yearly=not year)]


def _figures(match: Match, _now: Now) -> list[Period]:
    """With dots the day comes first. With another mark that depends on the country, so both orders are read."""
    one, other, year = int(match["one"]), int(match["other"]), match.groupdict().get("year")
    number = int(year or 0) + (0 if year and len(year) == 4 else _LEAP_YEAR)
    days = [date(number, month, day) for day, month in dict.fromkeys([(one, other), (other, one)]) if month <= 12]
    if not days:
        raise ValueError("Neither number is a month.")
    return [Period(day, day + DAY, yearly=not year) for day in (days[:1] if "." in match[0] else days)]


def _part_of_year(match: Match, now: Now) -> list[Period]:
    part, year = match["part"], match["year"]
    start = date(int(year or now.today.year), _SEASONS.get(part) or 3 * int(part[1]) - 2, 1)
    return [Period(start, start + UNITS["quarter"], yearly=not year)]


def _year(match: Match, _now: Now) -> list[Period]:
    return [around(date(int(match["year"]), 1, 1), "year")]


def _shifted(match: Match, now: Now) -> list[Period]:
    period = around(now.today + UNITS[match["unit"]] * _SHIFTS[match["shift"]], match["unit"])
    weekday = match.groupdict().get("weekday")
    return [around(period.start + timedelta(WEEKDAYS.index(weekday))) if weekday else period]


def _counted(match: Match, now: Now) -> list[Period]:
    sign = -1 if match[0].endswith("ago") else 1
    return [around(now.today + UNITS[match["unit"]] * count_in(match) * sign, match["unit"])]


def _stretch(match: Match, now: Now) -> list[Period]:
    length = UNITS[match["unit"]] * count_in(match)
    if match["way"] in ("next", "coming"):
        return [Period(now.today, now.today + length + DAY)]
    return [Period(now.today - length, now.today + DAY)]


def _weekday(match: Match, now: Now) -> list[Period]:
    wait, which = (WEEKDAYS.index(match["weekday"]) - now.today.weekday()) % 7, match["which"]
    gone, coming = wait - 7, wait
    if which in ("last", "next", "coming"):
        offsets = [gone if which == "last" else coming or 7]
    else:
        # "What did I book for Friday?" is in the past tense, and may well be about a day to come.
        offsets = [gone] * now.back + [coming] * (now.ahead or which in ("for", "this"))
    return [around(now.today + timedelta(offset)) for offset in offsets]


def _shifted_month(match: Match, now: Now) -> list[Period]:
    month, today = _month(match), now.today
    year = today.year - (month >= today.month) if match["shift"] == "last" else today.year + (month <= today.month)
    return [around(date(year, month, 1), "month")]


def _days_on(days: int) -> Callable[[Match, Now], list[Period]]:
    return lambda _match, now: [around(now.today + timedelta(days))]


_FORMS = [
    (re.compile(rf"(?<![\w/-])(?<!\d\.){form}(?![\w/-]|[.:]\d)"), read)
    for form, read in (
        (rf"{_YEAR}[-/](?P<month>[01]\d)(?:[-/](?P<day>[0-3]\d))?", _calendar),
        (rf"{_YEAR}[./](?P<month>\d\d?)[./](?P<day>\d\d?)", _calendar),
        (rf"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark){_YEAR}", _figures),
        (r"(?P<one>\d\d?)/(?P<other>\d\d?)/(?P<year>\d\d)", _figures),
        (r"(?<=\bon )(?P<one>\d\d?)/(?P<other>\d\d?)(?! of)", _figures),
        (rf"{_DAY}{_TO}{_LAST_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_MONTH} {_DAY}{_TO}{_LAST_DAY}(?:,? {_YEAR})?", _calendar),
        (rf"{_MONTH} {_DAY}(?:(?:, ?| ){_YEAR})?", _calendar),
        (rf"(?:mid-)?{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"(?P<shift>last|next) {_MONTH}", _shifted_month),
        (rf"the {_MONTH}(?= (?!(?:of|on|to|from|for)\b)\w)", _calendar),
        (rf"(?:early|late|mid|this)[ -]{_MONTH}(?!['’]s)", _calendar),
        (rf"(?P<part>q[1-4]|(?:{'|'.join(_SEASONS)})(?= (?:of )?\d))(?: (?:of )?{_YEAR})?", _part_of_year),
        (rf"(?P<alone>{_MONTH}(?!['’]s))", _calendar),
        (rf"(?P<alone>{_YEAR})", _year),
        (rf"(?:the )?(?P<way>last|past|next|coming) {COUNT} {UNIT}s?(?! of)", _stretch),
        (rf"(?P<way>the last|past|coming) (?P<count>){UNIT}s?(?! of)", _stretch),
        (rf"{_WEEKDAY},? (?:of )?{_SHIFT} (?P<unit>week)", _shifted),
        (rf"{_SHIFT} (?P<unit>week),? on {_WEEKDAY}", _shifted),
        (rf"{_SHIFT} {UNIT}(?! of)", _shifted),
        (rf"{COUNT} {UNIT}s? (?:ago|from now)", _counted),
        (
            rf"(?<!every )(?<!each )(?<!#, )(?:(?P<which>last|next|coming|this|for) )?{_WEEKDAY}"
            r"(?!,? (?:the )?(?:#|\d\d?(?:st|nd|rd|th))| before| after)",
            _weekday,
        ),
        (r"day after tomorrow", _days_on(2)),
        (r"tomorrow", _days_on(1)),
        (r"day before yesterday", _days_on(-2)),
        (r"(?:yesterday|last night)", _days_on(-1)),
        (r"(?:today|tonight|this (?:morning|afternoon|evening))", _days_on(0)),
    )
]
