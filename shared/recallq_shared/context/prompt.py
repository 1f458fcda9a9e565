"""Items as text for a prompt.

Each line is of one of three kinds, told apart by its first character: `#` starts a heading, `[` a citation, and `>` a
line of stored text. Stored labels are held to one line, so nothing that is stored can start a line of its own.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, count, product
from string import ascii_lowercase

from recallq.wire.results import INSTRUCTION, Coverage, Item, Qualifications, Result, Vertex, Witness

MAX_LABEL_CHARS = 120
MAX_SECTION_CHARS = 700
"""Enough for any trail of headings, which in a long table ends with the column names."""
MAX_CORRECTIONS_BYTES = 120
WEAK_SUPPORT = "Warning: these are only weak leads, and may not answer the question."
NO_MATCH = "Nothing stored matches the question."
USERS_LEFT_OUT = "Warning: no user was named, so no user's own items were searched."
PROFILE = "About the user, from what they said"
STANDING_LEFT_OUT = "Warning: some standing facts did not fit."

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_PLAIN_NAME = re.compile(r"(?:[\w .'@/#~-]|:(?=\w))+")
_LIKE_A_CITATION = re.compile(r"\[\s*([a-z]+)\s*\d", re.IGNORECASE)


def preamble(coverage: Coverage, *, weak: bool, empty: bool) -> str:
    """The instruction, and what a reader must know about the search as a whole."""
    searched_all = not (coverage.withheld or coverage.partial or coverage.not_indexed or coverage.users_left_out)
    lines = [
        INSTRUCTION,
        (searched_all and NO_MATCH) if empty else (weak and WEAK_SUPPORT),
        coverage.corrections and _corrections(coverage.corrections),
        coverage.users_left_out and USERS_LEFT_OUT,
        coverage.partial and "Warning: the search was incomplete, so evidence may be missing.",
        coverage.query_bytes_left_out and "Warning: the question is long, and only parts of it were searched.",
        coverage.not_indexed and "Warning: some sources are not searchable yet.",
        coverage.withheld and "Warning: some matches were withheld as rejected or not accepted.",
        coverage.standing_left_out and STANDING_LEFT_OUT,
    ]
    return "".join(f"{line}\n" for line in lines if line)


def _corrections(corrections: Mapping[str, str]) -> str:
    """A round of follow-ups can have more than would fit the smallest budget."""
    readings = [f'"{typed}" as "{meant}"' for typed, meant in corrections.items()]
    sizes = accumulate(len(each.encode()) for each in readings)
    shown = readings[: sum(size <= MAX_CORRECTIONS_BYTES for size in sizes)]
    if more := len(readings) - len(shown):
        shown.append(f"and {more} more")
    return f"Warning: spelling was guessed, reading {', '.join(shown)}."


def preamble_of(result: Result) -> str:
    """What the result's text opens with."""
    found = result.status == "results" or result.coverage.left_out or any(i.channels for i in result.context.items)
    return preamble(result.coverage, weak=result.status == "insufficient_support", empty=not found)


def citation_letters(stored: Iterable[str]) -> str:
    """The `c` of `[c1]`, or other letters if any of the stored texts has something that looks like that."""
    used = {letters.lower() for text in stored if "[" in text for letters in _LIKE_A_CITATION.findall(text)}
    alphabet = ascii_lowercase[2:]
    choices = ("".join(letters) for length in count(1) for letters in product(alphabet, repeat=length))
    return next(letters for letters in choices if letters not in used)


def headings(item: Item) -> tuple[str, ...]:
    """The lines that the item stands under, outermost first: its source, and its section if it has one."""
    if item.profile:
        return (f"\n# {PROFILE}\n",)
    source = item.source
    title = source.title or source.id
    about = [one_line(title)]
    if source.occurred_at:
        day = source.occurred_at.date()
        # People say "last Friday", which a reader can only work out from the day of the week.
        about.append(f"{_WEEKDAYS[day.weekday()]} {day}" if source.message_id else str(day))
    lines = ["\n# " + ", ".join(about)]
    if section := (source.heading or "").removeprefix(f"{title} > "):
        lines.append("## " + one_line(section, limit=MAX_SECTION_CHARS))
    return tuple(f"{line}\n" for line in lines)


def citation_line(item: Item, further: Sequence[str] = ()) -> str:
    """The citation, who is speaking, and in brackets what else a reader needs."""
    speaker = item.source.speaker if item.kind != "claim" else None
    said = [speaker and name(speaker)]
    if item.profile:
        # Its heading has no date, and already says that the user is speaking.
        at = item.source.occurred_at
        said = [str(at.date()) if at else None, *(said if speaker != "user" else ())]
    notes = "; ".join([*_place(item), *_cautions(item), *further])
    return " ".join(filter(None, [item.citation, *said, notes and f"({notes})"])) + "\n"


def group_of(item: Item) -> object:
    """Items of one group share their headings, if they follow each other."""
    return PROFILE if item.profile else (item.source.id, item.source.version)


def quoted(text: str) -> str:
    return "".join([f"> {line}\n" if line.strip() else ">\n" for line in text.splitlines()])


def render(
    items: Iterable[Item],
    headings_of: Callable[[Item], tuple[str, ...]] = headings,
    further_notes: Callable[[Item], Sequence[str]] = lambda item: (),
) -> str:
    """The items in the order given. Those that follow each other in one source or section share its heading."""
    parts: list[str] = []
    source: object = None
    above: tuple[str, ...] = ()
    for item in items:
        lines, previous, source = headings_of(item), source, group_of(item)
        parts += _changed(above, lines) if source == previous else lines
        parts += citation_line(item, further_notes(item)), quoted(item.text)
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


def _place(item: Item) -> Iterator[str]:
    source = item.source
    if source.user_id:
        yield f"user {name(source.user_id)}"
    if item.kind == "code":
        first, last = source.lines
        lines = f"line {first}" if first == last else f"lines {first}-{last}"
        yield f"{name(source.symbol)}, {lines}" if source.symbol else lines
    for unit, value in (("page", source.page), ("slide", source.slide), ("sheet", source.sheet)):
        if value is not None:
            yield f"{unit} {name(str(value))}"
    if source.metadata:
        yield " ".join(json.dumps(source.metadata, ensure_ascii=False, separators=(",", ":")).split())


def _cautions(item: Item) -> Iterator[str]:
    if item.standing:
        yield "standing"
    if item.claim:
        yield "claim: " + ", ".join(_qualifications(item.claim))
    if item.historical:
        yield "since replaced or retired"
    if item.witness and (item.channels == ["graph"] or item.kind == "code"):
        # Messages stand in their order, which shows that one is next to another.
        is_evident = item.source.message_id and all(edge.relation == "next" for edge in item.witness.path)
        if not is_evident:
            yield _path(item.witness)


def _qualifications(claim: Qualifications) -> Iterator[str]:
    """Its review, and whatever else differs from an active, current claim that is merely declared."""
    yield claim.review
    states = (claim.lifecycle, claim.freshness, claim.operational)
    yield from (state.replace("_", " ") for state in states if state not in ("active", "current", "declared"))
    if environments := claim.environments:
        yield "in " + " and ".join(map(name, environments[:3])) + (" and more" if environments[3:] else "")
    yield from (f"{end} {at.date()}" for end, at in (("from", claim.valid_from), ("until", claim.valid_until)) if at)
    if claim.conflicts:
        yield "in conflict with another claim"


def _path(witness: Witness) -> str:
    def label_of(vertex: Vertex | None) -> str:
        return name(vertex.symbol or vertex.source) if vertex else "this"

    steps = [label_of(witness.anchor)]
    for edge in witness.path:
        label = name(edge.relation)
        if edge.family in ("inferred", "recorded") and edge.evidence:
            label += " " + json.dumps(one_line(edge.evidence, limit=60), ensure_ascii=False)
        steps += f"-{label}->" if edge.direction == "out" else f"<-{label}-", label_of(edge.to)
    return "via " + " ".join(steps)
