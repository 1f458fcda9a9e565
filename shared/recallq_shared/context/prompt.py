"""Items as text for a prompt.

Each line is of one of three kinds, told apart by its first character: `#` starts a heading, `[` a citation, and `>` a
line of stored text. Stored labels are held to one line, so nothing that is stored can start a line of its own.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import count, product
from string import ascii_lowercase
from typing import Any

from recallq.wire.results import INSTRUCTION

WireItem = Mapping[str, Any]
"""A `recallq.wire.results.Item`, as it is sent."""

MAX_LABEL_CHARS = 120
MAX_SECTION_CHARS = 700
"""Enough for any trail of headings, which in a long table ends with the column names."""
WEAK_SUPPORT = "Warning: these are only weak leads, and may not answer the question."
NO_MATCH = "Nothing stored matches the question."

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_PLAIN_NAME = re.compile(r"(?:[\w .'@/#~-]|:(?=\w))+")
_LIKE_A_CITATION = re.compile(r"\[\s*([a-z]+)\s*\d", re.IGNORECASE)


def preamble(
    *, weak: bool, empty: bool, partial: bool, withheld: int, not_indexed: int, standing_left_out: int = 0
) -> str:
    """The instruction, and what a reader must know about the search as a whole."""
    lines = [
        INSTRUCTION,
        (not withheld and NO_MATCH) if empty else (weak and WEAK_SUPPORT),
        partial and "Warning: the search was incomplete, so evidence may be missing.",
        not_indexed and "Warning: some sources are not searchable yet.",
        withheld and "Warning: some matches were withheld as rejected or not accepted.",
        standing_left_out and "Warning: some standing facts did not fit.",
    ]
    return "".join(f"{line}\n" for line in lines if line)


def citation_letters(stored: Iterable[str]) -> str:
    """The `c` of `[c1]`, or other letters if any of the stored texts has something that looks like that."""
    used = {letters.lower() for text in stored if "[" in text for letters in _LIKE_A_CITATION.findall(text)}
    alphabet = ascii_lowercase[2:]
    choices = ("".join(letters) for length in count(1) for letters in product(alphabet, repeat=length))
    return next(letters for letters in choices if letters not in used)


def headings(item: WireItem) -> tuple[str, ...]:
    """The lines that the item stands under, outermost first: its source, and its section if it has one."""
    source = item["source"]
    title = source.get("title") or source["id"]
    about = [one_line(title)]
    if moment := source.get("occurred_at"):
        day = datetime.fromisoformat(moment).date()
        # People say "last Friday", which a reader can only work out from the day of the week.
        about.append(f"{_WEEKDAYS[day.weekday()]} {day}" if "message_id" in source else str(day))
    lines = ["\n# " + ", ".join(about)]
    if section := (source.get("heading") or "").removeprefix(f"{title} > "):
        lines.append("## " + one_line(section, limit=MAX_SECTION_CHARS))
    return tuple(f"{line}\n" for line in lines)


def citation_line(item: WireItem, further: Sequence[str] = ()) -> str:
    """The citation, who is speaking, and in brackets what else a reader needs."""
    source = item["source"]
    speaker = source.get("speaker") if item["kind"] != "claim" else None
    notes = "; ".join([*_place(item), *_cautions(item), *further])
    return " ".join(filter(None, [item["citation"], speaker and name(speaker), notes and f"({notes})"])) + "\n"


def quoted(text: str) -> str:
    return "".join([f"> {line}\n" if line.strip() else ">\n" for line in text.splitlines()])


def render(
    items: Iterable[WireItem],
    headings_of: Callable[[WireItem], tuple[str, ...]] = headings,
    further_notes: Callable[[WireItem], Sequence[str]] = lambda item: (),
) -> str:
    """The items in the order given. Those that follow each other in one source or section share its heading."""
    parts: list[str] = []
    source: object = None
    above: tuple[str, ...] = ()
    for item in items:
        lines, previous, source = headings_of(item), source, (item["source"]["id"], item["source"].get("version"))
        parts += _changed(above, lines) if source == previous else lines
        parts += citation_line(item, further_notes(item)), quoted(item["text"])
        above = lines
    return "".join(parts)


def _changed(above: tuple[str, ...], lines: tuple[str, ...]) -> tuple[str, ...]:
    """The headings from the first that differs. To leave an inner heading behind, the one above it is repeated."""
    if lines == above:
        return ()
    shared = next((at for at, (old, new) in enumerate(zip(above, lines, strict=False)) if old != new), len(above))
    return lines[min(shared, len(lines) - 1) :]


def one_line(text: str, *, limit: int = MAX_LABEL_CHARS) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def name(text: str) -> str:
    """A stored name, in quotation marks if it could otherwise be taken for one of the notes beside it."""
    line = one_line(text)
    return line if _PLAIN_NAME.fullmatch(line) else json.dumps(line, ensure_ascii=False)


def _place(item: WireItem) -> Iterator[str]:
    source = item["source"]
    if item["kind"] == "code":
        first, last = source["lines"]
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        yield f"{name(source['symbol'])}, {lines}" if source.get("symbol") else lines
    yield from (f"{unit} {name(str(source[unit]))}" for unit in ("page", "slide", "sheet") if unit in source)
    if metadata := source.get("metadata"):
        yield " ".join(json.dumps(metadata, ensure_ascii=False, separators=(",", ":")).split())


def _cautions(item: WireItem) -> Iterator[str]:
    if item.get("standing"):
        yield "standing"
    if claim := item.get("claim"):
        yield "claim: " + ", ".join(_qualifications(claim))
    if item.get("outdated"):
        yield "probably outdated"
    if item.get("historical"):
        yield "since replaced or retired"
    if item.get("witness") and (item["channels"] == ["graph"] or item["kind"] == "code"):
        yield _path(item["witness"])


def _qualifications(claim: Mapping[str, Any]) -> Iterator[str]:
    """Its review, and whatever else differs from an active, current claim that is merely declared."""
    yield claim["review"]
    states = (claim["lifecycle"], claim["freshness"], claim["operational"])
    yield from (state.replace("_", " ") for state in states if state not in ("active", "current", "declared"))
    if environments := claim.get("environments"):
        yield "in " + " and ".join(map(name, environments[:3])) + (" and more" if environments[3:] else "")
    yield from (f"{end} {claim[f'valid_{end}'][:10]}" for end in ("from", "until") if claim.get(f"valid_{end}"))
    if claim.get("conflicts"):
        yield "in conflict with another claim"


def _path(witness: Mapping[str, Any]) -> str:
    def vertex(shown: Mapping[str, Any] | None) -> str:
        return name(shown.get("symbol") or shown["source"]) if shown else "this"

    steps = [vertex(witness["anchor"])]
    for edge in witness["path"]:
        label = name(edge["relation"])
        if edge["family"] in ("inferred", "recorded") and edge["evidence"]:
            label += " " + json.dumps(one_line(edge["evidence"], limit=60), ensure_ascii=False)
        steps += f"-{label}->" if edge["direction"] == "out" else f"<-{label}-", vertex(edge.get("to"))
    return "via " + " ".join(steps)
