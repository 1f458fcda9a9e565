"""CSV and TSV, whatever separates the fields. Cells are kept as they are written."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, pairwise

from recallq.wire.base import MAX_TEXT_BYTES
from recallq.wire.sources import Source
from recallq_workers.readers import owners
from recallq_workers.readers.decoding import decode, unfenced
from recallq_workers.readers.draft import Draft
from recallq_workers.readers.file import File
from recallq_workers.readers.tables.cells import plain_row
from recallq_workers.readers.tables.rows import write_sheet

_SEPARATORS = "\t;,|"
"""Where two fit equally well, the earlier is the less likely to be part of a value."""
_ROWS_TO_HEADER = 10
_DECLARED = re.compile(r'"?sep=(.)"?[;,\t]*\n', re.IGNORECASE)

csv.field_size_limit(MAX_TEXT_BYTES)


def read(file: File) -> list[Source]:
    text = unfenced(decode(file))
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:100_000], candidate))
    rows = _rows(file, text, separator)
    top = list(islice(rows, _ROWS_TO_HEADER))
    line, column = _user_column(file, top)
    if column is None:
        return [_sheet(file, chain(top, rows))]
    records = (row for row in chain(top[line:], rows) if any(row))
    groups = owners.by_scope(
        (owners.scope_of({"user_id": "".join(row[column : column + 1])}, "a row"), row) for row in records
    )
    return [owners.within(file, _sheet(file, [*top[:line], *own]), scope) for scope, own in groups]


def _user_column(file: File, top: list[list[str]]) -> tuple[int, int | None]:
    """The line of the header that has a `user_id`, from 1, and that column."""
    for line, (above, row) in enumerate(pairwise([[], *top]), 1):
        for column in (column for column, cell in enumerate(row) if owners.is_user_key(cell)):
            if sum(map(bool, above)) < sum(map(bool, row)):
                return line, column
            file.warn(f"the `{row[column].strip()}` in row {line} was read as a value; if it is a header, put it first")
    return 0, None


def _sheet(file: File, rows: Iterable[list[str]]) -> Source:
    draft = Draft()
    write_sheet(file, draft, map(plain_row, rows))
    return draft.source(file)


def _fit(sample: str, separator: str) -> int:
    """How many rows it splits into the same number of fields, and more than one."""
    rows = islice(csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True), 100)
    widths = list(dropwhile(lambda width: width == 1, (len(row) for row in rows if row)))
    agreeing = max(Counter(width for width in widths if width > 1).values(), default=0)
    # If only a few rows split, the separator is just punctuation in the text of a single column.
    return agreeing if agreeing > max(2 * widths.count(1), 1) else 0


def _rows(file: File, text: str, separator: str) -> Iterator[list[str]]:
    lines = text.split("\n")
    start = 0
    while start < len(lines):
        rest = (lines[number] + "\n" for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for row in reader:
                done = reader.line_num
                yield row
            return
        except csv.Error:  # read on leniently, and an open quote would swallow the rows after it
            start += done + 1
            line = lines[start - 1]
            file.warn(f"line {start} has a quotation mark out of place, and was read by itself")
            balanced = line.count('"') % 2 == 0
            yield (
                next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if balanced
                else line.split(separator)
            )
