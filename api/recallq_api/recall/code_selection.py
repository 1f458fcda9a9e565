"""Which code a recall sees, and which graph it walks."""

from dataclasses import dataclass

from fastapi.concurrency import run_in_threadpool

from recallq.wire.code import HEAD
from recallq.wire.recall import Filters, GraphKind
from recallq_shared.access.scopes import NamedScope
from recallq_shared.code.generations import Graph, check_usable
from recallq_shared.code.manifests import Manifests, Selected
from recallq_shared.problems import invalid
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import primary


@dataclass(frozen=True, slots=True)
class SelectedCode:
    graph_kind: GraphKind = "knowledge"
    snapshots: tuple[int, ...] = ()


async def select_code(
    brain: BrainState, epoch: int, scope: NamedScope, filters: Filters, kind: GraphKind | None, *, walks: bool
) -> SelectedCode:
    """Raises for options that cannot work together and, if the recall `walks` the graph, for a graph that is missing or
    damaged.
    """
    selected: Selected | None = None
    if brain.has_code:
        needs_code = walks and _asks_for_code(scope, filters, kind)
        selected = await run_in_threadpool(_manifest, brain, epoch, scope, filters.manifest, needs_code)
    elif filters.manifest not in (None, HEAD):
        raise invalid("manifest", "names no manifest of this brain")
    members = tuple(selected.members if selected else ())
    kind = kind or ("combined" if members else "knowledge")
    if walks:
        if kind != "knowledge" and not members:
            raise invalid("graph.kind", _nothing_to_walk(selected))
        if kind == "repository" and len(members) > 1:
            names = ", ".join(member.repository for member in members[:10])
            raise invalid("scope.repositories", f"must name the one repository whose graph to walk, such as: {names}")
        check_usable(brain, Graph(kind, brain.name, () if kind == "knowledge" else members))
    return SelectedCode(kind, tuple(sorted(member.id for member in members)))


def _asks_for_code(scope: NamedScope, filters: Filters, kind: GraphKind | None) -> bool:
    """Whether the recall needs code.

    An environment alone does not say so: it also scopes notes, and recalls of those must keep working once the brain
    gets a repository.
    """
    if kind is not None:
        return kind != "knowledge"
    return "repositories" in scope and not filters.mode.startswith("strict")


def _manifest(brain: BrainState, epoch: int, scope: NamedScope, manifest: str | None, needed: bool) -> Selected | None:
    environment = str(scope["environment"]) if "environment" in scope else None
    with primary().connection() as connection:
        manifests = Manifests(connection, brain.id, epoch, scope)
        selected = manifests.chosen(manifest, environment)
        # To a caller who may see none of its code, the brain must look like one without code.
        if selected is None and needed and manifests.head().members:
            advice = 'give it one, or send "manifest": "head" for the newest code, or ask for the `knowledge` graph'
            raise invalid("scope.environment", f"has no manifest, so there is no telling what code it runs; {advice}")
        return selected


def _nothing_to_walk(selected: Selected | None) -> str:
    if selected is None or selected.key == HEAD:
        return "needs a repository, and there is none in this scope; add one with `recallq repo add`"
    return f"needs a repository, and the manifest `{selected.key}` has none in this scope"
