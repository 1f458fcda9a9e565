"""Graphs: looking around in them, finding paths, and the generations in which they are kept."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator
from pydantic_core import PydanticCustomError

from recallq.wire.base import Count, Id, Label, Reply, Request, not_blank
from recallq.wire.recall import Filters, GraphKind
from recallq.wire.results import Attribution

MAX_VIEW_VERTICES = 500
MAX_VIEW_EDGES = 2000
MAX_VIEW_HOPS = 8
MAX_PATH_HOPS = 32
"""A note that links two names takes two hops."""

VertexName = Annotated[Label, AfterValidator(not_blank)]
"""A vertex's ID, an item's ID, a source's ID, a name, a speaker, a file's path or a symbol."""


class Walk(Filters):
    """What the explorer may see and follow."""

    kind: GraphKind | None = None
    """`knowledge`, or `combined` in a brain with code, if left out."""
    direction: Literal["in", "out", "both"] = "both"
    relations: Annotated[list[Id], Field(min_length=1, max_length=100)] | None = None
    layout: bool = False
    """Give each vertex a place in the square from -1 to 1."""
    graphml: bool = False
    """Also return the view as a GraphML document."""


class Explore(Walk):
    start: Annotated[list[VertexName], Field(max_length=20)] = []
    """Left out, the view is an overview."""
    hops: Annotated[int, Field(ge=1, le=MAX_VIEW_HOPS)] = 2
    max_vertices: Annotated[int, Field(ge=1, le=MAX_VIEW_VERTICES)] = 100
    max_edges: Annotated[int, Field(ge=1, le=MAX_VIEW_EDGES)] = MAX_VIEW_EDGES
    after: Count = 0
    """The `next` of an earlier view of the same start, for the next page of its neighbours. It needs `hops` 1."""

    @model_validator(mode="after")
    def _pages_are_of_neighbours(self) -> "Explore":
        if self.after and (self.hops > 1 or not self.start):
            raise PydanticCustomError("invalid", "needs a `start`, and `hops` 1", {"field": "after"})
        return self


class FindPaths(Walk):
    start: VertexName
    end: VertexName
    hops: Annotated[int, Field(ge=1, le=MAX_PATH_HOPS)] = MAX_PATH_HOPS
    limit: Annotated[int, Field(ge=1, le=20)] = 3
    """How many of the shortest paths to return."""


class FindNames(Walk):
    text: VertexName
    """Some words of a name, a title or a symbol. The last may be unfinished."""
    limit: Annotated[int, Field(ge=1, le=20)] = 8


class ViewVertex(Reply):
    id: str
    """Pass it as `start` to look around it."""
    kind: str
    """`source`, `fragment`, `entity`, `claim`, `file`, or a symbol's kind."""
    label: str
    item: str | None = None
    """The ID that it has in a recall's context."""
    source: Attribution | None = None
    excerpt: str | None = None
    """The beginning of its text."""
    x: float | None = None
    y: float | None = None


class ViewEdge(Reply):
    start: str
    end: str
    relation: str
    family: Literal["structural", "provenance", "recorded", "inferred"]
    evidence: str
    code: str | None = None
    """For an edge in code, the line that makes it."""


class GraphPath(Reply):
    vertices: list[str]
    edges: list[ViewEdge]
    """One for each step. It points backwards if its `end` comes first in `vertices`."""


class GraphView(Reply):
    kind: GraphKind
    epoch: int
    start: list[str]
    """The vertices that the request's `start` named."""
    vertices: list[ViewVertex]
    edges: list[ViewEdge]
    paths: list[GraphPath] = []
    """From a path query: the shortest. That there is none is known only if the view is not `partial`."""
    partial: bool
    reasons: list[str]
    """The bounds that were reached, and the names that matched nothing."""
    suggestions: dict[str, list[str]] = {}
    """For each field that matched nothing, such as `start[0]` or `end`, names that hold its words."""
    next: int | None = None
    """If the start has more neighbours than fit, pass this as `after` to get the next page of them."""
    users_left_out: bool = False
    """The request names no user, so the users' own items that the brain holds are not in the view."""
    graphml: str | None = None
    cached: bool = False


class GraphChoice(Request):
    """A graph, chosen as in a recall."""

    kind: GraphKind | None = None
    """Left out, every graph."""
    repository: Id | None = None
    environment: Id | None = None
    manifest: Id | None = None


class GraphStatus(Reply):
    kind: GraphKind
    name: str
    """The brain's, the repository's, or the manifest's ID."""
    state: Literal["ready", "building", "stale", "missing", "damaged"]
    usable: bool
    """Whether a recall can use it now. While a rebuild runs, the old generation serves."""
    generation: int | None
    snapshots: list[str] = []
    left_out: list[str] = []
    """Inputs that are not in it."""
    detail: str | None = None
    """What is wrong, and how to mend it."""
    verified_at: datetime | None = None


class Graphs(Reply):
    graphs: list[GraphStatus]
