"""The times that a question names: "in March", "2026-03-09", "last week"."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from recallq_shared.text.english import MONTHS, WEEKDAYS


class Period(NamedTuple):
    """From `start` up to but not including `end`."""

    start: date
    end: date
    yearly: bool = False
    """No year was named, so the same days of any year will do."""

    words: str = ""
    """How the question put it."""

    def days_from(self, day: date) -> int:
        """0 inside the period, negative before it, and positive after it."""
        if self.yearly:
            return min((self._outside(_in_year(day, self.start.year + shift)) for shift in (-1, 0, 1)), key=abs)
        return self._outside(day)

    def _outside(self, day: date) -> int:
        return (day - self.start).days if day < self.start else max(0, (day - self.end).days + 1)


def _in_year(day: date, year: int) -> date:
    return day + relativedelta(year=year)


LONGEST_TOLD_DAYS = 31
_LEAP_YEAR = 2000
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_NUMBERS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3} | {
    word: n for n, word in enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1)
}
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})"
_UNIT = r"(?P<unit>day|weekend|week|month|quarter|year)"
_UNITS = {
    "day": relativedelta(days=1),
    "weekend": relativedelta(days=7),
    "week": relativedelta(days=7),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_SHIFTS = {"last": -1, "previous": -1, "this": 0, "next": 1}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}

_RELATIVE = re.compile(r"\b(?:last|past|previous|this|next|ago|yesterday|today|tonight|tomorrow)\b")
_TIME_WORDS = re.compile(
    rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:19|20)\d\d|{'|'.join(WEEKDAYS)}"
    rf"|{'|'.join(month for month in MONTHS if month != 'may')}|days|weeks?|weekend|months?|years?"
    r"|(?:last|next|this) (?:night|morning|spring|summer|autumn|fall|winter|mon|tues?|wed|thu|fri|sat|sun))\b"
)


def is_relative(period: Period) -> bool:
    """In a stored text, "last week" means other days than it does in the question."""
    return _RELATIVE.search(period.words) is not None


def tells_when(text: str) -> bool:
    return _TIME_WORDS.search(text.lower()) is not None


def periods(question: str, now: datetime) -> list[Period]:
    """The periods that the question names. A relative one depends on the day of `now`, and on nothing finer."""
    text, found = question.lower(), []
    for pattern, read in _FORMS:
        for match in pattern.finditer(text):
            try:
                found.append(read(match, now.date())._replace(words=match[0]))
            except (ValueError, OverflowError):
                continue  # 31 February is no date, but its month may still count.
            text = text[: match.start()] + "#" * len(match[0]) + text[match.end() :]
    return found


def told_periods(text: str, said: datetime) -> list[Period]:
    """The days and months that a text speaks of, counted from when it was said: "last Saturday", "on 3 March"."""
    if not tells_when(text):
        return []
    told = [_nearest(period, said.date()) if period.yearly else period for period in periods(text, said)]
    return [period for period in told if (period.end - period.start).days <= LONGEST_TOLD_DAYS]


def _nearest(yearly: Period, today: date) -> Period:
    """People speak more of what has happened than of what will, so a day up to nine months back is meant."""
    starts = [_in_year(yearly.start, year) for year in range(max(today.year - 1, 1), min(today.year + 2, 9999))]
    start = min(starts, key=lambda day: abs((today - day).days - 90))
    return Period(start, start + (yearly.end - yearly.start), words=yearly.words)


def _month(match: re.Match[str]) -> int:
    name = match["month"]
    return int(name) if name.isdigit() else [month[:3] for month in MONTHS].index(name[:3]) + 1


def _count(match: re.Match[str]) -> int:
    return _NUMBERS.get(match["count"]) or int(match["count"])


def _calendar(match: re.Match[str], _today: date) -> Period:
    year, day = match.groupdict().get("year"), match.groupdict().get("day")
    start = date(int(year or _LEAP_YEAR), _month(match), int(day or 1))
    return Period(start, start + _UNITS["day" if day else "month"], yearly=not year)


def _part_of_year(match: re.Match[str], today: date) -> Period:
    part, year = match["part"], match["year"]
    start = date(int(year or today.year), _SEASONS.get(part) or 3 * int(part[1]) - 2, 1)
    return Period(start, start + _UNITS["quarter"], yearly=not year)


def _year(match: re.Match[str], _today: date) -> Period:
    return _around(date(int(match["year"]), 1, 1), "year")


def _around(day: date, unit: str) -> Period:
    """The calendar week, month or other unit that holds the day."""
    monday = day - timedelta(day.weekday())
    if unit == "weekend":
        return Period(monday + timedelta(5), monday + timedelta(7))
    start = {
        "day": day,
        "week": monday,
        "month": day.replace(day=1),
        "quarter": date(day.year, day.month - (day.month - 1) % 3, 1),
        "year": date(day.year, 1, 1),
    }[unit]
    return Period(start, start + _UNITS[unit])


def _shifted(match: re.Match[str], today: date) -> Period:
    return _around(today + _UNITS[match["unit"]] * _SHIFTS[match["shift"]], match["unit"])


def _ago(match: re.Match[str], today: date) -> Period:
    return _around(today - _UNITS[match["unit"]] * _count(match), match["unit"])


def _trailing(match: re.Match[str], today: date) -> Period:
    return Period(today - _UNITS[match["unit"]] * (_count(match) if match["count"] else 1), today + timedelta(1))


def _last_weekday(match: re.Match[str], today: date) -> Period:
    return _around(today - timedelta((today.weekday() - WEEKDAYS.index(match["weekday"]) - 1) % 7 + 1), "day")


def _next_weekday(match: re.Match[str], today: date) -> Period:
    return _around(today + timedelta((WEEKDAYS.index(match["weekday"]) - today.weekday() - 1) % 7 + 1), "day")


def _last_month(match: re.Match[str], today: date) -> Period:
    return _around(date(today.year - (_month(match) >= today.month), _month(match), 1), "month")


def _days_back(days: int) -> Callable[[re.Match[str], date], Period]:
    return lambda _match, today: _around(today - timedelta(days), "day")


_FORMS = [
    (re.compile(rf"(?<![\w/-]){form}(?![\w/-])"), read)
    for form, read in (
        (rf"{_YEAR}[-/](?P<month>[01]\d)(?:[-/](?P<day>[0-3]\d))?", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_MONTH} {_DAY}(?:, ?| )?{_YEAR}?", _calendar),
        (rf"(?:mid-)?{_MONTH},? (?:of )?{_YEAR}", _calendar),
        (rf"last {_MONTH}", _last_month),
        # "May" and "march" are verbs too, and "April" and "Jan" are people: alone, a month needs a word before it.
        (rf"the {_MONTH}(?= (?!(?:of|on|to|from|for)\b)\w)", _calendar),
        (rf"(?:in|during|since|of|early|late|mid|this|until)[ -]{_MONTH}(?!['’]s)", _calendar),
        (rf"(?P<part>q[1-4]|(?:{'|'.join(_SEASONS)})(?= (?:of )?\d))(?: (?:of )?{_YEAR})?", _part_of_year),
        (rf"(?:in|during|of|since|from) {_YEAR}", _year),
        (rf"(?:the last|past|last(?= {_COUNT.replace('?P<count>', '?:')} )) (?:{_COUNT} )?{_UNIT}s?(?! of)", _trailing),
        (rf"(?P<shift>{'|'.join(_SHIFTS)}) {_UNIT}(?! of)", _shifted),
        (rf"{_COUNT} {_UNIT}s? ago", _ago),
        (rf"(?:last|on) (?P<weekday>{'|'.join(WEEKDAYS)})(?! ?,? #| before| after)", _last_weekday),
        (rf"next (?P<weekday>{'|'.join(WEEKDAYS)})", _next_weekday),
        (r"tomorrow", _days_back(-1)),
        (r"day before yesterday", _days_back(2)),
        (r"(?:yesterday|last night)", _days_back(1)),
        (r"(?:today|tonight|this (?:morning|afternoon|evening))", _days_back(0)),
    )
]
