"""The numbers that count the lines of a judgment, a bill or a manuscript, and are no part of its sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from recallq_workers.readers.pdf.page import Line, Page

_STEPS = (1, 5, 10)
_LINES_OF_FORM = 20
"""Paper for pleadings and depositions has at least so many numbers on each page, beside text or not."""
_SENTENCE_BREAK = re.compile(r"\w[.?!,;] \w|[。、，].")
_QUESTION_OR_ANSWER = re.compile(r"[QA](?:[.:]|$)")


def remove_line_numbers(pages: Sequence[Page]) -> None:
    """One page of running text shows where they stand on the pages that have too little to tell."""
    found = [(page, numbers) for page in pages for numbers in _stacks(page) if _stand_apart(numbers, page)]
    sure = [numbers for page, numbers in found if _count_lines(numbers, page)]
    places = {(round(edge), n[-1].size) for n in sure for edge in (n[-1].left, n[-1].right)}
    for page, numbers in found:
        if any((round(edge), numbers[-1].size) in places for edge in (numbers[-1].left, numbers[-1].right)):
            page.lines = [line for line in page.lines if line not in numbers]


def _stacks(page: Page) -> Iterator[list[Line]]:
    """Numbers that stand one above the other, and rise in even steps."""
    stacks: list[list[Line]] = []
    for line in sorted((e for e in page.lines if e.text.isdecimal() and len(e.text) < 6), key=lambda e: e.left):
        if stacks and line.left < stacks[-1][0].right:
            stacks[-1].append(line)
        else:
            stacks.append([line])
    for stack in stacks:
        stack.sort(key=lambda line: -line.y)
        yield from [stack] * (len(stack) == 1)
        for step, alike in groupby(pairwise(stack), key=lambda pair: int(pair[1].text) - int(pair[0].text)):
            run = list({line: None for pair in alike for line in pair})
            if step in _STEPS and int(run[0].text) % step == 0 and 4 * len(run) >= len(stack):
                yield run


def _stand_apart(numbers: list[Line], page: Page) -> bool:
    """No text runs through their column, and no name heads it, as `No.` does in a table."""
    left, right, size = min(n.left for n in numbers), max(n.right for n in numbers), numbers[0].size
    in_column = (line for line in page.lines if line.left < right and left < line.right and line not in numbers)
    return not any(
        numbers[-1].y <= line.y <= numbers[0].y + (3.2 * size if line.right - line.left < 4 * size else 0)
        for line in in_column
    )


def _count_lines(numbers: list[Line], page: Page) -> bool:
    """The numbers of a list or of a table's rows stand beside items, and these beside any line at all."""
    step = int(numbers[1].text) - int(numbers[0].text) if len(numbers) > 1 else 0
    if len(numbers) < (4 if step == 1 else 3):
        return False
    near = [line for line in page.lines if numbers[-1].y - 3 <= line.y <= numbers[0].y + 3 and line not in numbers]
    level = [[line for line in near if abs(line.y - number.y) < 0.45 * line.size] for number in numbers]
    beside = [
        min(row, key=lambda line: max(line.left - number.right, number.left - line.right))
        for number, row in zip(numbers, level, strict=True)
        if row
    ]
    if not beside:
        return False
    if len(numbers) >= _LINES_OF_FORM and numbers[0].text == "1":
        is_even = len({round((upper.y - lower.y) / 3) for upper, lower in pairwise(numbers)}) < 3
        is_examination = sum(bool(_QUESTION_OR_ANSWER.match(line.text)) for line in beside) > 3
        if is_even and (is_examination or len(beside) < 0.8 * len(numbers)):
            return True
    left, right = min(line.left for line in beside), max(line.right for line in beside)
    text = sorted((line for line in near if line.left < right and left < line.right), key=lambda line: -line.y)
    if step > 1:
        counted = (len(numbers) - 1) * step + 1
        is_text = 2 * sum(len(line.text) > 15 for line in text) > len(text)
        return is_text and abs(len({round(line.y) for line in text}) - counted) <= 0.1 * counted
    wrapped = sum(
        upper.right - left > max(0.7 * (right - left), 12 * upper.size)
        and upper.text[-1] not in ".?!:;。"
        and lower.text[0].isalpha()
        and not lower.text[0].isupper()
        for upper, lower in pairwise(beside)
    )
    is_sentences = sum(bool(_SENTENCE_BREAK.search(line.text)) for line in beside) > 0.15 * len(beside)
    # The rows of a table have further cells. Those of a page's second column are as wide as the first.
    has_cells = 2 * sum(any(e not in beside and len(e.text) < 20 and not e.text.isdecimal() for e in r) for r in level)
    return wrapped >= 0.25 * len(beside) and is_sentences and has_cells < len(beside) > 0.7 * len(text)
