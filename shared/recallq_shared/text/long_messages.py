"""A long message is mostly something pasted, with the writer's own words before it or after it."""

from collections.abc import Iterator, Sequence

from recallq.wire.base import size_of
from recallq_shared.text.sentences import Span, sentence_spans

_GREETING_CHARS = 20
"""A paragraph this short, such as "Thanks!", is not yet what the writer has to say."""


def telling_parts(text: str, size: int) -> str:
    """A text that is over `size` bytes, cut to its opening, the questions nearest to its ends, and its close."""
    if size_of(text) <= size:
        return text
    spans, share = sentence_spans(text), size // 3 - 1
    first, last = _paragraph(text, spans, share), _paragraph(text, spans[::-1], share)[::-1]
    opening = text[first[0][0] : first[-1][1]] if first else ""
    close = text[last[0][0] : last[-1][1]] if last else ""
    between = spans[len(first) : len(spans) - len(last)]
    questions = [text[start:end] for start, end in sorted(_questions(text, between, share))]
    parts = [opening.encode()[:share], " ".join(questions).encode(), close.encode()[-share:]]
    return "\n".join(part.decode(errors="ignore") for part in parts if part)


def _paragraph(text: str, spans: Sequence[Span], size: int) -> list[Span]:
    """From one end of the text, the first sentence, and those of its paragraph that fit."""
    kept = list(spans[:1])
    for span in spans[1:]:
        (start, end), gap = sorted((kept[0], span)), sorted((kept[-1], span))
        has_ended = text.count("\n", gap[0][1], gap[1][0]) > 1 and sum(b - a for a, b in kept) > _GREETING_CHARS
        if has_ended or size_of(text[start[0] : end[1]]) > size:
            break
        kept.append(span)
    return kept


def _questions(text: str, spans: Sequence[Span], size: int) -> Iterator[Span]:
    for start, end in sorted(spans, key=lambda span: min(span[0], len(text) - span[1])):
        if text[end - 1] in "?？؟" and (needed := size_of(text[start:end]) + 1) <= size:
            size -= needed
            yield start, end
