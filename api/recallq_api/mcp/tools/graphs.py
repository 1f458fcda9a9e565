"""Looking around in a graph, and finding paths through it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from recallq.wire.base import Count, Id
from recallq.wire.filters import Where
from recallq.wire.graphs import MAX_PATH_HOPS, MAX_VIEW_VERTICES, GraphPath, GraphView, VertexName, ViewEdge
from recallq.wire.recall import GraphKind
from recallq.wire.results import INSTRUCTION, Attribution
from recallq_api.mcp.tool import Link, Output, ScopedArguments, tool


class Walking(ScopedArguments):
    direction: Literal["in", "out", "both"] = "both"
    """`in` follows edges backwards, as to a function's callers; `out` forwards, as to what it calls."""
    relations: Annotated[list[Id], Field(min_length=1, max_length=100)] | None = None
    """Follow only these, such as calls, imports, implements, handled_by, depends_on, mentions or links_to."""
    kind: GraphKind | None = None
    """Left out: documents and code together."""
    repositories: Annotated[list[Id], Field(max_length=100)] | None = None
    """Only the code of these repositories."""
    environment: Id | None = None
    """Use the code that is deployed here, such as `production`, instead of the newest."""
    manifest: Id | None = None
    where: Where | None = None
    """As in `recall`."""
    graphml: bool = False
    """Also return a GraphML document, for saving to a file."""


class Exploring(Walking):
    start: Annotated[list[VertexName], Field(max_length=20)] | None = None
    """Symbols, file paths, names, or the IDs of hits, sources or vertices. Left out, an overview."""
    hops: Annotated[int, Field(ge=1, le=MAX_PATH_HOPS)] = 1
    max_vertices: Annotated[int, Field(ge=1, le=MAX_VIEW_VERTICES)] = 30
    after: Count = 0
    """An answer's `next`, for more neighbours."""


class Connecting(Walking):
    start: VertexName
    """A symbol, a file's path, a name, or the ID of a hit, a source or a vertex."""
    end: VertexName
    """Likewise."""
    hops: Annotated[int, Field(ge=1, le=MAX_PATH_HOPS)] = MAX_PATH_HOPS


class Spot(Output):
    id: str
    kind: str
    label: str
    source: Attribution | None
    """Give it to `open_evidence` to read the text."""


class Surveyed(Output):
    instruction: str
    vertices: list[Spot]
    edges: list[ViewEdge] | None
    paths: list[GraphPath] | None
    partial: bool
    reasons: list[str]
    """The bounds that were reached, and the names that matched nothing."""
    suggestions: dict[str, list[str]] | None
    next: int | None
    graphml: str | None


@tool("Explore the graph", "reads")
async def explore_graph(link: Link, arguments: Exploring) -> Surveyed:
    """List what is linked to a symbol, file, name or source: callers, callees, imports, the documents that name it.

    Use it when you know the thing and want all its links. To find the thing first, or to get text, use `recall`.
    """
    view = await link.client.explore(
        *arguments.start or (),
        max_vertices=arguments.max_vertices,
        after=arguments.after,
        **await _walk(link, arguments),
    )
    return _surveyed(view, view.edges, None)


@tool("Find a path", "reads")
async def find_path(link: Link, arguments: Connecting) -> Surveyed:
    """Show how two symbols, files, names or sources are connected: the shortest paths, with each edge's evidence.

    Use it with `direction` out and `relations` calls to learn whether one function leads to another.
    """
    view = await link.client.paths(arguments.start, arguments.end, **await _walk(link, arguments))
    return _surveyed(view, None, view.paths)


async def _walk(link: Link, arguments: Walking) -> dict[str, Any]:
    asked = arguments.model_dump(include={"direction", "relations", "kind", "manifest", "where", "graphml", "hops"})
    held = {"scope": await link.scope(arguments), "for_all": link.address.for_all, "operation": link.address.operation}
    return asked | held


def _surveyed(view: GraphView, edges: list[ViewEdge] | None, paths: list[GraphPath] | None) -> Surveyed:
    return Surveyed(
        instruction=INSTRUCTION,
        vertices=[Spot(id=each.id, kind=each.kind, label=each.label, source=each.source) for each in view.vertices],
        edges=edges,
        paths=paths,
        partial=view.partial,
        reasons=view.reasons,
        suggestions=view.suggestions or None,
        next=view.next,
        graphml=view.graphml,
    )
