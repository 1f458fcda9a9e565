"""Printing. Stored text is other people's, so it must never act on the terminal or be read as markup."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console

# Control characters but tab and newline, the marks that reorder text, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: str) -> str:
    """The text with each character that a terminal would obey spelt out, such as `\\x1b`."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def line(value: object) -> str:
    """Any value as one safe line."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return value.isoformat(" ", "seconds").replace("+00:00", "Z")
        case Mapping():
            return " ".join(f"{line(key)}={line(item)}" for key, item in value.items())
        case list() | tuple():
            return ",".join(line(item) for item in value)
        case _ if hasattr(value, "model_dump"):
            return line(value.model_dump(exclude_defaults=True))
        case _:
            return re.sub(r"[\t\n]", " ", safe(str(value)))


@cache
def console(*, stderr: bool = False) -> "Console":
    """Rich, with markup off. Pass users' text through `safe` or `line` first."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(message: str) -> None:
    print(safe(message))


def note(message: str) -> None:
    """Tell the person, on standard error, so that a pipe gets only the answer."""
    print(safe(message), file=sys.stderr)


def print_json(value: "BaseModel | Iterable[BaseModel]") -> None:
    """A reply as the service sent it, or several as an array."""
    from pydantic import BaseModel

    def plain(model: BaseModel) -> object:
        return model.model_dump(mode="json", exclude_unset=True)

    data = plain(value) if isinstance(value, BaseModel) else [plain(model) for model in value]
    unicode = (sys.stdout.encoding or "").lower() in ("utf-8", "utf8")
    text = json.dumps(data, ensure_ascii=not unicode, indent=2 if sys.stdout.isatty() else None)
    print(_ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "There are none.") -> None:
    """Aligned columns that never wrap or cut a value, so that an ID can be copied."""
    from rich.cells import cell_len

    cells = [[line(value) for value in row] for row in rows]
    if not cells:
        return note(empty)
    cells.insert(0, [heading.upper() for heading in headings])
    widths = [max(cell_len(cell) for cell in column) for column in zip(*cells, strict=True)]
    for row in cells:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )
    return None


def print_fields(fields: Iterable[tuple[str, object]]) -> None:
    """One name and value a line, leaving out the empty ones. A reply can be passed as it is."""
    shown = [(line(name).replace("_", " "), text) for name, value in fields if (text := line(value))]
    width = max((len(name) for name, _ in shown), default=0)
    for name, text in shown:
        print(f"{name:{width}}  {text}")


def print_record(reply: "BaseModel", as_json: bool) -> None:
    if as_json:
        print_json(reply)
    else:
        print_fields(reply)


def print_list(replies: "Iterable[BaseModel]", fields: Sequence[str], as_json: bool, empty: str) -> None:
    """Replies as JSON, or the named fields of each as a table."""
    if as_json:
        print_json(replies)
    else:
        print_table(fields, ([getattr(reply, name) for name in fields] for reply in replies), empty)
