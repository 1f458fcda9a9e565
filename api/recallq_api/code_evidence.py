"""The file that a code item quotes."""

from recallq.wire.sources import EvidenceRequest
from recallq_api.auth import Access
from recallq_shared.code.catalog import Catalog
from recallq_shared.problems import invalid
from recallq_shared.storage.database import primary


def quoted_file(access: Access, asked: EvidenceRequest) -> str | None:
    """The file's text at the requested revision, or else in the newest snapshot."""
    repository, _, path = asked.source_id.partition(":")
    with primary().connection() as connection:
        catalog = Catalog(connection, access.brain.id, access.pin)
        found = catalog.matching(repository, asked.revision)
        # A revision can be published twice, and the span of one text would quote the other wrongly.
        texts = {catalog.file_text(each.id, path) for each in (found if asked.revision else found[:1])} - {None}
    if len(texts) > 1:
        advice = f"send a snapshot's ID instead, from `recallq repo list {repository}`"
        raise invalid("revision", f"was published more than once, with different texts of this file; {advice}")
    return next(iter(texts), None)
