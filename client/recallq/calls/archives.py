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
    def import_archive(self, file: IO[bytes]) -> Steps[Imported]:
        """Fill this client's brain, which must be new or empty, from an archive."""
        headers = {"Content-Type": ARCHIVE_MEDIA_TYPE}
        return result_of((yield from self._exchange.work(self._path("import"), Imported, file=file, headers=headers)))
