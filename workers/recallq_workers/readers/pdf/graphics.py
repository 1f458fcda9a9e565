"""What a page has besides its text: drawn lines, pictures, the fields of a form, and comments."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from recallq_workers.readers import inline
from recallq_workers.readers.draft import one_line
from recallq_workers.readers.pdf.page import Box, Line, Rules

Handle = Any
"""A pointer of PDFium's."""
Point = tuple[float, float]

_MAX_OBJECTS = 20_000
_MAX_RULES = 6000
"""More than these are a drawing, and no table."""
_THIN = 2.5
SIDES_OF_SQUARE = 5.5, 22
"""The least and the most for a check box."""
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


@dataclass(slots=True)
class Graphics:
    rules: Rules = field(default_factory=Rules)
    picture_area: float = 0
    paths: int = 0
    """Many, on a page without text, may be letters that were turned into outlines."""
    fields: list[tuple[Box, str, str]] = field(default_factory=list)
    """The place, the value and the description of each that is filled in."""
    comments: list[str] = field(default_factory=list)
    squares: dict[Box, bool] = field(default_factory=dict)
    """The small squares and circles, and whether each is round."""

    def add_outline(self, points: list[Point], quarters: int) -> None:
        if len(points) > 3 and _is_small_square(box := _around(points)):
            area = abs(sum(ax * by - bx * ay for (ax, ay), (bx, by) in pairwise([*points, points[0]]))) / 2
            # The points of a circle's curves enclose 0.8 to 0.9 of its box.
            if (share := area / (box.right - box.left) / (box.top - box.bottom)) > 0.75:
                self.squares.setdefault(box.turned(quarters), share < 0.92)

    def add_rule(self, box: Box) -> None:
        width, height = box.right - box.left, box.top - box.bottom
        if height < _THIN < width:
            self.rules.level.append(box._replace(bottom=box.top - height / 2, top=box.top - height / 2))
        elif width < _THIN < height:
            self.rules.upright.append(box._replace(left=box.left + width / 2, right=box.left + width / 2))


def graphics_of(page: pypdfium2.PdfPage, quarters: int) -> Graphics:
    graphics = Graphics()
    count = min(raw.FPDFPage_CountObjects(page.raw), _MAX_OBJECTS)
    objects = (raw.FPDFPage_GetObject(page.raw, index) for index in range(count))
    _add_objects(graphics, objects, pypdfium2.PdfMatrix(), quarters)
    if len(graphics.rules.level) + len(graphics.rules.upright) >= _MAX_RULES:
        graphics.rules = Rules()
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        _add_annotation(graphics, annotation, page.formenv, quarters)
        raw.FPDFPage_CloseAnnot(annotation)
    return graphics


def field_lines(graphics: Graphics, lines: list[Line]) -> Iterator[Line]:
    """Each value on the baseline of its label. One whose description is not printed on the page is given it."""
    printed = " ".join(line.text for line in lines).casefold()
    for box, value, description in graphics.fields:
        beside = [line for line in lines if box.bottom - 3 <= line.y <= box.top - 3]
        label = min(beside, key=lambda line: min(abs(box.left - line.right), abs(line.left - box.right)), default=None)
        y, size = (label.y, label.size) if label else (box.top - min(10, (box.top - box.bottom) * 0.7), 10)
        is_labelled = description.casefold().strip(" :") in printed or (label and value in ("[x]", "[ ]"))
        text = value if is_labelled else f"{description.removesuffix(':')}: {value}"
        yield Line(text, box.left, box.right, y, size, label.order if label else 0, is_field=True)


def _add_objects(graphics: Graphics, objects: Iterator[Handle], outer: pypdfium2.PdfMatrix, quarters: int) -> None:
    for each in objects:
        kind = raw.FPDFPageObj_GetType(each)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        if kind == raw.FPDF_PAGEOBJ_FORM:
            count = min(raw.FPDFFormObj_CountObjects(each), _MAX_OBJECTS)
            inner = (raw.FPDFFormObj_GetObject(each, index) for index in range(count))
            _add_objects(graphics, inner, _matrix(each).multiply(outer), quarters)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            box = _bounds(each, outer)
            graphics.picture_area += (box.right - box.left) * (box.top - box.bottom)
        elif kind == raw.FPDF_PAGEOBJ_PATH and len(graphics.rules.level) + len(graphics.rules.upright) < _MAX_RULES:
            graphics.paths += 1
            _add_path(graphics, each, outer, quarters)


def _matrix(handle: Handle) -> pypdfium2.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return pypdfium2.PdfMatrix.from_raw(matrix)


def _bounds(handle: Handle, outer: pypdfium2.PdfMatrix) -> Box:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(handle, *edges)
    return Box(*outer.on_rect(*(edge.value for edge in edges)))


def _around(points: Sequence[Point]) -> Box:
    across, up = zip(*points, strict=True)
    return Box(min(across), min(up), max(across), max(up))


def _is_small_square(box: Box) -> bool:
    width, height = box.right - box.left, box.top - box.bottom
    return SIDES_OF_SQUARE[0] < height < SIDES_OF_SQUARE[1] and 0.75 < width / height < 1.34


def _add_path(graphics: Graphics, path: Handle, outer: pypdfium2.PdfMatrix, quarters: int) -> None:
    """Each straight piece of an outline may be a rule, and so may each filled shape."""
    filling, is_stroked, count = ctypes.c_int(), ctypes.c_int(), raw.FPDFPath_CountSegments(path)
    raw.FPDFPath_GetDrawMode(path, filling, is_stroked)
    if not is_stroked.value and count <= 6 and not _is_small_square(box := _bounds(path, outer)):
        graphics.add_rule(box.turned(quarters))
        return
    matrix, x, y = _matrix(path).multiply(outer), ctypes.c_float(), ctypes.c_float()
    outlines: list[list[Point]] = [[]]
    straight: list[list[Point]] = [[]]
    for index in range(min(count, _MAX_RULES)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if (kind := raw.FPDFPathSegment_GetType(segment)) != raw.FPDF_SEGMENT_LINETO:
            straight.append([])
        if kind == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        straight[-1].append(matrix.on_point(x.value, y.value))
        outlines[-1].append(straight[-1][-1])
    for outline in outlines:
        graphics.add_outline(outline, quarters)
    for piece in straight:
        for points in pairwise(piece) if is_stroked.value else [piece] * (len(piece) > 3):
            graphics.add_rule(_around(points).turned(quarters))


def _add_annotation(graphics: Graphics, annotation: Handle, form: Handle, quarters: int) -> None:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP) or raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
        return
    edges = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, edges)
    box = Box(*pypdfium2.PdfMatrix().on_rect(edges.left, edges.bottom, edges.right, edges.top)).turned(quarters)
    if kind == raw.FPDF_ANNOT_WIDGET:
        if form and (value := _value(annotation, form)):
            graphics.fields.append((box, value, _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)))
        return
    said = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind == raw.FPDF_ANNOT_FREETEXT and said:  # which is how a form without fields is filled in
        graphics.fields.append((box, said, ""))
    elif said:
        graphics.comments.append(inline.comment(_string(raw.FPDFAnnot_GetStringValue, annotation, b"T"), said))
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        for struck in list(_marked_boxes(annotation, quarters)) or [box]:
            height = struck.bottom + (struck.top - struck.bottom) * 0.47
            graphics.add_rule(struck._replace(bottom=height, top=height))


def _marked_boxes(annotation: Handle, quarters: int) -> Iterator[Box]:
    corners = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
        across, up = (corners.x1, corners.x2, corners.x3, corners.x4), (corners.y1, corners.y2, corners.y3, corners.y4)
        yield Box(min(across), min(up), max(across), max(up)).turned(quarters)


def _value(widget: Handle, form: Handle) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _TICKED:
        return inline.check_box(ticked=bool(raw.FPDFAnnot_IsChecked(form, widget))).strip()
    if kind not in _TYPED or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return ""
    # A choice is stored as a code, and shown by its label.
    options = range(min(raw.FPDFAnnot_GetOptionCount(form, widget), 1000))
    chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen)
    return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return one_line(buffer.raw[:-2].decode("utf-16-le", errors="replace"))
