"""A table that no fragment can hold whole is rewritten, line for line, so that each row names its columns."""

import re

from recallq.wire.base import MAX_TEXT_BYTES
from recallq_workers.readers.file import File, Refusal
from recallq_workers.readers.markup import cells_of, find_tables
from recallq_workers.readers.tables.cells import plain_row
from recallq_workers.readers.tables.rows import rows_in_place

LONG_TABLE_BYTES = 1500
"""The size of a fragment."""

_FENCED = re.compile(rb"(^[ \t]*+(```+|~~~+).*?(?:^[ \t]*+\2|\Z))", re.DOTALL | re.MULTILINE)
_TABLE_TAG = re.compile(rb"^ {0,3}<table\b|<table\b|</table>", re.IGNORECASE | re.MULTILINE)


def name_columns(file: File, text: str) -> str:
    parts = _FENCED.split(text.encode(errors="surrogatepass"))
    del parts[2::3]  # the fences by themselves
    try:
        parts[::2] = [_html_tables(file, _pipe_tables(part)) for part in parts[::2]]
    except Refusal:
        return text
    # As it was, its fragments still have the column names in their headings.
    return text if sum(map(len, parts)) > MAX_TEXT_BYTES else b"".join(parts).decode(errors="surrogatepass")


def _pipe_tables(data: bytes) -> bytes:
    pieces, done = [], 0
    for table in find_tables(data, 0, len(data)):
        if table.end - table.start > LONG_TABLE_BYTES:
            lines = data[table.start : table.end].decode(errors="replace").split("\n")
            rows = {number: plain_row(cells_of(line)) for number, line in enumerate(lines) if number != 1}
            rows[0] = {column: cell._replace(is_header=True) for column, cell in rows[0].items()}
            pieces += [data[done : table.start], "\n".join(rows_in_place(rows, len(lines))).encode()]
            done = table.end
    return b"".join([*pieces, data[done:]])


def _html_tables(file: File, data: bytes) -> bytes:
    pieces, done, start, depth = [], 0, 0, 0
    for tag in _TABLE_TAG.finditer(data):
        if not tag[0].startswith(b"</"):
            if depth or data[tag.start() - 1 : tag.start()] in (b"", b"\n"):
                start, depth = start if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1) and tag.end() - start > LONG_TABLE_BYTES:
            pieces += [data[done:start], _html_table(file, data[start : tag.end()].decode(errors="replace")).encode()]
            done = tag.end()
    return b"".join([*pieces, data[done:]])


def _html_table(file: File, markup: str) -> str:
    # Few notes have one, and lxml takes longer to load than a note takes to read.
    from recallq_workers.readers import html, html_content, html_tables

    table = html_content.content_of(html.parse(file, markup), whole=True).find(".//table")
    if table is None or not html_tables.holds_data(table):
        return markup
    starts = [(row.sourceline or 1) - 1 for row in html_tables.row_elements(table)]  # type: ignore[operator]
    if len(set(starts)) < len(starts) or max(starts) > markup.count("\n"):
        return markup
    rows = dict(zip(starts, html_tables.rows_of(table), strict=True))
    lines = rows_in_place(rows, markup.count("\n") + 1, header_is_usual=False)
    lines[0] = " ".join([*(" ".join(html_content.text_of(each).split()) for each in table.iter("caption")), lines[0]])
    return "\n".join(lines)
