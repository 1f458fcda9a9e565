"""Finding snapshots, and the files in them, as one caller may see them."""

from dataclasses import dataclass
from typing import Any

from recallq.wire.code import Snapshot
from recallq_shared.access.eligibility import in_scope
from recallq_shared.access.scopes import NamedScope
from recallq_shared.code.accept import unpacked
from recallq_shared.problems import invalid
from recallq_shared.storage.database import Connection, dict_rows, named_queries

SQL = named_queries(__file__)
LEAST_PREFIX = 7


@dataclass(frozen=True, slots=True)
class Listed:
    id: int
    rank: int
    """Higher for a newer snapshot of the repository."""
    of: int
    """How many snapshots the repository has."""
    snapshot: Snapshot


@dataclass(frozen=True, slots=True)
class Catalog:
    connection: Connection
    brain_id: int
    scope: NamedScope

    def newest_of_each(self, after: str, limit: int) -> list[Listed]:
        return self._listed("newest_of_each", after=after, limit=limit)

    def snapshots_of(self, repository: str, before: int | None = None, limit: int | None = None) -> list[Listed]:
        """Newest first."""
        return self._listed("snapshots_of", repository=repository, before=before, limit=limit)

    def by_id(self, snapshot_id: int) -> Listed | None:
        return next(iter(self._listed("by_id", id=snapshot_id)), None)

    def find(self, repository: str, name: str | None, field: str = "revision") -> Listed | None:
        return next(iter(self.matching(repository, name, field)), None)

    def matching(self, repository: str, name: str | None, field: str = "revision") -> list[Listed]:
        """The published snapshots with this ID or revision, or with one that starts so. Newest first."""
        published = [each for each in self.snapshots_of(repository) if each.snapshot.state == "searchable"]
        found = [each for each in published if name in (None, each.snapshot.id, each.snapshot.revision)]
        if not found and name and len(name) >= LEAST_PREFIX:
            found = [each for each in published if each.snapshot.id.startswith(name)]
            found += [each for each in published if each.snapshot.revision.startswith(name)]
            if len({each.snapshot.revision for each in found}) > 1:
                raise invalid(field, "is the start of more than one revision; give more of it")
        return found

    def file_text(self, snapshot_id: int, path: str) -> str | None:
        row = self.connection.execute(SQL["file"], [snapshot_id, path], binary=True).fetchone()
        return unpacked(row[0]).text if row else None

    def _listed(self, name: str, **params: Any) -> list[Listed]:
        visible = in_scope(self.scope, "s.scope")
        query = SQL[name].format(visible=SQL["visible"].format(in_scope=visible.sql))
        rows = dict_rows(self.connection, query, visible.params | params | {"brain": self.brain_id}, prepare=False)
        return [Listed(row.pop("number"), row.pop("rank"), row.pop("of"), Snapshot(**row)) for row in rows]
