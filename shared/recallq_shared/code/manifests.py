"""Manifests: which snapshot of each repository stands for an environment."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from recallq.wire.code import HEAD, MAX_MANIFEST_SNAPSHOTS, DeploymentState, Manifest, ManifestEntry, NewManifest
from recallq_shared.access.eligibility import in_scope
from recallq_shared.access.scopes import NamedScope
from recallq_shared.code.catalog import Catalog
from recallq_shared.problems import invalid
from recallq_shared.storage.changes import changing, item_key, lock_brain
from recallq_shared.storage.database import Connection, named_queries, one

SQL = named_queries(__file__)


@dataclass(frozen=True, slots=True)
class Member:
    """A snapshot in a manifest, with the state of its graph."""

    id: int
    key: str
    repository: str
    revision: str
    state: DeploymentState
    fault: Literal["missing", "damaged"] | None
    generation: int | None
    analyser: int | None
    verified_at: datetime | None
    left_out: int
    """How many files its coverage names."""


@dataclass(frozen=True, slots=True)
class Selected:
    """A manifest as far as the caller may see it."""

    key: str
    environment: str | None
    created_at: datetime | None
    epoch: int
    erased: int
    """How many of its snapshots have been erased since."""
    members: list[Member]

    def shown(self) -> Manifest:
        entries = [
            ManifestEntry(
                repository=member.repository, snapshot=member.key, revision=member.revision, state=member.state
            )
            for member in self.members
        ]
        return Manifest(id=self.key, environment=self.environment, snapshots=entries, created_at=self.created_at)


@dataclass(frozen=True, slots=True)
class Manifests:
    """The manifests that a brain had at an epoch."""

    connection: Connection
    brain_id: int
    epoch: int
    scope: NamedScope

    def head(self) -> Selected:
        return Selected(HEAD, None, None, self.epoch, 0, self._members("head_entries"))

    def named(self, key: str) -> Selected | None:
        return self.head() if key == HEAD else next(iter(self._select("named", key=key)), None)

    def current(self, environment: str) -> Selected | None:
        return next(iter(self.manifests_of(environment, None, 1)), None)

    def manifests_of(self, environment: str, before: int | None, limit: int) -> list[Selected]:
        return self._select("manifests_of", environment=environment, before=before, limit=limit)

    def current_of_each(self, after: str = "", limit: int | None = None) -> list[Selected]:
        return self._select("current_of_each", after=after, limit=limit)

    def chosen(self, manifest: str | None, environment: str | None) -> Selected | None:
        """The manifest that a request means. None if its environment has none."""
        if manifest is None:
            return self.current(environment) if environment and environment != HEAD else self.head()
        if (found := self.named(manifest)) is None:
            raise invalid("manifest", f"names no manifest of this {'environment' if environment else 'brain'}")
        return found

    def _select(self, name: str, **params: object) -> list[Selected]:
        params |= {"brain": self.brain_id, "epoch": self.epoch, "within": self.scope.get("environment")}
        rows = self.connection.execute(SQL[name].format(known=SQL["known"]), params).fetchall()
        return [
            Selected(key, environment, created_at, epoch, erased, self._members("listed_entries", manifest=number))
            for number, key, environment, created_at, epoch, erased in rows
        ]

    def _members(self, entries: str, **params: object) -> list[Member]:
        visible = in_scope(self.scope, "s.scope")
        query = SQL["members"].format(entries=SQL[entries].format(in_scope=visible.sql))
        params |= visible.params | {"brain": self.brain_id, "epoch": self.epoch}
        return [Member(*row) for row in self.connection.execute(query, params)]


def add_manifest(
    connection: Connection, brain_id: int, pin: NamedScope, environment: str, sent: NewManifest
) -> Manifest:
    """Make a manifest the environment's current one. If the current one has the same entries, nothing changes."""
    with connection.transaction():
        brain = lock_brain(connection, brain_id)
        catalog, entries = Catalog(connection, brain_id, pin), {}
        for position, entry in enumerate(sent.snapshots):
            field = f"snapshots[{position}].{'snapshot' if entry.snapshot else 'repository'}"
            if (listed := catalog.find(entry.repository, entry.snapshot, field)) is None:
                raise invalid(field, _not_published(catalog, entry.repository))
            entries[listed.id] = (listed.snapshot.id, entry.state)
        current = Manifests(connection, brain_id, brain.epoch, pin).current(environment)
        if current and sent.keep_others:
            named = {entry.repository for entry in sent.snapshots}
            entries |= {m.id: (m.key, m.state) for m in current.members if m.repository not in named}
        if len(entries) > MAX_MANIFEST_SNAPSHOTS:
            raise invalid("snapshots", f"would make a manifest of more than {MAX_MANIFEST_SNAPSHOTS} snapshots")
        if current and not current.erased and entries == {m.id: (m.key, m.state) for m in current.members}:
            return current.shown()
        with changing(connection, brain_id) as change:
            key = item_key(environment, sorted(entries.values()), change.epoch)
            manifest_id = one(connection.execute(SQL["add"], [brain_id, key, environment, len(entries), change.epoch]))[
                0
            ]
            connection.execute(
                SQL["add_entries"], [manifest_id, list(entries), [state for _, state in entries.values()]]
            )
        added = Manifests(connection, brain_id, change.epoch, pin).named(key)
        assert added is not None
        return added.shown()


def _not_published(catalog: Catalog, repository: str) -> str:
    if catalog.find(repository, None) is None:
        return f"names no published snapshot of {repository}; see `recallq repo list`"
    advice = f"a branch or tag is published as its commit, so give a revision from `recallq repo list {repository}`"
    return f"names no published snapshot of {repository}; {advice}"


def delete_manifest(connection: Connection, brain_id: int, key: str) -> None:
    with changing(connection, brain_id):
        connection.execute(SQL["delete"], [brain_id, key])
