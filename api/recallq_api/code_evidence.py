"""The file that a code item quotes."""

from recallq.wire.sources import EvidenceRequest
from recallq_api.auth import Access
from recallq_shared.code.catalog import Catalog
from recallq_shared.database import primary


def quoted_file(access: Access, asked: EvidenceRequest) -> str | None:
    """Its text at the revision that is asked for, or in the newest snapshot."""
    repository, _, path = asked.source_id.partition(":")
    with primary().connection() as connection:
        catalog = Catalog(connection, access.head.id, access.pin)
        listed = catalog.find(repository, asked.revision)
        return catalog.file_text(listed.id, path) if listed else None
