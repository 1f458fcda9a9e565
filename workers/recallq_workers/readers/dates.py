"""Dates as people spell them. One that can be read in two ways is reported, and never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from recallq_workers.readers.file import File

_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio",
    "february feb februar février febrero fevereiro febbraio",
    "march mar märz mars marzo março",
    "april apr avril abril aprile",
    "may mai mayo maio maggio",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dezembro dicembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "pst": -8, "pdt": -7, "cet": 1, "cest": 2}

_Y = r"(?P<year>(?:19|20)\d\d)"
_D = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_NAME = rf"(?<![^\W\d_])(?P<month>{'|'.join(_MONTHS)})(?![^\W\d_])"
_GAP = r"(?: de |[\s,._/-]{0,3})"
_SPELLINGS = [
    re.compile(rf"(?<!\d)(?<!\d\.){spelling}(?!\d)", re.IGNORECASE)
    for spelling in (
        rf"{_Y}(?P<mark>[-/._ ])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"{_Y}[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)",
        rf"(?<![#a-z]){_Y}(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_Y}",
        rf"(?P<either>\d\d?)(?P<mark>[-/_])(?P<other>\d\d?)(?P=mark){_Y}",
        rf"{_D}(?: of |{_GAP}){_NAME}{_GAP}{_Y}",
        rf"{_NAME}{_GAP}{_D}[\s,._/-]{{1,3}}{_Y}",
        rf"{_Y}{_GAP}{_NAME}{_GAP}{_D}",
        rf"{_NAME}{_GAP}{_Y}",
        rf"{_Y}-(?P<month>\d\d)(?![-./]\d)",
    )
]
_TIME = re.compile(
    r"(?:T|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)?(?: ?(?P<half>[ap])m)?"
    rf" ?(?P<zone>(?:{'|'.join(_ZONES)})\b)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?![\d:]))?",
    re.IGNORECASE,
)
_UNIX_TIME = re.compile(r"(?P<seconds>1\d{9}(\.\d+)?)|(?P<milliseconds>1\d{12})")


class UnclearDate(ValueError):
    """Says what is wrong with the date, and how to write it."""


def parse_date(value: object) -> datetime:
    """A value that is meant to be a date. Without an offset it is in UTC."""
    text = str(value).strip()
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(unix["seconds"] or int(unix["milliseconds"]) / 1000), UTC)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        if 1 < moment.year < 9999:
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    if found := find_date(text):
        return found
    raise UnclearDate(f"{text[:40]!r} is not a date; write it as YYYY-MM-DD")


def find_date(text: str) -> datetime | None:
    """The date in a name or a heading."""
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text[:1000]):
            parts = match.groupdict()
            if "either" in parts:
                month, day = sorted((int(parts["either"]), int(parts["other"])))
                if 0 < month < day <= 12:
                    raise UnclearDate(f"{match[0]!r} may have the day or the month first; write it as YYYY-MM-DD")
            else:
                name = parts["month"].casefold()
                month, day = int(name) if name.isdigit() else _MONTHS.get(name, 0), int(parts.get("day", 1))
            try:
                return _at_time(datetime(int(parts["year"]), month, day, tzinfo=UTC), text[match.end() :])
            except ValueError:
                if "day" in parts and match[0] == text:  # such as 30 February: no vaguer spelling may match it
                    return None
    return None


def _at_time(day: datetime, rest: str) -> datetime:
    if not (time := _TIME.match(rest)):
        return day
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"].lower() == "p")
    offset = timedelta(hours=int(time["hours"] or 0), minutes=int(time["minutes"] or 0))
    offset = (-offset if time["sign"] == "-" else offset) + timedelta(hours=_ZONES[(time["zone"] or "z").lower()])
    seconds = float(time["second"] or 0) + float(time["fraction"] or 0)
    moment = day.replace(tzinfo=timezone(offset)) + timedelta(hours=hour, minutes=int(time["minute"]), seconds=seconds)
    return moment.astimezone(UTC)


def date_of(
    file: File, stated: object = None, heading: str | None = None, properties: Iterable[object] = ()
) -> datetime | None:
    """The date that the file states; else that of its name or first heading; else the latest of its properties."""
    # Folders count only where they spell a whole day, as in 2026/03/14/notes.md.
    folders = re.search(r"(?<!\d)\d{4}[-/]\d\d[-/]\d\d(?!\d)", file.name)
    for place, read, value in (
        ("its date", parse_date, stated),
        ("the date in its name", find_date, file.stem),
        ("the date in its path", find_date, folders and folders[0]),
        ("the date in its first heading", find_date, heading),
    ):
        try:
            if value and (found := read(str(value))):
                return found
        except UnclearDate as error:
            file.warn(f"{place} was not used: {error}")
    moments = []
    for value in properties:
        with suppress(UnclearDate):
            moments.append(parse_date(value))
    # Programs that know no date write the first day of their calendar.
    return max((moment for moment in moments if moment.year > 1980), default=None)
