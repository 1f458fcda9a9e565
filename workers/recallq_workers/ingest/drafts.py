"""Embedding a large source over several steps, so that other brains get their turns and a restart loses one step."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from recallq_shared.storage.brains import Space
from recallq_shared.storage.changes import NewItem
from recallq_shared.storage.database import Connection, named_queries
from recallq_workers.embedding.halfvec import HalfVec, from_wire
from recallq_workers.ingest.describe import embedded_text
from recallq_workers.ingest.indexing import StaleError, digest_of_text, embed_missing, passage_of, unembedded

SQL = named_queries(__file__)
STEP_CHARS = 512 * 1024


def embed_ahead(connection: Connection, space: Space, source: int, erasures: int, items: Sequence[NewItem]) -> bool:
    """Embed one step's worth and return True, unless no more than that is left to do."""
    texts = {digest_of_text(text): text for text in map(embedded_text, map(passage_of, items))}
    drafted = {digest for (digest,) in connection.execute(SQL["held"], [source, space.id])}
    left = [digest for digest in unembedded(connection, space, texts) if digest not in drafted]
    count = sum(total <= STEP_CHARS for total in accumulate(len(texts[digest]) for digest in left))
    if count == len(left):
        return False
    vectors = embed_missing(connection, space, {digest: texts[digest] for digest in left[:count]})
    with connection.transaction(), connection.cursor() as cursor:
        if not cursor.execute(SQL["unerased"], [source, erasures]).rowcount:
            raise StaleError
        cursor.executemany(SQL["add"], [(source, space.id, digest, vectors[digest]) for digest in sorted(vectors)])
    return True


def read(connection: Connection, space: Space, source: int) -> dict[bytes, HalfVec]:
    rows = connection.execute(SQL["read"], [source, space.id], binary=True)
    return {digest: HalfVec(from_wire(sent).astype(np.float32)) for digest, sent in rows}


def drop(connection: Connection, sources: list[int]) -> None:
    connection.execute(SQL["drop"], [sources])
