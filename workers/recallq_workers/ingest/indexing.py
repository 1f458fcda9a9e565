"""Making items recallable: the slow part outside any transaction, then one short change."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import msgspec

from recallq_shared.checkpoints import checkpoint
from recallq_shared.jobs import durable
from recallq_shared.settings import settings
from recallq_shared.sources.roles import role_of
from recallq_shared.storage.brains import BrainState, Space
from recallq_shared.storage.changes import Change, Entry, NewItem, changing_in_transaction
from recallq_shared.storage.database import Connection, named_queries
from recallq_workers import embedding
from recallq_workers.embedding.halfvec import HalfVec, HalfVecArray
from recallq_workers.index.profile import profile_terms
from recallq_workers.index.standing import standing_term
from recallq_workers.ingest.describe import describe
from recallq_workers.ingest.passages import Passage

SQL = named_queries(__file__)
MAX_INDEXED_DIMENSION = 4000
ITEM_COLUMNS = ", ".join(f"i.{name}" for name in NewItem.__struct_fields__)
"""Those of a row `i` of `items` that make a `NewItem`."""


class StaleError(Exception):
    """What the work was prepared against has changed since. Nothing was written; prepare it again."""


@dataclass(frozen=True, slots=True)
class Prepared:
    brain: BrainState
    entries: list[Entry]
    texts: dict[bytes, str]
    """What is embedded for the entries, by digest."""
    vectors: dict[bytes, HalfVec] | None = None
    """For the texts that the space lacked. None if the vectors are to follow."""


def passage_of(item: NewItem) -> Passage:
    recorded = item.recorded or {}
    return Passage(
        text=item.text,
        source=item.source_key,
        position=item.position,
        title=item.title,
        heading=item.heading,
        speaker=item.speaker,
        role=role_of(item.speaker, (item.attribution or {}).get("role")),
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
    checkpoint()
    described = describe(passage_of(item), language)
    terms = described.terms | profile_terms(item) | ({standing_term(item.scope): 1} if item.standing else {})
    body = msgspec.msgpack.encode((terms, described.mentions))
    digest = digest_of_text(described.embedded_text)
    return Entry(item, terms, described.length, body, digest), described.embedded_text


def prepare(brain: BrainState, items: Sequence[NewItem]) -> Prepared:
    """For publishing the words at once. The vectors follow: see `vectors.py`."""
    described = [entry_of(item, brain.language) for item in items]
    return Prepared(brain, [entry for entry, _ in described], {entry.digest: text for entry, text in described})


def with_vectors(prepared: Prepared, lacking: Collection[bytes]) -> Prepared:
    """For publishing words and vectors in one change. `lacking` is from `lacking_vectors`."""
    texts = [prepared.texts[digest] for digest in lacking]
    if texts:
        embedding.calibrate(prepared.brain.space)
    vectors = embedding.embed_passages(prepared.brain.space, texts) if texts else ()
    return replace(prepared, vectors=dict(zip(lacking, map(HalfVec, vectors), strict=True)))


def lacking_vectors(connection: Connection, space: Space, digests: Collection[bytes]) -> list[bytes]:
    if not digests:
        return []
    held = {digest for (digest,) in connection.execute(SQL["vectors_held"], [space.id, list(digests)])}
    return [digest for digest in digests if digest not in held]


def store_vectors(connection: Connection, space: Space, vectors: Mapping[bytes, HalfVec]) -> None:
    # Always in the same order, or two writers of the same texts could deadlock.
    if digests := sorted(vectors):
        connection.execute(SQL["add_vectors"], [space.id, digests, HalfVecArray([vectors[each] for each in digests])])


def await_vectors(connection: Connection, brain_id: int, space: Space, items: Sequence[int]) -> int:
    """List those of the items that lack a vector as `unembedded`, and return how many. Hold the brain's lock."""
    asked = {"brain": brain_id, "space": space.id, "items": list(items)}
    return connection.execute(SQL["await_vectors"], asked).rowcount if items else 0


@contextmanager
def publishing(connection: Connection, prepared: Prepared) -> Iterator[Change]:
    """A change in which the prepared entries can be added. If it raises, their vectors are rolled back too."""
    before, vectors = prepared.brain, prepared.vectors
    with connection.transaction():
        # Before the brain's lock, because an approximate index makes these the slowest of the writes.
        store_vectors(connection, before.space, vectors or {})
        with changing_in_transaction(connection, before.id) as change:
            now = change.brain
            if (now.generation, now.language, now.space.id) != (before.generation, before.language, before.space.id):
                raise StaleError
            # A purge may have taken a vector that was there when it was looked for.
            if vectors is not None and lacking_vectors(connection, now.space, prepared.texts.keys() - vectors.keys()):
                raise StaleError
            yield change
            if vectors is None:
                await_vectors(connection, now.id, now.space, range(now.last_item + 1, change.last_item + 1))
            index_when_large(connection, now.id, now.space, change.last_item)


def wants_index(space: Space, items: int) -> bool:
    return not space.indexed and items >= settings().vector_index_from and space.dimension <= MAX_INDEXED_DIMENSION


def index_when_large(connection: Connection, brain_id: int, space: Space, items: int) -> None:
    if wants_index(space, items):
        durable.create_once(connection, brain_id, "index_vectors", {"space": space.id})
