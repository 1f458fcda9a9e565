"""WhatsApp's exported chats, from Android or iOS. Their dates follow the phone's locale, and have no time zone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, pairwise
from typing import Literal

from recallq.wire.base import MAX_TEXT_BYTES, size_of
from recallq.wire.sources import Message, Source
from recallq_workers.readers.draft import label
from recallq_workers.readers.file import ExportedChat, File, Refusal

DateOrder = Literal["day first", "month first", "year first"]

MESSAGES_OF_A_SOURCE = 50_000
_SAMPLE = 50
_MORNING, _AFTERNOON = r"a\.?\s?m\.?|vorm\.|上午|午前|오전", r"p\.?\s?m\.?|nachm\.|下午|午後|오후"
_HALF = f"{_MORNING}|{_AFTERNOON}"
_STAMP = re.compile(
    r"^[\u200e\u200f]?(?P<bracket>\[)?"
    r"(?P<first>\d{1,4})(?P<mark>[/.-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<third>\d{1,4})\.?(?P<comma>[,،])? (?:à |um )?"
    rf"(?:(?P<half_before>{_HALF}) ?)?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?"
    rf"(?:[ \u202f\xa0]?(?P<half>{_HALF}))?(?(bracket)\] | [-–] )",
    re.IGNORECASE | re.MULTILINE,
)
_SPEAKER = re.compile(r'([^:\n"“]{1,80}?)\xa0?:(?: |$)', re.MULTILINE)
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202c\u2068\u2069"))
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
    if not (first := _STAMP.match(text.lstrip())) or not (first["comma"] or _NAMED_AS_EXPORT.search(name)):
        return False
    spoken = [bool(_SPEAKER.match(text, stamp.end())) for stamp in islice(_STAMP.finditer(text), _SAMPLE)]
    return any(spoken) if _NAMED_AS_EXPORT.search(name) else 2 * sum(spoken) > len(spoken)


def conversations(file: File, text: str) -> list[Source]:
    """One, unless the chat is longer than a source may be."""
    text = text.replace("\r\n", "\n").lstrip()
    stamps = list(_STAMP.finditer(text))
    ends = [*(stamp.start() for stamp in stamps[1:]), len(text)]
    entries = [_entry(stamp, text[stamp.end() : end]) for stamp, end in zip(stamps, ends, strict=True)]
    times = _times(file, entries, stamps[0])
    messages = [message for entry, at in zip(entries, times, strict=True) if (message := _message(entry.body, at))]
    title = label(file.stem if file.stem != "_chat" else "WhatsApp chat")
    return [
        ExportedChat(
            app="WhatsApp",
            id=part_id(file.name, number),
            title=title,
            occurred_at=part[0].occurred_at,
            messages=part,
        )
        for number, part in enumerate(parts(messages), 1)
    ]


def _entry(stamp: re.Match[str], body: str) -> _Entry:
    hour = int(stamp["hour"])
    if half := stamp["half"] or stamp["half_before"]:
        hour = hour % 12 + (12 if re.fullmatch(_AFTERNOON, half, re.IGNORECASE) else 0)
    date = int(stamp["first"]), int(stamp["second"]), int(stamp["third"])
    return _Entry(date, (hour, int(stamp["minute"]), int(stamp["seconds"] or 0)), body)


def _times(file: File, entries: Sequence[_Entry], first: re.Match[str]) -> list[datetime]:
    """Of the orders in which every date exists, the one in which the chat goes back in time least often."""
    orders: list[DateOrder] = ["day first", "month first"]
    if len(first["first"]) == 4:
        orders = ["year first"]
    elif first["mark"] == ".":
        orders = ["day first"]
    elif first["half"] and len(first["third"]) == 2:
        orders.reverse()
    readings = {order: times for order in orders if (times := _read_as(order, entries))}
    if not readings:
        raise Refusal("broken_file", "is a WhatsApp chat with a date that does not exist; export it again")
    reversals = {order: sum(later < earlier for earlier, later in pairwise(readings[order])) for order in readings}
    best = min(readings, key=reversals.__getitem__)
    if any(reversals[order] == reversals[best] and readings[order] != readings[best] for order in readings):
        file.warn(f"its dates may have the day or the month first, and were read with the {best}")
    return readings[best]


def _read_as(order: DateOrder, entries: Sequence[_Entry]) -> list[datetime]:
    """Empty if some date does not exist in this order."""
    places = {"day first": (2, 1, 0), "month first": (2, 0, 1), "year first": (0, 1, 2)}[order]
    times = []
    for entry in entries:
        year, month, day = (entry.date[place] for place in places)
        try:
            times.append(datetime(year + 2000 * (year < 100), month, day, *entry.time, tzinfo=UTC))
        except ValueError:
            return []
    return times


def _message(body: str, at: datetime) -> Message | None:
    """A line with no speaker is WhatsApp's own notice, such as that somebody joined."""
    spoken = _SPEAKER.match(body)
    text = body[spoken.end() if spoken else 0 :].translate(_DIRECTION_MARKS).strip()
    text = _MEDIA.sub(lambda media: f"[{(media[1] or 'file').lower()}]", text)
    speaker = spoken[1].translate(_DIRECTION_MARKS).removeprefix("~").strip() if spoken else "system"
    return Message(speaker=speaker, text=text, occurred_at=at) if text else None


def part_id(first: str, number: int) -> str:
    return f"{first}#{number}" if number > 1 else first


def parts(messages: Iterable[Message]) -> Iterator[list[Message]]:
    part: list[Message] = []
    size = 0
    for message in messages:
        added = size_of(message.whole_text)
        if part and (len(part) == MESSAGES_OF_A_SOURCE or size + added > MAX_TEXT_BYTES):
            yield part
            part, size = [], 0
        part.append(message)
        size += added
    if part:
        yield part
