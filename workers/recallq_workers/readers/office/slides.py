"""PowerPoint presentations, with the speaker's notes and the comments."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

from recallq.wire.sources import Source
from recallq_workers.readers.counters import whole_number
from recallq_workers.readers.draft import Draft, one_line
from recallq_workers.readers.file import File
from recallq_workers.readers.inline import comment
from recallq_workers.readers.office import drawings
from recallq_workers.readers.office.parts import Package, Part, chosen
from recallq_workers.readers.package import local_name


def read(file: File) -> list[Source]:
    package = Package(file)
    presentation = package.main("presentation")
    lists = (*presentation.related("commentAuthors"), *presentation.related("authors"))
    deck = _Deck({author.get("id"): author.get("name") for part in lists for author in part.root})
    for number, entry in enumerate(presentation.root.findall("{*}sldIdLst/{*}sldId"), 1):
        if slide := presentation.follow(entry):
            deck.write_slide(number, slide)
        else:
            file.warn(f"its slide {number} is missing")
    draft = deck.draft
    title = package.title or (None if draft.first_heading == "Slide 1" else draft.first_heading)
    return [draft.source(file, title=title, dates=package.dates)]


class _Deck:
    def __init__(self, authors: dict[str | None, str | None]) -> None:
        self.draft = Draft()
        self._authors = authors
        self._templates: dict[str, Part] = {}
        self._said_once: set[str] = set()

    def write_slide(self, number: int, slide: Part) -> None:
        self.draft.turn_to(slide=number)
        layouts = [self._templates.setdefault(part.name, part) for part in slide.related("slideLayout")]
        masters = [self._templates.setdefault(p.name, p) for layout in layouts for p in layout.related("slideMaster")]
        shapes = list(_shapes(slide.root.findall("{*}cSld/{*}spTree/*"), layouts + masters))
        title = next((shape for shape in shapes if _role(shape) in ("title", "ctrTitle")), None)
        # A slide without a title must not pass for more of the slide before it.
        self.draft.heading(1, one_line(drawings.text_of(title, slide)) or f"Slide {number}")
        for shape in shapes:
            if shape is not title:
                self._write_shape(shape, slide)
        for template in layouts + masters:
            for shape in template.root.iter("{*}sp"):
                if _role(shape) is None and shape.find(".//{*}fld") is None:
                    self._once(drawings.text_of(shape, template))
        for notes in slide.related("notesSlide"):
            said = (drawings.text_of(each, notes) for each in notes.root.iter("{*}sp") if _role(each) in ("body", None))
            if text := "\n".join(said).strip():
                self.draft.paragraph(f"Notes: {text}")
        for part in slide.related("comments"):
            for each in part.root.iter("{*}cm", "{*}reply"):
                text = each.findtext("{*}text") or drawings.text_of(each.find("{*}txBody"), part)
                self.draft.paragraph(comment(self._authors.get(each.get("authorId")), text))

    def _write_shape(self, shape: Element, slide: Part) -> None:
        role, body = _role(shape), shape.find("{*}txBody")
        if role in ("ftr", "hdr", "dt"):
            self._once(drawings.text_of(body, slide))
        elif body is not None and drawings.is_code(body):
            self.draft.code(drawings.text_of(body, slide))
        elif body is not None and role != "sldNum":
            self.draft.paragraph(drawings.text_of(body, slide), keep_indents=True)
        elif (graphic := shape.find("{*}graphic/{*}graphicData")) is not None:
            drawings.write_graphic(self.draft, graphic, slide)
        elif local_name(shape) == "pic":
            slide.package.file.left_out("pictures")
            self.draft.paragraph("".join(map(drawings.description_of, shape.findall("*/{*}cNvPr"))))

    def _once(self, text: str) -> None:
        """For what stands on every slide."""
        if text not in self._said_once:
            self._said_once.add(text)
            self.draft.paragraph(text)


def _shapes(elements: list[Element], templates: list[Part]) -> Iterator[Element]:
    """From the top of the slide down, and a group's shapes together."""
    shapes = [each for element in elements for each in (chosen(element) if _is_choice(element) else [element])]
    for shape in sorted(shapes, key=lambda shape: _position(shape, templates)):
        yield from _shapes(list(shape), templates) if local_name(shape) == "grpSp" else [shape]


def _is_choice(element: Element) -> bool:
    return local_name(element) == "AlternateContent"


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _role(shape: Element) -> str | None:
    placeholder = _placeholder(shape)
    return None if placeholder is None else placeholder.get("type", "body")


def _position(shape: Element, templates: list[Part]) -> tuple[int, int]:
    """A placeholder that has not been moved stands where its layout puts it, or else the master."""
    for offset in shape.findall("*/{*}xfrm/{*}off") or shape.findall("{*}xfrm/{*}off"):
        return whole_number(offset.get("y")), whole_number(offset.get("x"))
    placeholder = _placeholder(shape)
    if placeholder is not None and templates:
        for model in templates[0].root.iter("{*}sp"):
            other = _placeholder(model)
            same = other is not None and other.get("idx") == placeholder.get("idx")
            if same if len(templates) > 1 else _role(model) == _role(shape):
                return _position(model, templates[1:])
    return 0, 0
