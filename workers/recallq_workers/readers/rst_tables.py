"""The four kinds of table in reStructuredText, rewritten in place so that each row names its columns."""

import csv
import re
import textwrap
from collections.abc import Callable

from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.draft import one_line
from recallq_workers.readers.tables.cells import Cell, Row, plain_row
from recallq_workers.readers.tables.merges import Spanning, spread
from recallq_workers.readers.tables.rows import rows_in_place

Inline = Callable[[str], str]

_GRID_BORDER = re.compile(r" *\+-[-+]+\+")
_SIMPLE_BORDER = re.compile(r" *=+(?: +=+)+")
_DIRECTIVE = re.compile(r" *\.\. +(list|csv)-table:: *(.*)")
_OPTION = re.compile(r" +:([\w-]+): *(.*)")
_LIST_ROW = re.compile(r" *[-*+](?: +(?=[-*+](?: |$))|$)")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def block_under(lines: list[str], number: int) -> list[str]:
    """The lines that follow this one and are indented further."""
    indent, end = indent_of(lines[number]), number + 1
    while end < len(lines) and (not lines[end] or indent_of(lines[end]) > indent):
        end += 1
    return lines[number + 1 : end]


def rewritten_table(lines: list[str], number: int, inline: Inline) -> list[str]:
    """What takes the place of the table that starts on this line; nothing if none does, or if it is malformed."""
    line = lines[number]
    if line.endswith(("+", "=")) and not (number and lines[number - 1]):
        return _drawn(lines, number, inline)
    if not (directive := _DIRECTIVE.match(line)):
        return []
    block = block_under(lines, number)
    first = block.index("") if "" in block else len(block)
    options = {option[1]: option[2] for option in map(_OPTION.fullmatch, block[:first]) if option}
    body = {at: text for at, text in enumerate(block[first:], first + 1) if text}
    cells = _listed(body) if directive[1] == "list" else _separated(body, options)
    if not cells:
        return []
    rows = {at: plain_row(map(inline, row)) for at, row in cells.items()}
    for at in list(rows)[: whole_number(options.get("header-rows")) + ("header" in options)]:
        rows[at] = {column: cell._replace(is_header=True) for column, cell in rows[at].items()}
    written = rows_in_place(rows, len(block) + 1, header_is_usual=False)
    return [f"{inline(directive[2])} {written[0]}".strip(), *written[1:]]


def _listed(body: dict[int, str]) -> dict[int, list[str]]:
    rows: dict[int, list[str]] = {}
    margin = min(map(indent_of, body.values()), default=0)
    row: list[str] = []
    cell_margin: int | None = None
    for at, line in body.items():
        if indent_of(line) == margin:
            if not (bullet := _LIST_ROW.match(line)):
                return {}
            row, line, cell_margin = rows.setdefault(at, []), " " * bullet.end() + line[bullet.end() :], None
        if line.strip() and cell_margin in (None, indent_of(line)):
            cell_margin = indent_of(line)
            row.append(line[cell_margin + 1 :])
        elif row:
            row[-1] += line
    return rows


def _separated(body: dict[int, str], options: dict[str, str]) -> dict[int, list[str]]:
    delimiter = {"tab": "\t", "space": " "}.get(name := options.get("delim", ","), name)
    numbers = list(body)
    try:
        rows = {0: next(csv.reader([options["header"]], skipinitialspace=True))} if "header" in options else {}
        reader = csv.reader((line.strip() + "\n" for line in body.values()), delimiter=delimiter, skipinitialspace=True)
        done = 0
        for row in reader:
            rows[numbers[done]], done = row, reader.line_num
    except (csv.Error, TypeError, ValueError):
        return {}
    return rows if body else {}


def _drawn(lines: list[str], start: int, inline: Inline) -> list[str]:
    is_grid = _GRID_BORDER.fullmatch(lines[start]) is not None
    if not is_grid and not _SIMPLE_BORDER.fullmatch(lines[start]):
        return []
    # Few files have one, and docutils takes longer to load than most take to read.
    from docutils.parsers.rst import tableparser
    from docutils.statemachine import StringList

    end = start + 1
    while end < len(lines) and (lines[end] or (not is_grid and (lines[end - 1] != lines[start] or end == start + 1))):
        end += 1
    block = StringList(textwrap.dedent("\n".join(lines[start:end])).split("\n"))
    parser = tableparser.GridTableParser() if is_grid else tableparser.SimpleTableParser()
    block.pad_double_width(parser.double_width_pad_char)
    try:
        _, head, body = parser.parse(block)
    except (tableparser.TableMarkupError, AssertionError, IndexError, KeyError):
        return []
    starts, spanning = [], []
    for number, row in enumerate([*head, *body]):
        if own := [cell for cell in row if cell]:
            starts.append(own[0][2])
            texts = (one_line(inline(" ".join(cell[3]))) for cell in own)
            cells = (Cell("" if text in ("..", "\\") else text, is_header=number < len(head)) for text in texts)
            spanning.append([Spanning(cell, at[1] + 1, at[0] + 1) for cell, at in zip(cells, own, strict=True)])
    rows: dict[int, Row] = dict(zip(starts, spread(spanning), strict=True))
    return rows_in_place(rows, end - start, header_is_usual=False)
