"""PowerPoint presentations, with the speaker's notes."""

from collections.abc import Iterable

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape

from recallq.wire.sources import Source
from recallq_workers.ingest.readers.draft import Draft, property_title
from recallq_workers.ingest.readers.file import File
from recallq_workers.ingest.readers.package import checked_package
from recallq_workers.ingest.readers.rows import write_table

_ON_EVERY_SLIDE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)


def read(file: File) -> list[Source]:
    presentation = pptx.Presentation(checked_package(file))
    draft = Draft()
    for number, slide in enumerate(presentation.slides, 1):
        draft.turn_to(slide=number)
        title = slide.shapes.title
        # A slide without a title must not pass for more of the slide before it.
        draft.heading(1, (title.text.replace("\v", " ").strip() if title is not None else "") or f"Slide {number}")
        _write_shapes(draft, (shape for shape in slide.shapes if shape != title))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) and notes.text.strip():
            draft.paragraph(f"Notes: {notes.text}")
    properties = presentation.core_properties
    title = property_title(properties.title) or (None if draft.first_heading == "Slide 1" else draft.first_heading)
    # Without properties, python-pptx makes up some that are dated now.
    dates = [properties.created, properties.modified] if properties.created else []
    return [draft.source(file, title=title, dates=dates)]


def _write_shapes(draft: Draft, shapes: Iterable[BaseShape]) -> None:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape.is_placeholder and shape.placeholder_format.type in _ON_EVERY_SLIDE:
            continue
        if isinstance(shape, GroupShape):
            _write_shapes(draft, shape.shapes)
        elif isinstance(shape, Shape):
            draft.paragraph(shape.text)
        elif isinstance(shape, GraphicFrame) and shape.has_table:
            write_table(draft, ([cell.text for cell in row.cells] for row in shape.table.rows))
