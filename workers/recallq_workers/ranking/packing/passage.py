"""The best part of an item that is too big for the budget."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from recallq_shared.text.words import keywords, words
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing.offers import Span

_SENTENCE = re.compile(r"\S.*?(?:[.!?][\"')\]]?(?=\s)|[。！？]|$)", re.MULTILINE)
_LINE = re.compile(r"^[^\n]*\S", re.MULTILINE)
_WORD = re.compile(r"\S+")


def best_passage(text: str, question: Question, max_bytes: int, parts: Sequence[Span] | None = None) -> Span:
    """A span of at most `max_bytes` of the text's UTF-8, around the sentences that hold most of the question.

    `parts` are spans of characters to keep whole if they fit, in place of its sentences.
    """
    data = text.encode()
    if len(data) <= max_bytes:
        return 0, len(data)
    pieces = list(_pieces(text, max_bytes, parts)) if max_bytes >= 4 else []
    if not pieces:
        return 0, 0
    wanted = set(keywords(question.text, question.language))
    held = [wanted.intersection(words(data[start:end].decode(), question.language)) for start, end in pieces]
    spread = Counter(word for each in held for word in each)
    best, last = (-1.0, 0, 0), 0
    for first in range(len(pieces)):
        last = max(last, first)
        while last + 1 < len(pieces) and pieces[last + 1][1] - pieces[first][0] <= max_bytes:
            last += 1
        # Among equals, a window that opens on a match wins: what follows a match is more often the answer.
        worth = sum(1 / spread[word] for word in sorted(set().union(*held[first : last + 1]))) + 1e-6 * len(held[first])
        if worth > best[0]:
            best = (worth, first, last)
    _, first, last = best
    while first and pieces[last][1] - pieces[first - 1][0] <= max_bytes:
        first -= 1
    return pieces[first][0], pieces[last][1]


def _pieces(text: str, max_bytes: int, parts: Sequence[Span] | None) -> Iterator[Span]:
    """The parts, as byte spans. One that is too long gives its lines, a line its words, and a word its slices."""
    offset = done = 0
    for start, end in _fitting(text, parts or [each.span() for each in _SENTENCE.finditer(text)], max_bytes):
        first = offset + len(text[done:start].encode())
        offset, done = first + len(text[start:end].encode()), end
        yield first, offset


def _fitting(
    text: str, spans: Sequence[Span], max_bytes: int, finer: Sequence[re.Pattern[str]] = (_LINE, _WORD)
) -> Iterator[Span]:
    for start, end in spans:
        if len(text[start:end].encode()) <= max_bytes:
            yield start, end
        elif finer:
            smaller = [(start + each.start(), start + each.end()) for each in finer[0].finditer(text[start:end])]
            yield from _fitting(text, smaller, max_bytes, finer[1:])
        else:
            step = max(max_bytes // 16, 1)
            yield from ((at, min(at + step, end)) for at in range(start, end, step))
