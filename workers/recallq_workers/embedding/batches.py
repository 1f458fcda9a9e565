"""Embedding many texts a call at a time, so that each call's vectors can be stored before the next is paid for."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from cachetools import LRUCache

from recallq_shared.checkpoints import checkpoint
from recallq_shared.jobs.outages import OutageError
from recallq_shared.models import Remote, model_in_use
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import Space
from recallq_workers import embedding
from recallq_workers.embedding.failures import InternalServerError
from recallq_workers.embedding.halfvec import HalfVec

LOCAL_TEXTS = 48
"""For each of a local model's threads."""
MOST_TEXTS = 256
PROBE = "ready"
"""A text that any service takes, which tells a fault of the service from a fault of the texts."""
SUSPECT_TEXT_AFTER = 4
"""Some services answer 500 to a text that they cannot embed. That is looked into after this many waits in a row."""

_unstored: LRUCache[tuple[Space, bytes], HalfVec] = LRUCache(8 * MOST_TEXTS)
"""Vectors that were paid for and could not be stored, as when the database was down. The next try uses them."""
_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Batch:
    """By digest."""

    vectors: dict[bytes, HalfVec] = field(default_factory=dict)
    refused: list[bytes] = field(default_factory=list)


def texts_a_step(space: Space, waits: int) -> int:
    """A second or two of work, or one call. It shrinks while tries fail, in case the call was too much at once."""
    model = model_in_use(space.model)
    if isinstance(model, Remote):
        return max(min(model.max_batch, MOST_TEXTS) >> waits, 1)
    return min(LOCAL_TEXTS * embedding.threads(), MOST_TEXTS)


def embed(space: Space, texts: Mapping[bytes, str], waits: int = 0) -> Iterator[Batch]:
    """Store each batch before taking the next."""
    with _lock:
        kept = {digest: _unstored[space, digest] for digest in texts if (space, digest) in _unstored}
    if kept:
        yield from _until_stored(space, kept)
    wanted = [digest for digest in texts if digest not in kept]
    if wanted:
        # Before the first vector, so that no result is cached with a floor that is about to change.
        embedding.calibrate(space)
    for call in embedding.calls_for(space, [texts[digest] for digest in wanted]):
        checkpoint()
        yield from _embed_or_isolate(space, {digest: texts[digest] for digest in wanted[call]}, waits)


def _embed_or_isolate(space: Space, texts: dict[bytes, str], waits: int, *, again: bool = False) -> Iterator[Batch]:
    """If the service fails these texts and takes another, halve them until those at fault stand alone."""
    try:
        vectors = embedding.embed_passages(space, list(texts.values()))
    except ProblemError as problem:
        may_be_a_text = isinstance(problem, InternalServerError) and waits >= SUSPECT_TEXT_AFTER
        if isinstance(problem, OutageError) and not may_be_a_text:
            raise
    else:
        yield from _until_stored(space, dict(zip(texts, map(HalfVec, vectors), strict=True)))
        return
    embedding.embed_passages(space, [PROBE])
    if len(texts) > 1:
        pairs, half = list(texts.items()), len(texts) // 2
        for part in (pairs[:half], pairs[half:]):
            yield from _embed_or_isolate(space, dict(part), waits)
    elif again:
        yield Batch(refused=list(texts))
    else:
        # The service may have recovered between the call and the probe.
        yield from _embed_or_isolate(space, texts, waits, again=True)


def _until_stored(space: Space, vectors: dict[bytes, HalfVec]) -> Iterator[Batch]:
    with _lock:
        _unstored.update({(space, digest): vector for digest, vector in vectors.items()})
    yield Batch(vectors)
    with _lock:
        for digest in vectors:
            _unstored.pop((space, digest), None)
