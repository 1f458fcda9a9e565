"""Repositories, manifests and graphs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, TypedDict

from typing_extensions import Unpack

from recallq.arguments import Fields, FilterArguments, Narrowing, ScopeArguments
from recallq.binding import Pages, call, listing
from recallq.calls.base import Base
from recallq.exchange import Steps, result_of
from recallq.installation import needing_extra
from recallq.wire.code import Environment, Manifest, NewManifestEntry, NewSnapshot, Part, Pruned, Repository, Snapshot
from recallq.wire.graphs import Graphs, GraphView
from recallq.wire.recall import GraphKind


class WalkArguments(FilterArguments, total=False):
    kind: GraphKind | None
    direction: Literal["in", "out", "both"]
    relations: Sequence[str] | None
    hops: int
    layout: bool
    graphml: bool


class ExploreArguments(WalkArguments, total=False):
    max_vertices: int
    max_edges: int
    after: int


class ChoiceArguments(TypedDict, total=False):
    kind: GraphKind | None
    repository: str | None
    environment: str | None
    manifest: str | None


class CodeCalls(Base):
    def _send_parts(self, name: str, snapshot: NewSnapshot) -> Steps[NewSnapshot]:
        """Send ahead, as parts, the files that do not fit one request, and return the snapshot with the rest."""
        from recallq.code.parts import in_parts

        *ahead, last = [part.files for part in in_parts(snapshot.files)] or [[]]
        parts = list(snapshot.parts)
        for files in ahead:
            path = self._path("repositories", name, "parts")
            parts.append((yield from self._exchange.call("POST", path, Part, body={"files": files})).id)
        return snapshot.model_copy(update={"files": last, "parts": parts})

    @call
    def publish(
        self, name: str, snapshot: NewSnapshot | Path | str, *, revive: bool = False, **labels: Unpack[ScopeArguments]
    ) -> Steps[Snapshot]:
        """Publish facts as a repository's newest snapshot, or those of a folder's `HEAD`, which it reads first.

        Reading blocks, so with `AsyncClient` call `recallq.code.snapshot.take_snapshot` in a thread.
        """
        if not isinstance(snapshot, NewSnapshot):
            with needing_extra("cli", "Reading a folder of code"):
                from recallq.code.snapshot import take_snapshot

            snapshot = take_snapshot(Path(snapshot), name)
        body = (yield from self._send_parts(name, snapshot)).model_dump(exclude_defaults=True) | {
            **labels,
            "revive": revive or snapshot.revive,
        }
        path = self._path("repositories", name, "snapshots")
        return result_of((yield from self._exchange.work(path, Snapshot, body=body)))

    @listing
    def repositories(self, **within: Unpack[Narrowing]) -> Pages[Repository]:
        """Go through the repositories, each with its newest snapshot."""
        return self._pages(self._path("repositories"), Repository, **within)

    @listing
    def snapshots(self, repository: str, **within: Unpack[Narrowing]) -> Pages[Snapshot]:
        """Go through a repository's snapshots, newest first."""
        return self._pages(self._path("repositories", repository, "snapshots"), Snapshot, **within)

    @call
    def erase_repository(self, name: str, *, snapshot: str | None = None, **within: Unpack[Narrowing]) -> Steps[None]:
        """Remove a repository for good, or just one of its snapshots."""
        one = () if snapshot is None else ("snapshots", snapshot)
        yield from self._exchange.send("DELETE", self._path("repositories", name, *one), params=within)

    @call
    def prune(
        self, repository: str, *, keep: int = 1, dry_run: bool = False, **within: Unpack[Narrowing]
    ) -> Steps[list[str]]:
        """Erase the snapshots, past the newest `keep`, that no manifest lists and no claim cites."""
        path, body = self._path("repositories", repository, "prune"), {"keep": keep, "dry_run": dry_run}
        return (yield from self._exchange.call("POST", path, Pruned, body=body, params=within)).snapshots

    @call
    def set_manifest(
        self, environment: str, snapshots: Iterable[NewManifestEntry | Fields], *, keep_others: bool = False
    ) -> Steps[Manifest]:
        """Say which snapshot of each repository is in an environment from now on."""
        path = self._path("environments", environment, "manifests")
        body = {"snapshots": list(snapshots), "keep_others": keep_others}
        return (yield from self._exchange.call("POST", path, Manifest, body=body))

    @call
    def manifest(self, id: str, **within: Unpack[Narrowing]) -> Steps[Manifest]:
        """Read a manifest. `head` has the newest snapshot of each repository."""
        return (yield from self._exchange.call("GET", self._path("manifests", id), Manifest, params=within))

    @listing
    def manifests(self, /, environment: str, **within: Unpack[Narrowing]) -> Pages[Manifest]:  # type: ignore[misc]
        """Go through an environment's manifests, newest first."""
        return self._pages(self._path("environments", environment, "manifests"), Manifest, **within)

    @call
    def delete_manifest(self, id: str) -> Steps[None]:
        """Delete a manifest, which frees its snapshots for pruning."""
        yield from self._exchange.send("DELETE", self._path("manifests", id))

    @listing
    def environments(self, **within: Unpack[Narrowing]) -> Pages[Environment]:
        """Go through the environments, each with its current manifest."""
        return self._pages(self._path("environments"), Environment, **within)

    @call
    def explore(self, *start: str, **options: Unpack[ExploreArguments]) -> Steps[GraphView]:
        """Look around some vertices, given by name or ID. With none, get an overview."""
        body = {"start": start, **options}
        return result_of((yield from self._exchange.work(self._path("graphs", "views"), GraphView, body=body)))

    @call
    def paths(self, start: str, end: str, *, limit: int = 3, **options: Unpack[WalkArguments]) -> Steps[GraphView]:
        """Find the shortest paths between two vertices."""
        body = {"start": start, "end": end, "limit": limit, **options}
        return result_of((yield from self._exchange.work(self._path("graphs", "paths"), GraphView, body=body)))

    @call
    def graphs(self, **choice: Unpack[ChoiceArguments]) -> Steps[Graphs]:
        """Read the state of each graph."""
        given = {name: value for name, value in choice.items() if value is not None}
        return (yield from self._exchange.call("GET", self._path("graphs"), Graphs, params=given))

    @call
    def verify_graphs(self, **choice: Unpack[ChoiceArguments]) -> Steps[Graphs]:
        """Check graphs for damage."""
        return result_of((yield from self._exchange.work(self._path("graphs", "verifications"), Graphs, body=choice)))

    @call
    def rebuild_graphs(self, **choice: Unpack[ChoiceArguments]) -> Steps[Graphs]:
        """Build new generations of graphs, and return once they serve."""
        return result_of((yield from self._exchange.work(self._path("graphs", "rebuilds"), Graphs, body=choice)))
