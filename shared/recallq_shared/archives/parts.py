"""An uploaded archive, kept in PostgreSQL until its job ends."""

from collections.abc import Iterator
from itertools import count
from uuid import UUID

from recallq_shared.problems import ProblemError
from recallq_shared.storage.database import Connection, named_queries, primary

SQL = named_queries(__file__)


def store(upload: UUID, position: int, body: bytes) -> None:
    primary().execute(SQL["store"], [upload, position, body])


def stored(connection: Connection, upload: UUID) -> Iterator[bytes]:
    for position in count():
        if (row := connection.execute(SQL["part"], [upload, position], binary=True).fetchone()) is None:
            return
        yield row[0]


def hand_over(connection: Connection, upload: UUID, job_id: str) -> None:
    connection.execute(SQL["hand_over"], [job_id, upload])


def drop(upload: UUID) -> None:
    """Delete an uploaded archive, unless it has been handed to a job."""
    primary().execute(SQL["drop"], [upload])


def forget_old_archives(connection: Connection) -> None:
    """Delete the archives of jobs that have ended, and of uploads whose API process died."""
    connection.execute(SQL["forget"])


def require_empty(connection: Connection, brain_id: int) -> None:
    if connection.execute(SQL["holds_anything"], {"brain": brain_id}).rowcount:
        detail = "This brain holds something, or has done. Import into a new brain, or erase this one first."
        raise ProblemError(409, "brain_not_empty", detail)
