"""Which rows of a table name its columns. A wrong guess stores a falsehood, so each rule asks for evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from recallq_workers.readers.inline import has_check_box
from recallq_workers.readers.tables.cells import Cell, Row, own_cells

Names = dict[int, str]

LOOK_AHEAD = 30
_MAX_LEVELS = 4
_MAX_NAME_CHARACTERS = 200
_PERIOD = re.compile(r"\d{4}-\d\d(?:-\d\d)?")
_NO_VALUE = re.compile(r"[-–—?x*]+|n/?a|n\.a\.|tb[acd]|none|null|nan|unknown|pending|missing|free|closed|#.*", re.I)
_UNIT = re.compile(r"\(\D.*\)|\[\D.*]|[%$€£¥]|°[CF]|[kmcµ]?[gml]|[kM]?Wh?|[mµ]?s|min|h|km/h|m/s|pcs|EUR|USD|GBP")
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|sum|average|mean)\b", re.IGNORECASE)
_USUAL_NAME = re.compile(
    r"(?:\w+ )?(?:name|id|no\.?|number|code|type|kind|title|description|date|time|status|owner|role|team|department"
    r"|address|city|country|region|location|e-?mail|phone|contact|age|item|product|category|price|cost|amount|quantity"
    r"|qty|unit|value|setting|option|parameter|field|key|notes?|comments?|meaning|default|version|task|priority)",
    re.IGNORECASE,
)


@dataclass(slots=True)
class OpenTable:
    """What is known of the table that is being written, against which a possible new header is judged."""

    names: Names = field(default_factory=dict)
    has_bold_header: bool = False
    rows: int = 0
    unshown: set[int] = field(default_factory=set)
    """The columns whose names no row has shown yet."""
    _filled: Counter[int] = field(default_factory=Counter)
    _values: Counter[int] = field(default_factory=Counter)
    _texts: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, row: Row) -> None:
        self.rows += 1
        if self.rows <= 200:
            for column, cell in row.items():
                self._filled[column] += 1
                self._values[column] += cell.is_value
                self._texts[column].add(cell.text)

    def repeats_a_cell(self, row: Row) -> bool:
        return any(cell.text in self._texts[column] for column, cell in row.items())

    def misfits(self, row: Row) -> int:
        """How many of the row's cells hold words in a column of numbers."""
        return sum(
            self._values[column] > 0.8 * self._filled[column] and _is_wording(cell) for column, cell in row.items()
        )

    def is_beside(self, row: Row) -> bool:
        return any(column not in self.names and not self._filled[column] for column in row)


def is_total(row: Row) -> bool:
    return any(_TOTAL.match(cell.text) for cell in own_cells(row)[:1])


def could_be_header(row: Row) -> bool:
    cells = own_cells(row)
    values = sum(cell.is_value or has_check_box(cell.text) for cell in cells)
    # A name, then months or days, is a header too.
    periods = values >= 3 and all(_PERIOD.fullmatch(cell.text) for cell in cells[1:])
    return bool(cells) and (periods or not values) and all(len(cell.text) <= _MAX_NAME_CHARACTERS for cell in cells)


def is_marked(row: Row) -> bool:
    return bool(row) and all(cell.is_header for cell in row.values())


def is_bold(row: Row) -> bool:
    return bool(row) and all(cell.is_bold for cell in row.values())


def opens_table(row: Row, below: Sequence[Row], *, usual: bool) -> bool:
    """Whether a table's first row is its header. With `usual`, it is unless something speaks against it."""
    if not below or is_form([row, *below]):
        return False
    stands_out = is_bold(row) and not all(map(is_bold, below))
    if is_marked(row) or (stands_out and len(row) > 1):
        return True
    return could_be_header(row) and (usual or stands_out or _contrasts(row, below) or _has_usual_names(row))


def is_form(rows: Sequence[Row]) -> bool:
    """Each row is a label and its value, as in the details of an invoice."""
    pairs = [cells for row in rows if (cells := own_cells(row))]
    if all(cells[0].text.endswith(":") for cells in pairs):
        return not all(cell.text.endswith(":") for cell in pairs[0][1:]) or len(pairs[0]) == 1
    if max(map(len, pairs)) != 2 or len(pairs[0]) != 2:
        return False
    first = pairs[0][1]
    if first.is_header or first.is_bold or _USUAL_NAME.fullmatch(first.text):
        return False
    labels = [cells[0] for cells in pairs]
    usual = sum(bool(_USUAL_NAME.fullmatch(label.text)) for label in labels)
    return all(label.is_header or label.is_bold for label in labels) or (usual > 1 and usual * 2 > len(labels))


def starts_anew(table: OpenTable, row: Row, below: Sequence[Row], gap: int) -> Literal["yes", "no", "unclear"]:
    """Whether a row further down is the header of another table. `gap` counts the empty rows above it."""
    cells = own_cells(row)
    stands_out = is_bold(row) and not all(map(is_bold, below))
    if not below or len(cells) < 2 or not could_be_header(row) or (is_total(row) and not _contrasts(row, below)):
        return "no"
    if is_marked(row):
        return "yes"
    if table.repeats_a_cell(row) or len({cell.text for cell in cells}) < min(len(cells), 3):
        return "no"
    shares_a_name = any(cell.text in table.names.values() for cell in cells)
    misfits, contrasts = table.misfits(row), _contrasts(row, below)
    if not gap:
        return "yes" if contrasts and (stands_out or shares_a_name or (misfits > 1 and _has_usual_names(row))) else "no"
    if stands_out or shares_a_name or _has_usual_names(row):
        return "yes"
    if table.has_bold_header and not is_bold(row) and gap == 1 and not (contrasts or table.is_beside(row)):
        return "no"
    if contrasts or (misfits and all(map(table.misfits, below))) or table.is_beside(row) or gap > 1:
        return "yes"
    return "unclear" if table.rows > 1 else "no"


def header_depth(rows: Sequence[Row]) -> int:
    """How many rows, from the first, make up the header."""
    depth = 1
    while depth < _MAX_LEVELS and len(rows) > depth + 1 and refines(rows[depth - 1], rows[depth], rows[depth + 1 :]):
        depth += 1
    return depth


def refines(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Whether `lower` is a second level of the header `upper`, as Revenue and Cost are under 2025."""
    if not upper or not lower or not any(below[:1]):
        return False
    if is_marked(upper) and is_marked(lower):
        return len(own_cells(lower)) > 1
    are_units = all(_UNIT.fullmatch(cell.text) for cell in lower.values()) and lower.keys() <= upper.keys()
    if are_units and max(lower) > min(upper):
        return not all(_UNIT.fullmatch(below[0].get(column, Cell("")).text) for column in lower)
    merged = any(cell.from_left and column in lower and not lower[column].from_left for column, cell in upper.items())
    own = [cell.text for cell in own_cells(lower) if not cell.from_above]
    if merged and len(own) > 1 and (is_bold(lower) or any(cell.from_above for cell in lower.values())):
        return not all(map(is_bold, below[:3])) or could_be_header(lower)
    if not could_be_header(lower) or is_marked(upper) > (min(lower) > min(upper)):
        return False
    has_gaps = any(column > min(upper) and column not in upper for column in lower)
    incomplete = len(set(own)) < len(own) or any(column not in lower for column in upper)
    if merged and (len(own_cells(upper)) > 1 or min(upper) > min(lower)):
        return incomplete or _contrasts(lower, below)
    # Cells that were not merged, as in a CSV file. Two side by side may be a label and its value.
    are_spread = max(upper) - min(upper) >= len(upper) and could_be_header(upper) and ":" not in upper[min(upper)].text
    return has_gaps and len(own_cells(upper)) > 1 and (incomplete or are_spread) and _contrasts(lower, below)


def names_of(header: Sequence[Row]) -> Names:
    """A name on an upper level reaches right to the next one, whether or not its cells were merged."""
    columns = sorted({column for row in header for column in row})
    parts: defaultdict[int, list[str]] = defaultdict(list)
    for level, row in enumerate(header):
        reaches = level < len(header) - 1 and not any(cell.from_left for cell in row.values())
        text = ""
        for column in columns:
            if column in row:
                text = f"{row[column].text.removesuffix(':')} {'' if row[column].from_left else row[column].note}"
            elif not reaches or any(column in upper and not upper[column].from_left for upper in header[:level]):
                text = ""
            if text and not (column in row and row[column].from_above and level):
                parts[column].append(text.strip())
    return {column: " ".join(dict.fromkeys(parts[column])) for column in columns if parts[column]}


def _is_wording(cell: Cell) -> bool:
    return not cell.is_value and not _NO_VALUE.fullmatch(cell.text) and not cell.text[:1].isdigit()


def _contrasts(row: Row, below: Sequence[Row]) -> bool:
    """Some column has a word in this row, and under it only numbers, codes or addresses."""
    for column, cell in row.items():
        under = [each[column] for each in below if column in each and not _NO_VALUE.fullmatch(each[column].text)]
        if not under or cell.is_value or _NO_VALUE.fullmatch(cell.text):
            continue
        if sum(each.is_value for each in under) * 2 >= len(under):
            return True
        if not re.search(r"[\d@]", cell.text) and all(re.search(r"[\d@]", each.text) for each in under):
            return True
    return False


def _has_usual_names(row: Row) -> bool:
    cells = own_cells(row)
    return sum(bool(_USUAL_NAME.fullmatch(cell.text)) for cell in cells) * 2 >= max(len(cells), 2)
