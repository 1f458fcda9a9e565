"""What all Office programs draw alike: text in shapes, tables, charts and SmartArt."""

import re
from collections.abc import Iterator

from lxml.etree import _Element as Element

from recallq_workers.readers import inline
from recallq_workers.readers.counters import numeral, whole_number
from recallq_workers.readers.draft import Draft, one_line
from recallq_workers.readers.equations import from_omml
from recallq_workers.readers.inline import Run, Script
from recallq_workers.readers.office.number_formats import shown
from recallq_workers.readers.office.parts import Part, chosen
from recallq_workers.readers.office.symbols import from_font
from recallq_workers.readers.package import local_name
from recallq_workers.readers.tables.cells import Cell, Row
from recallq_workers.readers.tables.rows import write_row, write_table

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def text_of(body: Element | None, part: Part) -> str:
    """A line for each paragraph, with the numbers of a numbered list."""
    lines: list[str] = []
    counts: dict[int, tuple[str, int]] = {}
    for paragraph in body.iter(A + "p") if body is not None else ():
        text = inline.joined(_runs(paragraph, part))
        if not text.strip():
            continue
        settings = paragraph.find(A + "pPr")
        level = min(whole_number(settings.get("lvl")), 8) if settings is not None else 0
        counts = {above: count for above, count in counts.items() if above <= level}
        scheme, number = counts.pop(level, ("", 0))
        if (automatic := paragraph.find(f"{A}pPr/{A}buAutoNum")) is not None:
            kind = automatic.get("type", "")
            number = number + 1 if kind == scheme else whole_number(automatic.get("startAt"), 1)
            counts[level] = kind, number
            closing = ")" if "Paren" in kind else "" if "Plain" in kind else "."
            text = f"{'(' * ('Both' in kind)}{numeral(number, _NUMERALS.get(kind[:7], '1'))}{closing} {text}"
        lines.append("  " * level + text)
    return "\n".join(lines)


def is_code(body: Element) -> bool:
    fonts = [run.find(f"{A}rPr/{A}latin") for run in body.iter(A + "r") if (run.findtext(A + "t") or "").strip()]
    return bool(fonts) and all(font is not None and inline.is_monospaced(font.get("typeface", "")) for font in fonts)


def _runs(parent: Element | list[Element], part: Part) -> Iterator[Run]:
    for child in parent:
        match local_name(child):
            case "r" | "fld":
                yield _run(child, part)
            case "br":
                yield Run("\n")
            case "m" | "oMath" | "oMathPara":
                yield Run(from_omml(child))
            case "AlternateContent":
                yield from _runs(chosen(child), part)


def _run(run: Element, part: Part) -> Run:
    text, settings = run.findtext(A + "t") or "", run.find(A + "rPr")
    if settings is None:
        return Run(text)
    if (font := settings.find(A + "latin")) is not None:
        text = from_font(text, font.get("typeface", ""))
    if (font := settings.find(A + "sym")) is not None:
        text = re.sub("[\uf020-\uf0ff]+", lambda found: from_font(found[0], font.get("typeface", "")), text)
    if (link := settings.find(A + "hlinkClick")) is not None:
        text = inline.link(text, part.address(link))
    raised = whole_number(settings.get("baseline", "").removesuffix("%"))
    script: Script = "super" if raised > 0 else "sub" if raised < 0 else ""
    return Run(text, settings.get("strike", "noStrike") != "noStrike", script)


def description_of(shape: Element) -> str:
    """A picture's alternative text, unless that is a file's name or a program's guess."""
    text = one_line(shape.get("descr", ""))
    return text if " " in text and not re.search(r"\.\w{3,4}$|automatically generated|AI-generated", text) else ""


def write_graphic(draft: Draft, graphic: Element, part: Part) -> None:
    """The content of an `a:graphicData`."""
    kind = graphic.get("uri", "").rpartition("/")[2]
    if kind == "table":
        write_table(draft, _table_rows(graphic, part))
    elif kind == "chart" and len(graphic) and (chart := part.follow(graphic[0])):
        _write_chart(draft, chart)
    elif kind == "diagram" and len(graphic) and (diagram := part.follow(graphic[0], "dm")):
        draft.paragraph(text_of(diagram.root, diagram))
    elif kind == "picture":
        part.package.file.left_out("pictures")
    elif kind == "chartex":
        part.package.file.left_out("waterfall, funnel, map or statistical charts")
    else:
        part.package.file.left_out("embedded objects")


def _table_rows(table: Element, part: Part) -> Iterator[Row]:
    has_header = table.find(f".//{A}tblPr[@firstRow='1']") is not None
    above: Row = {}
    for number, cells in enumerate(table.iter(A + "tr")):
        row: Row = {}
        for column, cell in enumerate(cells.findall(A + "tc")):
            if cell.get("vMerge") in ("1", "true") and column in above:
                row[column] = above[column]._replace(from_above=True)
            elif cell.get("hMerge") in ("1", "true") and column - 1 in row:
                row[column] = row[column - 1]._replace(from_left=True)
            elif text := one_line(text_of(cell, part)):
                bold = all(run.find(f"{A}rPr[@b='1']") is not None for run in cell.iter(A + "r"))
                row[column] = Cell(text, is_bold=bold)
        # Every new table has `firstRow` set, so it says little of a row that holds figures.
        if has_header and not number and len(row) > 2 and not all(cell.is_value for cell in row.values()):
            row = {column: cell._replace(is_bold=True) for column, cell in row.items()}
        yield (above := row)


def chart_titles(chart: Part) -> str:
    """Its own, and those of its axes."""
    titles = [
        one_line(text_of(title, chart) or " ".join(value.text or "" for value in title.iter("{*}v")))
        for title in chart.root.iter("{*}title")
    ]
    return "Chart: " + "; ".join(filter(None, titles)) if any(titles) else ""


def _write_chart(draft: Draft, chart: Part) -> None:
    """The values that the chart has kept of its data: a row for each category, or for each point of a scatter."""
    draft.paragraph(chart_titles(chart))
    rows: dict[tuple[int, str], list[tuple[str, str]]] = {}
    for series in chart.root.iter("{*}ser"):
        name = " ".join(value.text or "" for value in series.findall("{*}tx//{*}v"))
        labels = _points(series.find("{*}cat")) or _points(series.find("{*}xVal"))
        sizes = _points(series.find("{*}bubbleSize"))
        for index, value in (_points(series.find("{*}val")) or _points(series.find("{*}yVal"))).items():
            size = f" (size {sizes[index]})" if index in sizes else ""
            rows.setdefault((index, labels.get(index, "")), []).append((name, value + size))
    for (_, category), values in rows.items():
        write_row(draft, ["", *(name for name, _ in values)], [category, *(value for _, value in values)])


def _points(data: Element | None) -> dict[int, str]:
    if data is None:
        return {}
    if levels := data.findall(".//{*}lvl"):  # the innermost comes first, and an outer label holds until the next
        labels = _points(levels[0])
        for outer in map(_points, levels[1:]):
            current = ""
            for index in labels:
                current = outer.get(index, current)
                labels[index] = f"{current} {labels[index]}"
        return labels
    code, points = data.findtext(".//{*}formatCode"), {}
    for point in data.iter("{*}pt"):
        text = point.findtext("{*}v") or ""
        if code is not None and re.fullmatch(r"-?[\d]+(?:\.\d*)?(?:[eE][-+]?\d\d?)?", text):
            text = shown(float(text), point.get("formatCode", code))
        points[whole_number(point.get("idx"))] = text
    return points
