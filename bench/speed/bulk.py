"""Filling a large brain in bulk: vectors first and indexed once, then items by the code that ingestion uses."""

from collections.abc import Iterator

import numpy as np
import psycopg
from numpy.typing import NDArray

from bench.speed.texts import Texts
from recallq.wire.sources import Source
from recallq_shared.jobs import durable
from recallq_shared.sources.accept import Writer, accept_sources
from recallq_shared.sources.versions import draft
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.changes import changing
from recallq_shared.storage.database import SESSION, Connection, one
from recallq_shared.storage.parameters import as_json
from recallq_workers.embedding.halfvec import HalfVec
from recallq_workers.ingest import publishing
from recallq_workers.ingest.fragments import fragments_of
from recallq_workers.ingest.indexing import entry_of
from recallq_workers.jobs.vector_index import create_index

BATCH = 4096
SETTLED_AT_ONCE = 128
"""That statement is planned for a request's few sources, and its time grows with their square."""
DIMENSION = 384
SHARES = {"10%": 10, "1%": 100, "0.01%": 10_000}
"""Each is a metadata key that is true of one source in so many."""


def space_of(size: int) -> int:
    """Far above the IDs that the service gives out."""
    return 10**9 + size


def source_id(number: int) -> str:
    return f"f{number}"


def vectors_of(texts: Texts, size: int) -> Iterator[NDArray[np.float32]]:
    """Those of a brain, in batches."""
    return (texts.vectors(start, min(start + BATCH, size)) for start in range(0, size, BATCH))


def load_vectors(connection: Connection, texts: Texts, size: int) -> None:
    space = space_of(size)
    if not connection.execute("SELECT FROM vectors WHERE space_id = %s LIMIT 1", [space]).rowcount:
        with connection.cursor() as cursor, cursor.copy("COPY vectors FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["int8", "bytea", "bytea"])
            for number, vector in enumerate(vector for batch in vectors_of(texts, size) for vector in batch):
                copy.write_row((space, _digest(space, number), bytes(HalfVec(vector))))
    valid = "SELECT FROM pg_index WHERE indexrelid = to_regclass(%s) AND indisvalid"
    if not connection.execute(valid, [f"vectors_of_space_{space}"]).rowcount:
        create_index(connection, space, DIMENSION, size)


def fill(database_url: str, brain: str, texts: Texts, size: int) -> None:
    """The brain must exist. A load that was interrupted goes on from where it was."""
    with psycopg.connect(database_url, autocommit=True) as connection:
        load_vectors(connection, texts, size)
        for name, value in SESSION.items():
            connection.execute("SELECT set_config(%s, %s, false)", [name, value])
        brain_id, space = one(connection.execute("SELECT id FROM brains WHERE name = %s", [brain]))[0], space_of(size)
        connection.execute(
            "INSERT INTO spaces (id, brain_id, model, dimension, indexed) OVERRIDING SYSTEM VALUE"
            " VALUES (%s, %s, 'default', %s, true) ON CONFLICT (id) DO UPDATE SET brain_id = excluded.brain_id",
            [space, brain_id, DIMENSION],
        )
        connection.execute("UPDATE brains SET space_id = %s WHERE id = %s", [space, brain_id])
        loaded = read_brain_state(connection, brain_id).last_item
        for start in range(loaded, size, BATCH):
            _add(connection, brain_id, texts, range(start, min(start + BATCH, size)))
        if loaded < size:
            connection.execute("VACUUM ANALYZE")


def _digest(space: int, number: int) -> bytes:
    return space.to_bytes(8) + number.to_bytes(8)


def _add(connection: Connection, brain_id: int, texts: Texts, numbers: range) -> None:
    sources = [
        Source(id=source_id(n), title=title, text=text, metadata={key: n % every == 0 for key, every in SHARES.items()})
        for n, (title, text) in zip(numbers, texts.fragments(numbers.start, numbers.stop), strict=True)
    ]
    with changing(connection, brain_id) as change:
        head, entries = change.brain, []
        job_id = durable.create(connection, brain_id, "ingest")
        accepted = accept_sources(connection, head, Writer({}, trusted=False), sources, job_id)
        for number, source, stored in zip(numbers, sources, accepted, strict=True):
            version = draft(source, {}, trusted=False)
            version.source_id, version.version = stored.source_id, stored.version
            entry, _ = entry_of(fragments_of(source_id(number), version, [], named=True)[0], head.language)
            entry.digest = _digest(head.space.id, number)
            entries.append(entry)
        change.add(entries)
        dues = [{"source_id": stored.source_id, "version": 1, "settled": 0, "erasures": 0} for stored in accepted]
        for first in range(0, len(dues), SETTLED_AT_ONCE):
            some = as_json(dues[first : first + SETTLED_AT_ONCE])
            connection.execute(publishing.SETTLE, {"dues": some, "brain": brain_id, "epoch": change.epoch})
        connection.execute("DELETE FROM jobs WHERE id = %s", [job_id])
