"""The words that go with a 12-hour clock, such as `pm`, `م` and `晚上`, from Unicode's CLDR."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

from babel import Locale
from babel.localedata import locale_identifiers

_HALVES = {"am": range(12), "pm": range(12, 24), "midnight": range(1), "noon": range(12, 13)}


@dataclass(frozen=True, slots=True)
class Clock:
    """What one locale makes of the words beside some times."""

    hours: dict[str, set[int]] = field(default_factory=dict)
    """For each wording in which it knows a part of the day, the hours of that part."""
    date_pattern: str = ""

    def hour(self, written: int, wording: str) -> int:
        if not (hours := self.hours.get(wording)) or written > 12:
            return written
        fitting = [hour for hour in (written % 12, written % 12 + 12) if hour in hours]
        if fitting:
            return fitting[0]
        # Versions of CLDR differ: a night may go on past midnight, and `nachm.` may be all of the day's second half.
        is_late = 2 * sum(hour >= 12 for hour in hours) > len(hours) and not (23 in hours and written % 12 < 6)
        return written % 12 + 12 * is_late


def clock_for(wordings: Mapping[str, int]) -> Clock:
    """That of the locale which knows most of them. Each comes with how often it is used."""
    best, most = Clock(), 0
    whole = sum(count * len(_key(wording)) for wording, count in wordings.items())
    # Loading every locale takes seconds, so the likely ones come first.
    for name in sorted(locale_identifiers(), key=lambda name: (name != "en", "_" in name, len(name), name)):
        if most == whole:
            break
        periods = _periods(name)
        known = {wording: key for wording in wordings if (key := _longest_known(wording, periods))}
        if (letters := sum(wordings[wording] * len(key) for wording, key in known.items())) > most:
            hours = {wording: periods[key] for wording, key in known.items()}
            best, most = Clock(hours, Locale.parse(name).date_formats["short"].pattern), letters
    return best


def _longest_known(wording: str, periods: Container[str]) -> str:
    """It may have other words too, such as `at`, or the `ч.` that follows a Bulgarian time."""
    words = wording.split()
    phrases = (_key("".join(words[start:end])) for start, end in combinations(range(len(words) + 1), 2))
    return max((phrase for phrase in phrases if phrase in periods), key=len, default="")


def _key(words: str) -> str:
    """Versions of CLDR differ in their spaces and full stops."""
    return re.sub(r"[\s.()\u200e\u200f]", "", words).casefold()


@cache
def _periods(name: str) -> dict[str, set[int]]:
    locale = Locale.parse(name)
    hours = {period: set(span) for period, span in _HALVES.items()}
    for period, rules in locale.day_period_rules.get(None, {}).items():
        for rule in (rule for rule in rules if "from" in rule):
            start, end = rule["from"] // 3600, rule["before"] // 3600
            hours[period] = {hour % 24 for hour in range(start, end if end > start else end + 24)}
    periods: dict[str, set[int]] = {}
    for width in ("abbreviated", "wide"):
        for period, words in locale.day_periods["format"][width].items():
            periods.setdefault(_key(words), set()).update(hours.get(period, ()))
    return periods
