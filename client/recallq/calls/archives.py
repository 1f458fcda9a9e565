"""Moving a brain. An archive is streamed, so its size is no concern, and neither call is retried."""

from typing import IO

from recallq.binding import call
from recallq.calls.base import Base
from recallq.exchange import Steps, result_of
from recallq.wire.archives import ARCHIVE_MEDIA_TYPE, Imported


class ArchiveCalls(Base):
    @call
    def export_archive(self, file: IO[bytes]) -> Steps[None]:
        """Write the whole brain, vectors included, to a binary file."""
        yield from self._exchange.send("GET", self._path("export"), into=file)

    @call
    def import_archive(self, file: IO[bytes], *, revive: bool = False) -> Steps[Imported]:
        """Fill this client's brain, which must be new or empty, from an archive.

        What has been erased since the archive was written is left out, unless `revive` is set.
        """
        headers, params = {"Content-Type": ARCHIVE_MEDIA_TYPE}, {"revive": revive or None}
        job = yield from self._exchange.work(self._path("import"), Imported, file=file, headers=headers, params=params)
        return result_of(job)
