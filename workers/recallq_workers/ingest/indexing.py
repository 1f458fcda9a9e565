"""Making items recallable: the slow part outside any transaction, then one short change."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec

from recallq_shared.jobs import durable
from recallq_shared.settings import settings
from recallq_shared.storage.brains import Head, Space
from recallq_shared.storage.changes import Change, Entry, NewItem, changing
from recallq_shared.storage.database import Connection, named_queries
from recallq_workers import embedding
from recallq_workers.embedding.halfvec import HalfVec
from recallq_workers.ingest.describe import describe
from recallq_workers.ingest.passages import Passage

SQL = named_queries(__file__)
MAX_INDEXED_DIMENSION = 4000


class StaleError(Exception):
    """What the work was prepared against has changed since. Nothing was written; prepare it again."""


@dataclass(frozen=True, slots=True)
class Prepared:
    head: Head
    entries: list[Entry]
    vectors: dict[bytes, HalfVec]
    """By digest, for the texts that the space lacked."""


def passage_of(item: NewItem) -> Passage:
    recorded = item.recorded or {}
    return Passage(
        text=item.text,
        source=item.source_key,
        position=item.position,
        title=item.title,
        heading=item.heading,
        speaker=item.speaker,
        occurred_at=item.occurred_at,
        in_conversation=item.message_id is not None,
        aliases=tuple(recorded.get("aliases", ())),
        labels=recorded.get("labels", ""),
        relations=tuple(map(tuple, recorded.get("relations", ()))),
    )


def digest_of_text(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def entry_of(item: NewItem, language: str) -> tuple[Entry, str]:
    """The item as the index keeps it, and the text whose vector stands for it."""
    described = describe(passage_of(item), language)
    body = msgspec.msgpack.encode((described.terms, described.mentions))
    digest = digest_of_text(described.embedded_text)
    return Entry(item, described.terms, described.length, body, digest), described.embedded_text


def prepare(
    connection: Connection, head: Head, items: Sequence[NewItem], drafted: Mapping[bytes, HalfVec] | None = None
) -> Prepared:
    described = [entry_of(item, head.language) for item in items]
    texts = {entry.digest: text for entry, text in described}
    vectors = {digest: vector for digest, vector in (drafted or {}).items() if texts.pop(digest, None)}
    return Prepared(head, [entry for entry, _ in described], vectors | embed_missing(connection, head.space, texts))


def unembedded(connection: Connection, space: Space, digests: Collection[bytes]) -> list[bytes]:
    held = {digest for (digest,) in connection.execute(SQL["vectors_held"], [space.id, list(digests)])}
    return [digest for digest in digests if digest not in held]


def embed_missing(connection: Connection, space: Space, texts: dict[bytes, str]) -> dict[bytes, HalfVec]:
    missing = unembedded(connection, space, texts)
    vectors = embedding.embed_passages(space, [texts[digest] for digest in missing]) if missing else ()
    return dict(zip(missing, map(HalfVec, vectors), strict=True))


def store_vectors(connection: Connection, space: Space, vectors: dict[bytes, HalfVec]) -> None:
    # In one order everywhere, or two writers of the same texts could deadlock.
    rows = [(space.id, digest, vectors[digest]) for digest in sorted(vectors)]
    with connection.cursor() as cursor:
        cursor.executemany(SQL["add_vector"], rows)


@contextmanager
def publishing(connection: Connection, prepared: Prepared) -> Iterator[Change]:
    """A change in which the prepared entries can be added. If it raises, their vectors are rolled back too."""
    before = prepared.head
    with connection.transaction():
        # Before the brain's lock, because an approximate index makes these the slowest of the writes.
        store_vectors(connection, before.space, prepared.vectors)
        with changing(connection, before.id) as change:
            head = change.head
            if (head.generation, head.language, head.space.id) != (before.generation, before.language, before.space.id):
                raise StaleError
            # A purge may have taken a vector that was there when it was looked for.
            if unembedded(connection, head.space, {entry.digest for entry in prepared.entries}):
                raise StaleError
            yield change
            index_when_large(connection, head.id, head.space, change.last_item)


def index_when_large(connection: Connection, brain_id: int, space: Space, items: int) -> None:
    if not space.indexed and items >= settings().vector_index_from and space.dimension <= MAX_INDEXED_DIMENSION:
        durable.create_once(connection, brain_id, "index_vectors", {"space": space.id})
