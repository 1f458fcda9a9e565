"""Erasing snapshots, and pruning those that nothing uses."""

from collections.abc import Sequence

from psycopg.types.json import Jsonb

from recallq_shared.access.eligibility import belonging_to
from recallq_shared.access.scopes import NamedScope
from recallq_shared.claims.freshness import follow_repository
from recallq_shared.code.catalog import Listed
from recallq_shared.erasure.tombstones import column, erase_items
from recallq_shared.problems import ProblemError
from recallq_shared.storage.changes import Change
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
ERASED = ProblemError(410, "result_erased", "The snapshot has been erased. Publish it again if it is wanted.")


def erase_snapshots(change: Change, ids: Sequence[int]) -> None:
    """Their files and graphs go now. Their items are hidden now, and left to the purge."""
    if not ids:
        return
    change.erased.snapshots += len(ids)
    erase_items(change, column(change, SQL["items"], ids=list(ids)))
    params = {"brain": change.brain.id, "ids": list(ids), "error": Jsonb(ERASED.document())}
    repositories = [name for (name,) in change.connection.execute(SQL["repositories"], params)]
    for step in ("parts", "jobs", "reports", "snapshots", "has_code"):
        change.connection.execute(SQL[step], params)
    for repository in repositories:
        follow_repository(change, repository)


def snapshots_within(change: Change, scope: NamedScope) -> dict[int, tuple[str, str]]:
    """The repository and the key of each snapshot that belongs to a scope, such as one user's, by its ID."""
    own = belonging_to(scope, "scope")
    rows = change.connection.execute(SQL["belonging_to"].format(own.sql), own.params | {"brain": change.brain.id})
    return {id: (repository, key) for id, repository, key in rows}


def unused(connection: Connection, brain_id: int, snapshots: Sequence[Listed], keep: int) -> list[Listed]:
    """Of a repository's snapshots, newest first: those past `keep` that no manifest, claim or job needs."""
    older = [each for at, each in enumerate(snapshots) if at >= keep or each.snapshot.state != "searchable"]
    used = {row[0] for row in connection.execute(SQL["used"], {"brain": brain_id, "ids": [each.id for each in older]})}
    return [each for each in older if each.id not in used]
