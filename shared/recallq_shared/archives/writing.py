"""Writing an archive from one snapshot of the database, with only one record in memory at a time."""

import zlib
from collections.abc import Generator, Iterator
from typing import Any, Literal

import msgspec
from psycopg.rows import dict_row

from recallq.wire.scope import Dimension
from recallq_shared.archives.records import FORMAT, TABLES, VERSION, End, File, Header, Record
from recallq_shared.erasure.log import digests_of
from recallq_shared.problems import ProblemError
from recallq_shared.settings import settings
from recallq_shared.storage.brains import BrainState, read_brain_state
from recallq_shared.storage.database import SESSION, Connection, connect, named_queries, one, primary

SQL = named_queries(__file__)
CHUNK_BYTES = 256 * 1024
MAX_EXPORTS = 4
_GZIP = 31
# Rows stay unread for as long as the archive's reader pauses, and the server must not take that for a partition.
EXPORT_SESSION = SESSION | {"tcp_user_timeout": "0"}


def archive_of(brain_id: int) -> Generator[bytes, None, None]:
    """The archive, in chunks. It opens a connection outside the pool, since a slow reader may hold it for long."""
    with connect(settings().database_url, "export", EXPORT_SESSION) as connection, connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        _take_a_place(connection, brain_id)
        brain = read_brain_state(connection, brain_id)
        gzip, chunk = zlib.compressobj(1, wbits=_GZIP), bytearray()
        records = _records(connection, brain)
        try:
            for record in records:
                chunk += gzip.compress(msgspec.json.encode(record) + b"\n")
                if len(chunk) >= CHUNK_BYTES:
                    yield _unless_erased(brain, chunk)
                    chunk.clear()
        finally:
            # A query that is streaming holds the connection's lock, which closing the connection waits for.
            records.close()
        yield _unless_erased(brain, chunk + gzip.flush())


def _take_a_place(connection: Connection, brain_id: int) -> None:
    """Otherwise one brain's slow readers could hold all of the server's connections."""
    if not any(one(connection.execute(SQL["take_place"], [place, brain_id]))[0] for place in range(MAX_EXPORTS)):
        detail = f"The brain is being exported {MAX_EXPORTS} times already. Try again when one of those has ended."
        raise ProblemError(429, "too_many_exports", detail, retry_after=5)


def _unless_erased(brain: BrainState, chunk: bytearray) -> bytes:
    """Raise if somebody erased during the export.

    Expiries do not count: the archive records them, and a brain with many would never finish exporting.
    """
    if not primary().execute(SQL["unerased"], [brain.id, brain.epoch]).rowcount:
        raise ProblemError(410, "result_erased", "Something in this brain was erased meanwhile. Export it again.")
    return bytes(chunk)


def _records(connection: Connection, brain: BrainState) -> Generator[Record, None, None]:
    digests = digests_of(connection, brain.id)
    yield Header(
        format=FORMAT,
        version=VERSION,
        epoch=brain.epoch,
        language=brain.language,
        require_scope=msgspec.convert(brain.require_scope, list[Dimension]),
        embedding=brain.space.model,
        dimension=brain.space.dimension,
        always_mean=brain.space.always_mean,
        needs_entry=brain.space.needs_entry,
        chosen=msgspec.convert(brain.chosen, list[Literal["embedding", "language"]]),
        cutter=brain.cutter,
        retention=brain.retention,
        erasure_key=digests.key,
    )
    count = 0
    for kind in TABLES:
        for row in _rows(connection, brain, digests.family, kind):
            yield kind(**row)
            count += 1
    yield End(records=count)


def _rows(connection: Connection, brain: BrainState, family: str, kind: type[Record]) -> Iterator[dict[str, Any]]:
    owners = {name: SQL[name] for name in ("sources", "snapshots", "manifests", "claims", "is_kept")}
    query = f"SELECT {', '.join(kind.__struct_fields__)} FROM ({SQL[TABLES[kind]].format(**owners)}) kept"
    with connection.cursor(row_factory=dict_row, binary=True) as cursor:
        for row in cursor.stream(query, {"brain": brain.id, "space": brain.space.id, "family": family}):
            yield row | {"file": msgspec.Raw(zlib.decompress(row["file"]))} if kind is File else row
