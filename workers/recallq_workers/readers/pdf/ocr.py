"""Pages that are pictures, read by the program `tesseract` if it is installed."""

import math
import os
import shutil
import subprocess
import time
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import groupby
from statistics import mean, median

import pypdfium2

from recallq_workers.readers.pdf.lines import lines_of
from recallq_workers.readers.pdf.page import Box, Page, Rules, Word

SECONDS_OF_FILE = 240
SECONDS_OF_PAGE = 60
"""By the clock. The sandbox's timer does not count the processor time of another program."""
_PIXELS_OF_POINT = 300 / 72
_MAX_PIXELS = 20_000_000
_MAX_LANGUAGES = 4
_LEAST_CONFIDENCE = 50
"""Of 100. A line that is less certain is taken for a part of a picture."""
_WIDE_GAP = 1.3


class Tesseract:
    """For the pages of one file."""

    def __init__(self, began: float) -> None:
        self._until = began + SECONDS_OF_FILE
        self.is_out_of_time = False

    @property
    def advice(self) -> str:
        if self.is_out_of_time:
            return "there was no time left for OCR"
        if shutil.which("tesseract"):
            return "Tesseract could read none in them"
        return "install Tesseract beside the ingest workers, or run it through OCR, such as ocrmypdf"

    def read(self, page: pypdfium2.PdfPage) -> Page | None:
        if not (program := shutil.which("tesseract")):
            return None
        self.is_out_of_time = time.monotonic() > self._until
        if self.is_out_of_time:
            return None
        width, height = page.get_size()
        scale = min(_PIXELS_OF_POINT, math.sqrt(_MAX_PIXELS / max(width * height, 1)))
        with suppress(subprocess.SubprocessError, OSError):
            options = ("-l", _languages(program), "--dpi", str(round(scale * 72)), "-c", "tessedit_create_tsv=1")
            table = _run([program, "stdin", "stdout", *options], _picture(page, scale))
            words = _words(table, scale, height)
            lines = lines_of(words, Rules(), lambda _: (False, False), _WIDE_GAP)
            return Page(lines, Box(0, 0, width, height), is_ocr=True)
        return None


def _run(command: list[str], given: bytes = b"") -> str:
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        command, input=given, capture_output=True, check=True, timeout=SECONDS_OF_PAGE, env=environment
    )
    return done.stdout.decode(errors="replace")


@cache
def _languages(program: str) -> str:
    """Those that are installed. Each one more slows it down, so of very many only English is used."""
    installed = sorted(set(_run([program, "--list-langs"]).splitlines()[1:]) - {"osd"}, key=lambda n: (n == "eng", n))
    return "+".join(installed) if 0 < len(installed) <= _MAX_LANGUAGES else "eng"


def _picture(page: pypdfium2.PdfPage, scale: float) -> bytes:
    """In the Netpbm format, which needs no library."""
    bitmap = page.render(scale=scale, grayscale=True, force_bitmap_format=pypdfium2.raw.FPDFBitmap_Gray)
    return b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height) + bytes(bitmap.buffer)


def _words(table: str, scale: float, height: float) -> list[Word]:
    """From Tesseract's rows: level, page, block, paragraph, line, word, left, top, width, height, confidence, text."""
    rows = [row for line in table.splitlines()[1:] if len(row := line.split("\t")) == 12 and row[11].strip(" |")]
    words: list[Word] = []
    for _, of_line in groupby(rows, key=lambda row: row[2:5]):
        line = list(of_line)
        if mean(float(row[10]) for row in line) < _LEAST_CONFIDENCE:
            continue
        boxes = [[int(value) / scale for value in row[6:10]] for row in line]
        # A word's box is as high as its tallest letters, and reaches below the baseline if any of them does.
        upright = [box for box, row in zip(boxes, line, strict=True) if set(row[11]).isdisjoint("gjpqyQ,;()[]/@")]
        baseline = median(top + high for _, top, _, high in upright) if upright else boxes[0][1] + 0.78 * boxes[0][3]
        size = max(median(sorted(box[3] for box in upright)[len(upright) // 2 :]) if upright else 0.78 * boxes[0][3], 1)
        for (left, _, wide, _), row in zip(boxes, line, strict=True):
            words.append(Word(row[11].strip(), left, left + wide, height - baseline, round(size / 0.72), len(words)))
    # Sizes that are measured vary, and a paragraph ends where the size changes.
    usual = Counter(word.size for word in words).most_common(1)[0][0] if words else 0
    for word in words:
        word.size = usual if word.size < 1.35 * usual else word.size
    return words
