"""A table that no fragment can hold whole is rewritten, line for line, so that each row names its columns."""

import re

from recallq.wire.base import MAX_TEXT_BYTES, size_of
from recallq_shared.text.markdown import blocks, cells_of
from recallq_workers.readers.file import File, Refusal
from recallq_workers.readers.tables.cells import plain_row
from recallq_workers.readers.tables.rows import rows_in_place

LONG_TABLE_BYTES = 1500
"""The size of a fragment."""

_TABLE_TAG = re.compile(r"^ {0,3}<table\b|<table\b|</table>", re.IGNORECASE | re.MULTILINE)


def name_columns(file: File, text: str) -> str:
    pieces, done = [], 0
    try:
        for block in blocks(text):
            part = text[block.start : block.end]
            if block.kind == "fence" or (block.kind == "table" and size_of(part) > LONG_TABLE_BYTES):
                pieces += [_html_tables(file, text[done : block.start])]
                pieces += [part if block.kind == "fence" else _pipe_table(part)]
                done = block.end
        named = "".join([*pieces, _html_tables(file, text[done:])])
    except Refusal:
        return text
    # As it was, its fragments still have the column names in their headings.
    return text if size_of(named) > MAX_TEXT_BYTES else named


def _pipe_table(table: str) -> str:
    lines = table.split("\n")
    rows = {number: plain_row(cells_of(line)) for number, line in enumerate(lines) if number != 1}
    rows[0] = {column: cell._replace(is_header=True) for column, cell in rows[0].items()}
    return "\n".join(rows_in_place(rows, len(lines))) if len(rows) > 1 else table


def _html_tables(file: File, text: str) -> str:
    """A table may have blank lines in it, and so be many blocks to Markdown."""
    pieces, done, start, depth = [], 0, 0, 0
    for tag in _TABLE_TAG.finditer(text):
        if not tag[0].startswith("</"):
            if depth or text[tag.start() - 1 : tag.start()] in ("", "\n"):
                start, depth = start if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1) and size_of(table := text[start : tag.end()]) > LONG_TABLE_BYTES:
            pieces += [text[done:start], _html_table(file, table)]
            done = tag.end()
    return "".join([*pieces, text[done:]])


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
