"""Check boxes and radio buttons that are only drawn, as on a form that was printed to PDF.

Outlines say where one may be. A mark is drawn in too many ways to list, so a picture of the page says which have one.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import pypdfium2

from recallq_workers.readers import inline
from recallq_workers.readers.pdf.graphics import SIDES_OF_SQUARE, Graphics
from recallq_workers.readers.pdf.page import Box, Rules, Word, is_figure
from recallq_workers.readers.pdf.rules import continuous

_MAX_BOXES = 400
"""More than these are the points of a chart."""
_MAX_PIXELS = 8_000_000
_CONTRAST = 50
"""Of 255 shades of grey."""
_MARKS = "xX×✓✔✕✖✗✘√•●■*"


@dataclass(slots=True)
class _Shape:
    box: Box
    is_round: bool
    label: Word
    """The nearest word on its line."""
    typed: list[Word]
    """A mark that is a character."""
    state: str = ""
    """`empty`, `marked` or `solid`; nothing if no box is to be seen."""


def with_check_boxes(page: pypdfium2.PdfPage, quarters: int, words: list[Word], graphics: Graphics) -> list[Word]:
    """The words, with `[x]` or `[ ]` for each box. The boxes' strokes are taken out of `graphics.rules`."""
    if not (shapes := list(_shapes(words, graphics))):
        return words
    _look_at(page, quarters, shapes)
    shapes = [shape for shape in shapes if _is_check_box(shape, shapes)]
    for rules in (graphics.rules.level, graphics.rules.upright):
        rules[:] = [rule for rule in rules if not any(_holds(_grown(shape.box, 2), rule) for shape in shapes)]
    spelled: dict[Word, list[Word]] = {}
    for shape in shapes:
        label, text = shape.label, inline.check_box(ticked=shape.state != "empty").strip()
        word = Word(text, shape.box.left, shape.box.right, label.y, label.size, label.index)
        spelled.setdefault(label, [label]).append(word)
        spelled |= {mark: [] for mark in shape.typed}
    return [each for word in words for each in spelled.get(word, [word])]


def _grown(box: Box, by: float) -> Box:
    return Box(box.left - by, box.bottom - by, box.right + by, box.top + by)


def _holds(outer: Box, inner: Box) -> bool:
    return (
        outer.left <= inner.left <= inner.right <= outer.right
        and outer.bottom <= inner.bottom <= inner.top <= outer.top
    )


def _meet(one: Box, other: Box) -> bool:
    return one.left < other.right and other.left < one.right and one.bottom < other.top and other.bottom < one.top


def _distance(box: Box, word: Word) -> float:
    return max(word.left - box.right, box.left - word.right)


def _of_four_rules(rules: Rules) -> Iterator[Box]:
    low, high = SIDES_OF_SQUARE
    if not any(low < rule.top - rule.bottom < high for rule in rules.upright):
        return
    level = [rule for rule in continuous(rules.level, near=0.5) if low < rule.right - rule.left < high][
        : 2 * _MAX_BOXES
    ]
    for number, bottom in enumerate(level):
        for top in level[number + 1 :]:
            is_above = abs(top.left - bottom.left) + abs(top.right - bottom.right) < 2
            if is_above and abs(top.top - bottom.top - (top.right - top.left)) < 2:
                box = Box(top.left, bottom.top, top.right, top.top)
                if sum(_holds(_grown(box, 2), rule) for rule in rules.upright) > 1:
                    yield box


def _shapes(words: list[Word], graphics: Graphics) -> Iterator[_Shape]:
    """Those on a line of text that hold no word. Boxes in a row are cells, such as those for a postcode's letters."""
    drawn = dict.fromkeys(_of_four_rules(graphics.rules), False) | graphics.squares
    outer: list[Box] = []
    for box in sorted(drawn, key=lambda box: box.left - box.right) if len(drawn) < 3 * _MAX_BOXES else ():
        if not any(_holds(_grown(other, 1), box) for other in outer):
            outer.append(box)
    by_height = sorted(words, key=lambda word: word.y) if 0 < len(outer) <= _MAX_BOXES else []
    for box in outer if by_height else ():
        side = box.top - box.bottom
        first, last = (bisect_left(by_height, box.bottom + side * n, key=lambda word: word.y) for n in (-0.3, 0.6))
        typed = [word for word in by_height[first:last] if word.left < box.right - 2 and box.left + 2 < word.right]
        beside = [word for word in by_height[first:last] if word not in typed and 0.55 < side / word.size < 2.4]
        reach = Box(box.left - 0.5, box.bottom + 2, box.right + 0.5, box.top - 2)
        is_cell = any(other != box and _meet(reach, other) for other in outer)
        # The points of a chart are level with the figures of its axis.
        is_named = any(not is_figure(word.text) or _distance(box, word) < 2 * side for word in beside)
        is_field = any(_meet(box, place) for place, value, _ in graphics.fields if value not in _MARKS)
        if is_named and not (is_cell or is_field) and all(word.text in _MARKS for word in typed):
            label = min(beside, key=partial(_distance, box))
            yield _Shape(box, drawn[box], label, typed)


def _look_at(page: pypdfium2.PdfPage, quarters: int, shapes: list[_Shape]) -> None:
    scale = min(3, math.sqrt(_MAX_PIXELS / max(math.prod(page.get_size()), 1)))
    with closing(page.render(scale=scale, force_bitmap_format=pypdfium2.raw.FPDFBitmap_Gray)) as bitmap:
        pixels, place = bytes(bitmap.buffer), bitmap.get_posconv(page).to_bitmap

        def shades(box: Box) -> bytes:
            box = box.turned(-quarters % 4)
            across, down = map(sorted, zip(place(box.left, box.bottom), place(box.right, box.top), strict=True))
            left, right = max(across[0], 0), min(across[1], bitmap.width)
            rows = range(max(down[0], 0), min(down[1], bitmap.height)) if left < right else ()
            return b"".join(pixels[y * bitmap.stride + left : y * bitmap.stride + right] for y in rows) or b"\xff"

        for shape in shapes:
            shape.state = _state(shape.box, shades)


def _state(box: Box, shades: Callable[[Box], bytes]) -> str:
    side, middle = box.right - box.left, (box.bottom + box.top) / 2
    whole, inner = shades(_grown(box, 1)), shades(_grown(box, -side / 4))
    paper = max(whole)
    if paper - min(whole) < _CONTRAST / 2:
        return ""
    if max(inner) - min(inner) <= _CONTRAST and min(inner) > paper - _CONTRAST:
        return "empty"
    # A large dot fills the inner part, and leaves some white between itself and the outline.
    across = shades(Box(box.left + side / 10, middle - 0.5, box.right - side / 10, middle + 0.5))
    if max(inner + across) - min(inner) > _CONTRAST:
        return "marked"
    return "solid" if max(inner) < _CONTRAST else ""


def _is_check_box(shape: _Shape, shapes: list[_Shape]) -> bool:
    """By itself, a solid square or a circle is more often a bullet, an icon or a chart's key."""
    side = shape.box.top - shape.box.bottom
    alike = {s.state for s in shapes if s.is_round == shape.is_round and abs(s.box.top - s.box.bottom - side) < 1.5}
    if shape.is_round:
        return bool(shape.state) and "empty" in alike and bool(alike & {"marked", "solid"})
    return shape.state in ("empty", "marked") or (shape.state == "solid" and "empty" in alike)
