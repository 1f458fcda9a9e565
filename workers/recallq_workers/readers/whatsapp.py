"""WhatsApp's exported chats, from Android or iOS. Their dates follow the phone's locale, and have no time zone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import islice, pairwise
from typing import Literal

from recallq.wire.sources import Message, Source
from recallq_workers.readers.chats import in_parts
from recallq_workers.readers.day_periods import Clock, clock_for
from recallq_workers.readers.file import File, Refusal

DateOrder = Literal["day first", "month first", "year first"]

_SAMPLE = 50
_DATE = r"(?P<first>\d{1,4})(?P<mark>[/.-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<third>\d{1,4})(?!\d)"
_TIME = r"(?P<hour>\d\d?)(?:[:.]|\s?h\s?)(?P<minute>\d\d)(?:(?:[:.]|\smin\s)(?P<seconds>\d\d))?"
_WORDS = r"[^\d\n\[\]:]{0,40}?"
_STAMPS = [
    re.compile(rf"^(?P<bracket>\[)?{stamp}(?(bracket)\]|[ \xa0][-–])[ \xa0]", re.MULTILINE)
    for stamp in (
        rf"{_DATE}(?P<before>{_WORDS}){_TIME}(?P<after>{_WORDS})",
        rf"(?P<before>{_WORDS}){_TIME}(?P<after>{_WORDS}){_DATE}",
    )
]
_COMMA = re.compile("[,،]")
_SPEAKER = re.compile(r'([^:\n"“]{1,80}?)\xa0?:(?:[ \xa0]|$)', re.MULTILINE)
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u061c\u200e\u200f\u202a\u202c\u2068\u2069"))
_MEDIA = re.compile(r"<Media omitted>|(image|video|audio|sticker|GIF|document) omitted|<attached: [^>\n]+>")
_NAMED_AS_EXPORT = re.compile(r"whatsapp|(?:^|/)_chat\.txt$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Entry:
    date: tuple[int, int, int]
    """In the order in which it is written."""
    time: tuple[int, int, int]
    body: str


def is_chat(name: str, text: str) -> bool:
    """A log's lines also begin with a time. WhatsApp puts a comma before it in most locales, and names its files."""
    text = text[:1_000_000].translate(_DIRECTION_MARKS).lstrip()
    if not (first := _first_stamp(text)):
        return False
    spoken = [bool(_SPEAKER.match(text, stamp.end())) for stamp in islice(first.re.finditer(text), _SAMPLE)]
    if _NAMED_AS_EXPORT.search(name):
        return any(spoken)
    wording = _wording(first)
    return 2 * sum(spoken) > len(spoken) and bool(
        not wording.isascii() or (_COMMA.search(first[0]) and (not wording or clock_for({wording: 1}).hours))
    )


def conversations(file: File, text: str) -> list[Source]:
    text = text.replace("\r\n", "\n").translate(_DIRECTION_MARKS).lstrip()
    stamps, clock = _stamps(file, text)
    ends = [*(stamp.start() for stamp in stamps[1:]), len(text)]
    entries = [_entry(stamp, clock, text[stamp.end() : end]) for stamp, end in zip(stamps, ends, strict=True)]
    times = _times(file, entries, _orders(stamps[0], clock))
    messages = [message for entry, at in zip(entries, times, strict=True) if (message := _message(entry.body, at))]
    return [*in_parts("WhatsApp", file.name, file.stem if file.stem != "_chat" else "WhatsApp chat", messages)]


def before_any_stamp(text: str) -> str:
    """A message's text, up to the first line that looks like the start of another."""
    return text[: min((found.start() for stamp in _STAMPS if (found := stamp.search(text))), default=None)].strip()


def _first_stamp(text: str) -> re.Match[str] | None:
    return next((found for stamp in _STAMPS if (found := stamp.match(text))), None)


def _wording(stamp: re.Match[str]) -> str:
    """All that it has besides figures: a part of the day, or a word such as `at`."""
    return " ".join(_COMMA.sub(" ", f"{stamp['before']} {stamp['after']}").split()).strip(". ")


def _stamps(file: File, text: str) -> tuple[list[re.Match[str]], Clock]:
    """A line of a message may also begin with a date and a time. It is told by words that are not the chat's."""
    first = _first_stamp(text)
    found = [(stamp, _wording(stamp)) for stamp in first.re.finditer(text)] if first else []
    usual = found[0][1]
    of_24_hours = {""} | {wording for stamp, wording in found if int(stamp["hour"]) > 12}
    wordings = Counter(wording for _, wording in found if wording not in of_24_hours)
    clock = clock_for(dict(wordings.most_common(_SAMPLE)))
    stamps = []
    for stamp, wording in found:
        is_known = wording in clock.hours or wording == "" or (wording == usual and usual in of_24_hours)
        if is_known or wording == usual or (usual not in of_24_hours and _SPEAKER.match(text, stamp.end())):
            stamps.append(stamp)
            if not is_known:
                file.warn(f"has times with {wording!r}, which were read as those of a 24-hour clock")
    return stamps, clock


def _entry(stamp: re.Match[str], clock: Clock, body: str) -> _Entry:
    hour = clock.hour(int(stamp["hour"]), _wording(stamp))
    written = int(stamp["first"]), int(stamp["second"]), int(stamp["third"])
    return _Entry(written, (hour, int(stamp["minute"]), int(stamp["seconds"] or 0)), body)


def _orders(first: re.Match[str], clock: Clock) -> list[DateOrder]:
    """Those that its dates may have, the likeliest first."""
    is_short = len(first["third"]) <= 2
    if len(first["first"]) == 4 or (is_short and clock.date_pattern.startswith("yy")):
        return ["year first"]
    if first["mark"] == ".":
        return ["day first"]
    is_american = is_short and clock.date_pattern.startswith("M")
    return ["month first", "day first"] if is_american else ["day first", "month first"]


def _times(file: File, entries: Sequence[_Entry], orders: list[DateOrder]) -> list[datetime]:
    """Of the orders in which every date exists, the one in which the chat goes back in time least often."""
    readings = {order: times for order in orders if (times := _read_as(order, entries))}
    # Where the year comes first in two figures, as in Korea, any other reading makes years of the days.
    if (times := _read_as("year first", entries)) and all(_has_years_for_days(r, times) for r in readings.values()):
        return times
    if not readings:
        raise Refusal("broken_file", "is a WhatsApp chat with a date that does not exist; export it again")
    reversals = {order: sum(later < earlier for earlier, later in pairwise(readings[order])) for order in readings}
    best = min(readings, key=reversals.__getitem__)
    if any(reversals[order] == reversals[best] and readings[order] != readings[best] for order in readings):
        file.warn(f"its dates may have the day or the month first, and were read with the {best}")
    return readings[best]


def _has_years_for_days(reading: list[datetime], other: list[datetime]) -> bool:
    return len({at.year for at in reading}) > len({at.year for at in other}) + 4


def _read_as(order: DateOrder, entries: Sequence[_Entry]) -> list[datetime]:
    """Empty if some date does not exist in this order."""
    places = {"day first": (2, 1, 0), "month first": (2, 0, 1), "year first": (0, 1, 2)}[order]
    try:
        return [
            datetime.combine(_day(*(entry.date[place] for place in places)), time(*entry.time), UTC)
            for entry in entries
        ]
    except ValueError:
        return []


def _day(year: int, month: int, day: int) -> date:
    """Phones in Iran and Thailand count years otherwise. WhatsApp began in 2009, so the year tells the calendar."""
    if 1387 < year < 1430 and 0 < month <= 12 and 0 < day <= 31:  # Solar Hijri, with 8 leap years in 33
        new_year = 226_895 + 365 * (year - 1) + (8 * year + 21) // 33
        return date.fromordinal(new_year + 30 * (month - 1) + min(month - 1, 6) + day - 1)
    if 1430 <= year < 1500:
        raise Refusal("unsupported_format", "has dates of the Islamic calendar; export it with the Gregorian one")
    if year < 100:
        year += 2500 if year > 51 else 2000
    return date(year - 543 if year > 2551 else year, month, day)


def _message(body: str, at: datetime) -> Message | None:
    """A line with no speaker is WhatsApp's own notice, such as that somebody joined."""
    spoken = _SPEAKER.match(body)
    text = body[spoken.end() if spoken else 0 :].strip()
    text = _MEDIA.sub(lambda media: f"[{(media[1] or 'file').lower()}]", text)
    speaker = spoken[1].removeprefix("~").strip() if spoken else "system"
    return Message(speaker=speaker, text=text, occurred_at=at) if text else None
