"""Runs of days, and the arithmetic on them."""

from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

DAY = timedelta(1)
UNITS = {
    "day": relativedelta(days=1),
    "weekend": relativedelta(days=7),
    "week": relativedelta(days=7),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}


class Period(NamedTuple):
    """From `start` up to but not including `end`."""

    start: date
    end: date
    yearly: bool = False
    """No year was named, so the same days of any year will do."""
    bounded: bool = False
    """It is the time before or after a date, so a day just outside it is no near miss."""
    misleading: str = ""
    """The words that named it, if they mean other days in a stored text: "last week", or the date in "before 3 May"."""

    def days_from(self, day: date) -> int:
        """0 inside the period, negative before it, and positive after it."""
        if self.yearly:
            days = (day + relativedelta(year=self.start.year + shift) for shift in (-1, 0, 1))
            return min(map(self._outside, days), key=abs)
        return self._outside(day)

    def _outside(self, day: date) -> int:
        return (day - self.start).days if day < self.start else max(0, (day - self.end).days + 1)

    def nearest(self, day: date) -> "Period":
        """A yearly period in the year that brings its start closest to the day. Any other period as it is."""
        if not self.yearly:
            return self
        shifts = (relativedelta(years=day.year - self.start.year + shift) for shift in (-1, 0, 1))
        options = (Period(self.start + shift, self.end - DAY + shift + DAY) for shift in shifts)
        return min(options, key=lambda period: abs(period.start - day))


def around(day: date, unit: str = "day") -> Period:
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
    return Period(start, start + UNITS[unit])
