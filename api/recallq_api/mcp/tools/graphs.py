"""Looking around in a graph, and finding paths through it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from recallq.wire.base import Count, Id
from recallq.wire.filters import Where
from recallq.wire.graphs import (
    MAX_PATH_HOPS,
    MAX_VIEW_HOPS,
    MAX_VIEW_VERTICES,
    GraphPath,
    GraphView,
    VertexName,
    ViewEdge,
)
from recallq.wire.recall import GraphKind
from recallq.wire.results import INSTRUCTION, Attribution
from recallq_api.mcp.link import Link
from recallq_api.mcp.texts import graph_text
from recallq_api.mcp.tool import Output, ScopedArguments, tool


class Walking(ScopedArguments):
    direction: Literal["in", "out", "both"] = "both"
    """in: callers"""
    relations: Annotated[list[Id], Field(min_length=1, max_length=100)] | None = None
    """e.g. calls"""
    kind: GraphKind | None = None
    repositories: Annotated[list[Id], Field(max_length=100)] | None = None
    environment: Id | None = None
    manifest: Id | None = None
    where: Where | None = None
    graphml: bool = False


class Exploring(Walking):
    start: Annotated[list[VertexName], Field(max_length=20)] | None = None
    """Symbols, paths, names or source IDs"""
    hops: Annotated[int, Field(ge=1, le=MAX_VIEW_HOPS)] = 1
    max_vertices: Annotated[int, Field(ge=1, le=MAX_VIEW_VERTICES)] = 30
    after: Count = 0


class Connecting(Walking):
    start: VertexName
    end: VertexName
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
    users_left_out: bool
    graphml: str | None


@tool("Explore the graph", "reads")
async def explore_graph(link: Link, arguments: Exploring) -> Surveyed:
    """List callers, callees, imports and mentions. Use it on a known symbol or file."""
    view = await link.client.explore(
        *arguments.start or (),
        max_vertices=arguments.max_vertices,
        after=arguments.after,
        **await _walk(link, arguments),
    )
    return _surveyed(view, view.edges, None)


@tool("Find a path", "reads")
async def find_path(link: Link, arguments: Connecting) -> Surveyed:
    """Use it to see how two symbols, files or names connect."""
    view = await link.client.paths(arguments.start, arguments.end, **await _walk(link, arguments))
    return _surveyed(view, None, view.paths)


async def _walk(link: Link, arguments: Walking) -> dict[str, Any]:
    asked = arguments.model_dump(include={"direction", "relations", "kind", "manifest", "where", "graphml", "hops"})
    held = {"scope": await link.scope(arguments), "for_all": link.address.for_all, "operation": link.address.operation}
    return asked | held


def _surveyed(view: GraphView, edges: list[ViewEdge] | None, paths: list[GraphPath] | None) -> Surveyed:
    surveyed = Surveyed(
        instruction=INSTRUCTION,
        vertices=[Spot(id=each.id, kind=each.kind, label=each.label, source=each.source) for each in view.vertices],
        edges=edges,
        paths=paths,
        partial=view.partial,
        reasons=view.reasons,
        suggestions=view.suggestions or None,
        next=view.next,
        users_left_out=view.users_left_out,
        graphml=view.graphml,
    )
    listed = [view.edges] if paths is None else [path.edges for path in paths]
    return surveyed.with_text(None if view.graphml else graph_text(view, listed))
