"""The words of a page and their places. PDFium is asked twice for a word: for each character would be too slow."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import pypdfium2
from pypdfium2 import raw

from recallq_workers.readers.inline import is_monospaced
from recallq_workers.readers.office.symbols import from_font
from recallq_workers.readers.pdf.page import RIGHT_TO_LEFT, Box, Word, leftward_order

# PDFium puts one of these two in place of a hyphen that ends a line.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_PLAIN = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": "-", "\x02": "-"})
_UNUSUAL = re.compile(r"[ﬀ-ﬄ\ufffe\x02]")
_PRESENTATION_FORMS = re.compile(r"[\ufb1d-\ufdff\ufe70-\ufefc]+")
_BOLD = re.compile(r"bold|black|heavy|demi|medi\b|(?:cm|sf|ec)\w{0,2}bx|cmb\d", re.IGNORECASE)
_ASTRAL = re.compile(r"[\U00010000-\U0010ffff]")
_SYMBOLS = re.compile(r"[\uf021-\uf0ff]")
_SYMBOL_FONT = re.compile(r"(Symbol|Wingdings)[ -]?([23])?")
_LAM, _ALEFS = "ل", "اأإآ"


class PageText:
    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page, self.text = page.raw, str(page.get_text_range())
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._name = ctypes.create_string_buffer(256)
        self._fonts: dict[bytes, tuple[bool, bool]] = {}
        count = page.count_chars()
        self._counts_alike = count == len(self.text) and not _ASTRAL.search(self.text)
        self._position = self._units = 0
        samples = range(0, count, max(count // 9, 1))
        turns = Counter(self._look(at)[1] for at in samples if not raw.FPDFText_IsGenerated(self._page, at))
        self.quarters = max(turns.most_common(1)[0][0], 0) if turns else 0
        """How far most of the text is turned."""
        self.sideways: list[str] = []
        """The words that run in another direction."""

    def words(self) -> list[Word]:
        words: list[Word] = []
        leftward: list[tuple[Word, list[str]]] = []
        sizes: dict[tuple[int, int], float] = {}
        has_leftward, has_unusual = bool(RIGHT_TO_LEFT.search(self.text)), bool(_UNUSUAL.search(self.text))
        for found in _WORD.finditer(self.text):
            text, (first, last) = found[0], found.span()
            first, last = (first, last - 1) if self._counts_alike else (self._index(first), self._index(last - 1))
            (left, y), (_, bottom, right, top) = self._origin(first), self._extent(last)
            # Words whose last character has the same height, above the same baseline, are of one size.
            shape = int((top - bottom) * 20), int((y - bottom) * 20 + 0.3)
            size = sizes.get(shape)
            if size is None or right < left:
                size, quarters = self._look(first)
                if quarters != self.quarters:
                    self.sideways.append(text.translate(_PLAIN))
                    continue
                if abs(self._origin(last)[1] - y) < 0.1 * size:
                    sizes[shape] = size
            if has_leftward and RIGHT_TO_LEFT.search(text):
                leftward.append(self._leftward(text, Word("", left, right, y, size, first)))
                words.append(leftward[-1][0])
            elif shape not in sizes or (len(text) > 2 and text[-2].isdigit() and not text[-1].isalnum()):
                words += self._by_baseline(text, first)
            else:
                words.append(Word(text.translate(_PLAIN) if has_unusual else text, left, right, y, size, first))
        _spell_leftward(leftward)
        for word in words if _SYMBOLS.search(self.text) else ():
            if _SYMBOLS.match(word.text) and (
                font := _SYMBOL_FONT.search(self._font_name(word.index).decode("latin-1"))
            ):
                word.text = from_font(word.text[0], " ".join(filter(None, font.groups()))) + word.text[1:]
        return words

    def font(self, index: int) -> tuple[bool, bool]:
        """Whether the character is bold, and whether it is monospaced."""
        if (name := self._font_name(index)) not in self._fonts:
            spelled = name.decode("latin-1")
            self._fonts[name] = bool(_BOLD.search(spelled)), is_monospaced(spelled)
        return self._fonts[name]

    def _font_name(self, index: int) -> bytes:
        self._name.value = b""
        raw.FPDFText_GetFontInfo(self._page, index, self._name, len(self._name), None)
        return self._name.value

    def _by_baseline(self, text: str, first: int) -> Iterator[Word]:
        """A word that may have raised or lowered characters, in parts."""
        for y, level in groupby(range(len(text)), key=lambda offset: round(self._origin(first + offset)[1], 1)):
            offsets = list(level)
            start, end = first + offsets[0], first + offsets[-1]
            part = text[offsets[0] : offsets[-1] + 1].translate(_PLAIN)
            yield Word(part, self._origin(start)[0], self._extent(end)[2], y, self._look(start)[0], start)

    def _leftward(self, text: str, word: Word) -> tuple[Word, list[str]]:
        """The word, and the letters of each of its glyphs."""
        boxes = [self._extent(word.index + offset) for offset in range(len(text))]
        word.left, word.right = min(box[0] for box in boxes), max(box[2] for box in boxes)
        glyphs = groupby(zip(boxes, text, strict=True), key=lambda pair: pair[0])
        return word, _from_the_right([((box[0] + box[2]) / 2, "".join(c for _, c in glyph)) for box, glyph in glyphs])

    def _index(self, offset: int) -> int:
        """PDFium counts in UTF-16, and has characters that are not in the text. Offsets must not fall."""
        self._units += len(self.text[self._position : offset].encode("utf-16-le", errors="surrogatepass")) // 2
        self._position = offset
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._page, self._units))

    def _origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        x, y = self._x.value, self._y.value
        return Box(x, y, x, y).turned(self.quarters)[:2] if self.quarters else (x, y)

    def _extent(self, index: int) -> tuple[float, float, float, float]:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._page, index, box)
        edges = box.left, box.bottom, box.right, box.top
        return Box(*edges).turned(self.quarters) if self.quarters else edges

    def _look(self, index: int) -> tuple[float, int]:
        """The character's size, and how many quarter turns it is drawn anticlockwise; -1 if it is slanted."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._page, index, matrix)
        size = abs(float(raw.FPDFText_GetFontSize(self._page, index))) * math.hypot(matrix.c, matrix.d)
        turn = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        return max(round(size, 1), 0.1), round(turn) % 4 if abs(turn - round(turn)) < 0.2 else -1


def _from_the_right(glyphs: list[tuple[float, str]]) -> list[str]:
    """By their middles, since PDFium's order is right for some programs' files and backwards for others'."""
    marks = [glyph for glyph in glyphs if unicodedata.combining(glyph[1][0])]
    letters = sorted((glyph for glyph in glyphs if glyph not in marks), key=lambda glyph: -glyph[0]) or [(0, "")]
    spelled = [text for _, text in letters]
    for middle, mark in marks:
        spelled[min(range(len(letters)), key=lambda number: abs(letters[number][0] - middle))] += mark
    return leftward_order(
        spelled, lambda text: text.isdigit() or (text.isascii() and (text.isalpha() or text in ".,/"))
    )


def _spell_leftward(words: list[tuple[Word, list[str]]]) -> None:
    """PDFium turns a right-to-left run around letter by letter, and with it the letters of each ligature.

    It does not where the file names ligatures by code points of their own. Lam-alef, the commonest, tells which it is.
    """
    pairs = [glyph for _, glyphs in words for glyph in glyphs if len(glyph) == 2 and _LAM in glyph]
    in_order = any(glyph[0] == _LAM and glyph[1] in _ALEFS for glyph in pairs)
    for word, glyphs in words:
        turned = (g[::-1] if g.isalpha() and RIGHT_TO_LEFT.match(g) and not in_order else g for g in glyphs)
        word.text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), "".join(turned))
