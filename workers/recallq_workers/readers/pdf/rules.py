"""Drawn lines, which programs draw in pieces and not quite in line."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from recallq_workers.readers.pdf.page import Box

NEAR = 3.0


def continuous(level: Iterable[Box], near: float = NEAR) -> Iterator[Box]:
    """From the bottom up. Many programs draw each cell's border by itself."""
    rules = list(level)
    heights = distinct((rule.top for rule in rules), near)
    current: Box | None = None
    for y, left, right in sorted((heights[bisect_right(heights, r.top) - 1], r.left, r.right) for r in rules):
        if current and current.top == y and left <= current.right + near:
            current = current._replace(right=max(right, current.right))
            continue
        if current:
            yield current
        current = Box(left, y, right, y)
    if current:
        yield current


def distinct(positions: Iterable[float], near: float = NEAR) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > near:
            kept.append(position)
    return kept
