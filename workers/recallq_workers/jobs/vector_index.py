"""Giving a large space its approximate index, while it goes on serving."""

from collections.abc import Iterator
from contextlib import contextmanager

from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.settings import settings
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.database import Connection, connect, one, primary
from recallq_shared.storage.sessions import is_pooled

_LOCK = 0x686E_7377
_GRAPH_BYTES_EACH = 900
MAX_MEMORY_MB = 2048
_PAUSE_SECONDS = 5
_GROWTH_FACTOR = 4
"""Building an index costs half as much as inserting into one, so the build waits for a pause in writing, or until the
brain is this many times the threshold.
"""


def index_name(space_id: int) -> str:
    return f"vectors_of_space_{space_id}"


def build_index(step: Step) -> More | Finished:
    with primary().connection() as connection:
        brain = read_brain_state(connection, step.brain_id)
        query = "SELECT id, dimension FROM spaces WHERE id = %s AND NOT indexed"
        space = connection.execute(query, [step.payload["space"]]).fetchone()
        latest = "SELECT FROM epochs WHERE brain_id = %s AND epoch = %s AND at > now() - %s * interval '1 second'"
        is_busy = connection.execute(latest, [brain.id, brain.epoch, _PAUSE_SECONDS]).rowcount
    if space is None:
        return Finished()
    if is_busy and brain.last_item < _GROWTH_FACTOR * settings().vector_index_from:
        return More(0, 1, after_seconds=1)
    space_id, dimension = space
    with _sole_builder() as own:
        if own is None:
            return More(0, 1, after_seconds=2)
        create_index(own, space_id, dimension, brain.last_item)
        own.execute("UPDATE spaces SET indexed = true WHERE id = %s", [space_id])
    return Finished()


def index_digests(_step: Step) -> More | Finished:
    """Build the index that migration 0010 leaves to a job where `items` is large."""
    with _sole_builder() as own:
        if own is None:
            return More(0, 1, after_seconds=2)
        is_built = "SELECT FROM pg_index WHERE indexrelid = to_regclass('items_by_digest_and_brain') AND indisvalid"
        if not own.execute(is_built).rowcount:
            own.execute("DROP INDEX CONCURRENTLY IF EXISTS items_by_digest_and_brain")
            own.execute("CREATE INDEX CONCURRENTLY items_by_digest_and_brain ON items (digest, (brain_id + 0))")
        own.execute("DROP INDEX CONCURRENTLY IF EXISTS items_by_digest")
    return Finished()


@contextmanager
def _sole_builder() -> Iterator[Connection | None]:
    """A connection to build on, or None while another build runs. Two concurrent builds on one table would deadlock."""
    url = settings().database_url
    with connect(url, "index") as own:
        if not is_pooled(own):
            yield own if one(own.execute(f"SELECT pg_try_advisory_lock({_LOCK})"))[0] else None
            return
        # Behind a pooler only a transaction can hold a lock, and the build must run outside one. The query has no
        # parameter, because one that has keeps its snapshot, which the build would wait for.
        with connect(url, "index", {"idle_in_transaction_session_timeout": "0"}) as holder, holder.transaction():
            yield own if one(holder.execute(f"SELECT pg_try_advisory_xact_lock({_LOCK})"))[0] else None


def create_index(connection: Connection, space_id: int, dimension: int, vectors: int) -> None:
    # A graph that outgrows this memory is built on disk, many times slower.
    megabytes = min(64 + vectors * (2 * dimension + _GRAPH_BYTES_EACH) // 2**20, MAX_MEMORY_MB)
    if not is_pooled(connection):
        connection.execute(f"SET maintenance_work_mem = '{megabytes}MB'")
    # Behind a pooler, a statement outside a transaction has the server's own search path.
    (schema,) = one(
        connection.execute("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'")
    )
    # A build that was interrupted leaves an invalid index behind.
    connection.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {index_name(space_id)}")
    connection.execute(
        f"CREATE INDEX CONCURRENTLY {index_name(space_id)} ON vectors"
        f" USING hnsw ((embedding::{schema}.halfvec({dimension})) {schema}.halfvec_ip_ops) WHERE space_id = {space_id}"
    )
