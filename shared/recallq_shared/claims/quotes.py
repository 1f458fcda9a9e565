"""Finding cited text in a later version of its source. Nothing here does I/O."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Literal, NamedTuple

Extent = Literal["source", "message", "span", "code"]
Texts = Mapping[str | None, bytes]
"""A version's UTF-8: a document's under None, a conversation's by message ID."""


class QuoteRange(NamedTuple):
    message_id: str | None
    start: int
    end: int


class Traced(NamedTuple):
    intact: bool
    places: list[QuoteRange]
    """Where the text is found now. It can be found and yet not be intact, as when a cited message has grown."""


def text_digest(text: bytes) -> bytes:
    return hashlib.blake2b(text, digest_size=16).digest()


def places_of(extent: Extent, cited: QuoteRange, texts: Texts) -> list[QuoteRange]:
    return [QuoteRange(name, 0, len(text)) for name, text in texts.items()] if extent == "source" else [cited]


def trace(extent: Extent, cited: QuoteRange, then: Texts, now: Texts) -> Traced:
    """Find cited text in a new version. Moved text is intact; a whole source or message is not if it has grown."""
    renamed = {text: name for name, text in now.items()}
    intact, found = True, []
    for place in places_of(extent, cited, then):
        before = then[place.message_id]
        name = place.message_id
        if now.get(name) != before:
            name = renamed.get(before, name)
        after = now.get(name, b"")
        start = place.start if after == before else _moved_to(place, before, after)
        if start is not None:
            found.append(QuoteRange(name, start, start + place.end - place.start))
        intact &= start is not None if extent == "span" else after == before
    return Traced(intact, found)


def _moved_to(place: QuoteRange, before: bytes, after: bytes) -> int | None:
    """Where the cited text is now.

    None if it occurs fewer times than before, since the copy that went may be the cited one.
    """
    quote = before[place.start : place.end]
    edges = _continues(before, place.start, -1), _continues(before, place.end - 1, 1)
    count = earlier = 0
    for start in _occurrences(quote, before, edges):
        count, earlier = count + 1, earlier + (start < place.start)
    if sum(1 for _ in _occurrences(quote, after, edges)) < count:
        return None
    return next(islice(_occurrences(quote, after, edges), earlier, None), None)


def _occurrences(quote: bytes, text: bytes, edges: tuple[bool, bool]) -> Iterator[int]:
    """Where the quote occurs with the word boundaries that it had: `port 80` does not occur in `port 8080`."""
    start = text.find(quote) if quote else -1
    while start >= 0:
        fits = (_continues(text, start, -1), _continues(text, start + len(quote) - 1, 1)) == edges
        if fits:
            yield start
        start = text.find(quote, start + (len(quote) if fits else max(len(quote) // 16, 1)))


def _continues(text: bytes, at: int, step: int) -> bool:
    """Whether the word or number at this byte goes on in that direction."""
    here, beside, beyond = (text[n : n + 1] if n >= 0 else b"" for n in (at, at + step, at + 2 * step))
    return here.isalnum() and (beside.isalnum() or (here.isdigit() and beside in b".," and beyond.isdigit()))
