"""The explorer, and the graphs' generations."""

from datetime import UTC, datetime

import msgspec
from fastapi import Request, Response

from recallq.wire.base import Id
from recallq.wire.graphs import Explore, FindNames, FindPaths, GraphChoice, Graphs, GraphView, Walk
from recallq.wire.jobs import Job
from recallq.wire.recall import GraphKind
from recallq_api import audit
from recallq_api.auth import Access, AdminAccess, ReadAccess, require_unpinned
from recallq_api.jobs import durable as jobs
from recallq_api.jobs import recalls
from recallq_api.jobs.replies import Wait, submit_route, submitter_of
from recallq_api.recall.admit import freeze_view, plan_at
from recallq_api.routing import brain_router
from recallq_shared.code.generations import graphs_chosen, states, work_on
from recallq_shared.jobs import durable
from recallq_shared.jobs.plans import Options
from recallq_shared.storage.database import Connection, primary

router = brain_router("graphs")
_TIMELESS = datetime(2000, 1, 1, tzinfo=UTC)


@router.post("/graphs/views", **submit_route(Job[GraphView]))
async def explore(request: Request, access: ReadAccess, body: Explore, wait: Wait = 0) -> Response:
    """The neighbourhood of some vertices, as far as a recall with the same filters could see it."""
    return await _walk(request, access, "view", body, wait)


@router.post("/graphs/paths", **submit_route(Job[GraphView]))
async def find_paths(request: Request, access: ReadAccess, body: FindPaths, wait: Wait = 0) -> Response:
    """The shortest paths between two vertices."""
    return await _walk(request, access, "paths", body, wait)


@router.post("/graphs/names", **submit_route(Job[GraphView]))
async def find_names(request: Request, access: ReadAccess, body: FindNames, wait: Wait = 0) -> Response:
    """Some vertices whose names hold what has been typed so far, the likeliest first. The view has no edges."""
    return await _walk(request, access, "names", body, wait)


@router.get("/graphs")
def read_graphs(
    access: ReadAccess,
    kind: GraphKind | None = None,
    repository: Id | None = None,
    environment: Id | None = None,
    manifest: Id | None = None,
) -> Graphs:
    """The state of the knowledge graph, each repository's, `head`'s and each environment's, or of those chosen."""
    choice = GraphChoice(kind=kind, repository=repository, environment=environment, manifest=manifest)
    with primary().connection() as connection:
        return states(connection, access.brain, graphs_chosen(connection, access.brain, access.pin, choice))


@router.post("/graphs/verifications", **submit_route(Job[Graphs]))
async def verify_graphs(request: Request, access: AdminAccess, body: GraphChoice, wait: Wait = 0) -> Response:
    """Compares each graph with what it is derived from. One that differs is marked damaged, and serves no recall."""
    return await _maintain(request, access, "verify", body, wait)


@router.post("/graphs/rebuilds", **submit_route(Job[Graphs]))
async def rebuild_graphs(request: Request, access: AdminAccess, body: GraphChoice, wait: Wait = 0) -> Response:
    """Builds a new generation of each graph. The old one serves until the swap, and nothing is embedded."""
    return await _maintain(request, access, "rebuild", body, wait)


async def _walk(request: Request, access: Access, kind: str, asked: Walk, wait: float) -> Response:
    view, code = await freeze_view(access, asked, asked.kind, walks=True)
    options = Options(("graph",), limit=0, context_bytes=0, reference_time=_TIMELESS, graph_kind=code.graph_kind)
    plan = plan_at(
        access.brain, view, options, exploration={kind: asked.model_dump(mode="json", exclude_defaults=True)}
    )
    return await recalls.submit(request, access, kind, plan, wait)


async def _maintain(request: Request, access: Access, kind: str, choice: GraphChoice, wait: float) -> Response:
    require_unpinned(access.pin, f"{kind} a graph")
    brain, by = access.brain, await submitter_of(request, access.brain.id)

    def store(connection: Connection) -> str:
        work = work_on(graphs_chosen(connection, brain, {}, choice), choice)
        audit.record(connection, access.token_id, f"graph.{kind}", brain.name)
        total = len(work.snapshots) + work.knowledge * brain.last_item
        return durable.create(connection, brain.id, kind, msgspec.to_builtins(work), submitter=by, total=max(total, 1))

    return await jobs.submit(request, wait, store)
