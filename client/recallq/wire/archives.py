"""Moving a brain from one service to another."""

from recallq.wire.base import Reply

ARCHIVE_MEDIA_TYPE = "application/gzip"


class Imported(Reply):
    sources: int
    claims: int
    snapshots: int
    items: int
    """Fragments, claims and code facts, with those that only history shows."""
    embedded: int
    """The texts for which the archive had no vector that fits."""
