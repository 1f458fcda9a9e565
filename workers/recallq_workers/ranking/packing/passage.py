"""The best part of an item that is too big for the budget."""

import re
from collections import Counter
from collections.abc import Iterator

from recallq_shared.text.words import keywords, words
from recallq_workers.ranking.findings import Question

_SENTENCE = re.compile(r"\S.*?(?:[.!?][\"')\]]?(?=\s)|[。！？]|$)", re.MULTILINE)
_WORD = re.compile(r"\S+")

Span = tuple[int, int]


def best_passage(text: str, question: Question, max_bytes: int) -> Span:
    """A span of at most `max_bytes` of the text's UTF-8, around the sentences that hold most of the question."""
    data = text.encode()
    if len(data) <= max_bytes:
        return 0, len(data)
    pieces = list(_pieces(text, max_bytes)) if max_bytes >= 4 else []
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


def _pieces(text: str, max_bytes: int) -> Iterator[Span]:
    """Sentences, as byte spans; the words of one that is too long; the slices of a word that is."""
    offset = done = 0
    for start, end in _character_spans(text, max_bytes):
        first = offset + len(text[done:start].encode())
        offset, done = first + len(text[start:end].encode()), end
        yield first, offset


def _character_spans(text: str, max_bytes: int) -> Iterator[Span]:
    step = max(max_bytes // 16, 1)
    for sentence in _SENTENCE.finditer(text):
        if len(sentence[0].encode()) <= max_bytes:
            yield sentence.span()
            continue
        for word in _WORD.finditer(text, *sentence.span()):
            size = len(word[0]) if len(word[0].encode()) <= max_bytes else step
            yield from ((at, min(at + size, word.end())) for at in range(word.start(), word.end(), size))
