"""From words to lines, which end at a wide gap or at a drawn border."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise

from recallq_workers.readers import inline
from recallq_workers.readers.inline import Run, Script
from recallq_workers.readers.pdf.gutters import cell_starts, is_justified
from recallq_workers.readers.pdf.page import RIGHT_TO_LEFT, WIDE_GAP, Box, Line, Rules, Word, leftward_order

Font = Callable[[int], tuple[bool, bool]]


def lines_of(words: list[Word], rules: Rules, font: Font, gap: float = WIDE_GAP) -> list[Line]:
    """`font` says of a word's index whether it is bold, and whether it is monospaced."""
    level = sorted(rules.level, key=lambda rule: rule.top)
    has_leftward = bool(RIGHT_TO_LEFT.search("".join([word.text for word in words])))
    runs = list(_on_one_baseline(words))
    starts = cell_starts(runs, lambda word: font(word.index)[1])
    lines = []
    for run in runs:
        y = run[0].y
        borders = [rule.left for rule in rules.upright if rule.bottom <= y + 1 <= rule.top]
        for part in _apart(run, borders, starts, gap):
            main = max(part, key=lambda word: len(word.text) * word.size)
            fonts = [font(word.index) for word in (part if len(part) < 4 else (part[0], main, part[-1]))]
            is_code = all(mono for _, mono in fonts) and all(font(word.index)[1] for word in part[1:-1:2])
            left, right = min(word.left for word in part), max(word.right for word in part)
            text = _text(_in_reading_order(part) if has_leftward else part, main, level)
            is_bold = all(bold for bold, _ in fonts)
            if is_code and len(part) > 1:
                text = _spaced(part, text)
            is_field = inline.has_check_box(text)
            lines.append(Line(text, left, right, main.y, main.size, part[0].index, is_bold, is_code, is_field))
    return lines


def _on_one_baseline(words: list[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if run and word.y != run[0].y and abs(word.y - run[0].y) > 0.55 * max(word.size, run[0].size):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _apart(run: list[Word], borders: list[float], starts: set[Word], gap: float) -> list[list[Word]]:
    ordered = sorted(run, key=lambda word: word.left)
    parts = [[ordered[0]]]
    for number, (before, word) in enumerate(pairwise(ordered), 1):
        is_wide = word.left - before.right > gap * word.size and not is_justified(ordered, number)
        if (
            is_wide
            or word in starts
            or (borders and any(before.left + 1 < border <= word.left + 1 for border in borders))
        ):
            parts.append([word])
        else:
            parts[-1].append(word)
    return parts


def _in_reading_order(words: list[Word]) -> list[Word]:
    leftward = sum(len(word.text) for word in words if RIGHT_TO_LEFT.search(word.text))
    if leftward * 3 > sum(len(word.text) for word in words):
        return leftward_order(
            reversed(words), lambda word: word.text.isascii() and word.text.lower() != word.text.upper()
        )
    return leftward_order(words, lambda word: RIGHT_TO_LEFT.search(word.text))


def _spaced(words: list[Word], text: str) -> str:
    """Code with its gaps as wide as they are drawn, unless the text has marks in it."""
    width = max((words[0].right - words[0].left) / len(words[0].text), 1)
    gaps = (" " * max(1, round((word.left - before.right) / width)) + word.text for before, word in pairwise(words))
    return words[0].text + "".join(gaps) if text.split() == [word.text for word in words] else text


def _text(words: list[Word], main: Word, level: list[Box]) -> str:
    # A rule at the height of the small letters strikes them out. One that runs far beyond them belongs to a figure.
    low, high = (bisect_left(level, main.y + main.size * share, key=lambda rule: rule.top) for share in (0.18, 0.45))
    strokes = [rule for rule in level[low:high] if rule.right < words[-1].right + 2 * main.size]
    if not strokes and all(word.y == main.y for word in words):
        return " ".join([word.text for word in words])
    runs: list[Run] = []
    for number, word in enumerate(words):
        covered = sum(max(0, min(rule.right, word.right) - max(rule.left, word.left)) for rule in strokes)
        rise = (word.y - main.y) / main.size if word.size < 0.9 * main.size and number else 0
        script: Script = "super" if rise > 0.2 else "sub" if rise < -0.08 else ""
        run = Run(word.text, covered > 0.6 * (word.right - word.left) > 0, script)
        if number and abs(word.left - words[number - 1].right) > 0.12 * main.size:
            runs.append(Run(" ", run.is_struck and runs[-1].is_struck))
        elif number and words[number - 1].size < 0.9 * word.size and word.text[0].isalnum() and number == 1:
            runs.append(Run(" "))  # after the mark that opens a footnote
        runs.append(run)
    return inline.joined(runs)
