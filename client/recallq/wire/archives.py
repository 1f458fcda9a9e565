"""Moving a brain from one service to another."""

from recallq.wire.base import Reply
from recallq.wire.erasure import Erased

ARCHIVE_MEDIA_TYPE = "application/gzip"


class Imported(Reply):
    sources: int
    claims: int
    snapshots: int
    items: int
    """Fragments, claims and code facts, with those that only history shows."""
    embedded: int
    """The texts for which the archive had no vector that fits."""
    erased: Erased = Erased()
    """Of what the archive holds, this was left out, because it has been erased since."""
