"""The periods that a text names: "in March", "before 20.05.2026", "from 3 May to 9 June", "the week after 3 May"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import pairwise

from recallq_shared.text import DEFAULT_LANGUAGE
from recallq_shared.text.date_forms import COUNT, UNIT, Written, count_in, written_dates
from recallq_shared.text.english import MONTHS, WEEKDAYS
from recallq_shared.text.periods import DAY, UNITS, Period, around
from recallq_shared.text.relative_dates import relative_periods

LONGEST_TOLD_DAYS = 31
_HALF_YEAR = timedelta(182)
_REACH = 40
"""How many characters before a date are read for what they make of it."""

_MAY_HOLD_A_DATE = re.compile(
    rf"\b(?:yesterday|to(?:day|night|morrow)|ago|now|last|past|previous|this|next|coming|(?:19|20)\d\d|\d\d?/\d|q\d"
    rf"|{'|'.join(name[:3] for name in MONTHS)}|{'|'.join(WEEKDAYS)})"
)
_RELATIVE = re.compile(r"\b(?:last|past|previous|this|next|coming|ago|now|yesterday|today|tonight|tomorrow)\b")
_SHOWS_A_DATE = re.compile(r"\b(?:in|during|of|since|until|till|before|after|prior to) $")
_JOINS = re.compile(r" ?[-–—] ?| (?:to|until|till|through|(?P<and>and)) (?:the )?")
_LEAD = rf"(?:the )?(?:(?:{'|'.join(WEEKDAYS)}),? (?:the )?)?$"
_BOUND = re.compile(
    r"\b(?:(?P<until>until|till|up to|by|on or before|not? (?:later than|after))"
    r"|(?P<onwards>on or after|starting(?: from| on| in)?|not? (?:earlier than|before))"
    rf"|(?P<since>since)|(?P<before>before|prior to|earlier than)|(?P<after>after|later than)) {_LEAD}"
)
_OFFSET = re.compile(rf"\b(?:(?:{COUNT} )?{UNIT}s?|(?P<weekday>{'|'.join(WEEKDAYS)})) (?P<way>before|after) {_LEAD}")


def periods(question: str, now: datetime, language: str = DEFAULT_LANGUAGE) -> list[Period]:
    """The periods that the question names. A relative one depends on the day of `now`, and on nothing finer."""
    text, found = question.lower(), list(relative_periods(question, language, now.date()))
    for written in _dates(text, now.date()):
        with suppress(ValueError, OverflowError):
            found += [_meant(text, written, reading) for reading in written.readings]
    if len(found) == 2 and all(period.bounded for period in found):
        # "After March and before June".
        start, end = max(period.start for period in found), min(period.end for period in found)
        if start < end:
            return [Period(start, end, bounded=True, misleading=" ".join(period.misleading for period in found))]
    return found


def told_periods(text: str, said: datetime, language: str = DEFAULT_LANGUAGE) -> list[Period]:
    """The days and months that a text speaks of, counted from when it was said: "last Saturday", "on 3 March"."""
    text, told = text.lower(), list(relative_periods(text, language, said.date()))
    for written in written_dates(text, said.date()) if _MAY_HOLD_A_DATE.search(text) else ():
        if _is_a_date(text, written):
            with suppress(ValueError, OverflowError):
                told += [_in_its_year(reading, written) for reading in written.readings]
    return [period for period in told if (period.end - period.start).days <= LONGEST_TOLD_DAYS]


def _is_a_date(text: str, written: Written) -> bool:
    before = _before(text, written)
    is_from_a_year = text[written.start].isdigit() and before.endswith("from ")
    is_open = text.startswith(" onward", written.end)
    return not written.is_doubtful or is_from_a_year or is_open or _SHOWS_A_DATE.search(before) is not None


def _dates(text: str, today: date) -> Iterator[Written]:
    """The dates in the text, with the two ends of a span made into one."""
    found, joined = written_dates(text, today), set()
    for first, last in pairwise(found):
        join = _JOINS.fullmatch(text, first.end, last.start)
        if join and first.start not in joined and (not join["and"] or "between " in _before(text, first)[-12:]):
            with suppress(ValueError, OverflowError):
                if spans := _spans(first, last):
                    joined |= {first.start, last.start}
                    yield first._replace(end=last.end, readings=spans, is_doubtful=False)
    yield from (each for each in found if each.start not in joined and _is_a_date(text, each))


def _spans(first: Written, last: Written) -> list[Period]:
    """Each way to read the two as the ends of one period. An end without a year takes it from the other."""
    spans = []
    for opening in first.readings:
        for closing in last.readings:
            start, end = opening.start, closing.nearest(opening.start + _HALF_YEAR).end
            if last.weekday:
                end = start + timedelta((WEEKDAYS.index(last.weekday) - start.weekday()) % 7 + 1)
            elif opening.yearly and not closing.yearly:
                start = opening.nearest(closing.start - _HALF_YEAR).start
            if start < end:
                spans.append(Period(start, end, yearly=opening.yearly and closing.yearly))
    return list(dict.fromkeys(spans))


def _meant(text: str, written: Written, reading: Period) -> Period:
    """What the words around a date make of it."""
    before, words, now = _before(text, written), text[written.start : written.end], written.now
    # "After the March outage" and "before Friday's call" are about an event, on whose own day the answer may lie.
    is_event = words.startswith(tuple(f"the {month[:3]}" for month in MONTHS)) or text.startswith(
        ("'s", "’s"), written.end
    )
    if not is_event and (offset := _OFFSET.search(before)):
        return _offset(offset, _in_its_year(reading, written))
    bound = _BOUND.search(before)
    way = "onwards" if text.startswith(" onward", written.end) else bound and bound.lastgroup
    if is_event or not way:
        return reading._replace(misleading=words if _RELATIVE.search(words) else "")
    if way == "since" or not now.ahead:
        reading = reading.nearest(now.today - _HALF_YEAR)
        if written.weekday and reading.start > now.today and way == "since":
            reading = around(reading.start - timedelta(7))
    reading = reading.nearest(now.today)
    earliest = now.today if not now.back and now.today < reading.start else date.min
    start, end = {
        "before": (earliest, reading.start),
        "until": (earliest, reading.end),
        "after": (reading.end, date.max),
        "onwards": (reading.start, date.max),
        "since": (reading.start, max(now.today + DAY, reading.end)),
    }[way]
    is_misleading = way in ("before", "after") or _RELATIVE.search(words)
    return Period(start, end, bounded=True, misleading=words if is_misleading else "")


def _offset(match: re.Match[str], anchor: Period) -> Period:
    """For "the Friday before 3 May" or "two weeks after 3 May"."""
    sign, edge = (-1, anchor.start) if match["way"] == "before" else (1, anchor.end - DAY)
    if weekday := match["weekday"]:
        return around(edge + sign * timedelta((sign * (WEEKDAYS.index(weekday) - edge.weekday()) - 1) % 7 + 1))
    far = edge + UNITS[match["unit"]] * count_in(match) * sign
    return Period(far, edge) if sign < 0 else Period(edge + DAY, far + DAY)


def _in_its_year(reading: Period, written: Written) -> Period:
    """A date with no year is up to nine months back, or in a sentence about plans up to nine months ahead."""
    is_plan = not written.now.back
    return reading.nearest(written.now.today + timedelta(90 if is_plan else -90))


def _before(text: str, written: Written) -> str:
    return text[max(written.start - _REACH, 0) : written.start]
