"""Turning a subgraph into the reply: IDs, attribution, positions and GraphML."""

import re

import networkx as nx

from recallq.wire.code import fact_id
from recallq.wire.graphs import GraphPath, GraphView, ViewEdge, ViewVertex, Walk
from recallq.wire.results import Attribution
from recallq_shared.storage.database import id_array, named_queries
from recallq_workers.explorer.graph import GraphReader, Link, Named, Vertex
from recallq_workers.explorer.search import Subgraph
from recallq_workers.index.attribution import attribution, read_origins
from recallq_workers.ranking.channels.code.edges import unresolved_reasons
from recallq_workers.ranking.corpus import Item

SQL = named_queries(__file__)
EXCERPT_CHARS = 240
LABEL_CHARS = 60
CODE_CHARS = 160
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def draw(reader: GraphReader, subgraph: Subgraph) -> GraphView:
    vertices = _vertices(reader, subgraph.vertices)
    code = _lines_of_code(reader, [*subgraph.links, *(link for _, links in subgraph.paths for link in links)])

    def edge(link: Link) -> ViewEdge:
        start, end = vertices[link.start].id, vertices[link.end].id
        line = code.get((link.start, link.line))
        return ViewEdge(
            start=start, end=end, relation=link.relation, family=link.family, evidence=link.evidence, code=line
        )

    bounds = [*(f"graph_{bound}_limit" for bound in sorted(reader.bounds)), *sorted(subgraph.bounds)]
    bounds += unresolved_reasons(subgraph.unresolved)
    return GraphView(
        kind=reader.corpus.plan.options.graph_kind,
        epoch=reader.corpus.plan.view.epoch,
        start=[vertices[vertex].id for vertex in subgraph.start if vertex in vertices],
        vertices=list(vertices.values()),
        edges=[edge(link) for link in subgraph.links if link.start in vertices and link.end in vertices],
        paths=[
            GraphPath(vertices=[vertices[vertex].id for vertex in path], edges=[edge(link) for link in links])
            for path, links in subgraph.paths
            if vertices.keys() >= set(path)
        ],
        partial=bool(bounds),
        reasons=bounds + [f"not_found: {field}" for field in subgraph.unknown],
        suggestions=subgraph.unknown,
        next=subgraph.next,
        users_left_out=reader.corpus.plan.view.users_left_out,
    )


def finish(view: GraphView, asked: Walk) -> None:
    """Add the layout and the GraphML. They need no database, so this runs after the corpus is closed."""
    if asked.layout:
        _place(view)
    if asked.graphml:
        view.graphml = _graphml(view)


def _lines_of_code(reader: GraphReader, links: list[Link]) -> dict[tuple[Vertex, int | None], str]:
    """By the fact at which an edge starts, and its line."""
    wanted = {(link.start, link.line) for link in links if isinstance(link.start, int) and link.line is not None}
    if not wanted:
        return {}
    view = reader.corpus.plan.view
    facts, lines = zip(*wanted, strict=True)
    asked = {
        "brain": view.brain,
        "snapshots": id_array(view.filters.snapshots),
        "facts": list(facts),
        "lines": list(lines),
    }
    rows = reader.corpus.reader.rows(SQL["lines_of_code"], asked)
    eligible = reader.corpus.eligible({item for _, _, item, _ in rows})
    return {(fact, line): _opening(text.strip(), CODE_CHARS) for fact, line, item, text in rows if item in eligible}


def _vertices(reader: GraphReader, wanted: list[Vertex]) -> dict[Vertex, ViewVertex]:
    corpus = reader.corpus
    items = corpus.items([vertex for vertex in wanted if isinstance(vertex, int)])
    origins = read_origins(corpus, items.values())
    kinds = dict(corpus.reader.rows(SQL["kinds"], {"brain": corpus.plan.view.brain, "ids": id_array(list(items))}))
    shown: dict[Vertex, ViewVertex] = {}
    for vertex in wanted:
        if isinstance(vertex, Named):
            shown[vertex] = ViewVertex(id=f"{vertex.kind}:{vertex.key}", kind=vertex.kind, label=reader.labels[vertex])
        elif vertex in origins:
            item = items[vertex]
            shown[vertex] = _item_vertex(item, attribution(item, origins[vertex]), kinds.get(vertex))
    return shown


def _item_vertex(item: Item, source: Attribution, symbol_kind: str | None) -> ViewVertex:
    name, kind, label = item.key, str(item.kind), _opening(" ".join(item.text.split()), LABEL_CHARS)
    if item.kind == "code" and source.repository and source.path:
        name, kind = fact_id(source.repository, source.path, item.title), symbol_kind or "file"
        label = item.title or source.path
    excerpt = _opening(item.text, EXCERPT_CHARS)
    return ViewVertex(id=f"{item.kind}:{name}", kind=kind, label=label, item=item.key, source=source, excerpt=excerpt)


def _opening(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _place(view: GraphView) -> None:
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(vertex.id for vertex in view.vertices)
    graph.add_edges_from((edge.start, edge.end) for edge in view.edges)
    # Its gravity keeps the components of a view together, and unlike `spring_layout` it never needs SciPy.
    spread = nx.forceatlas2_layout(graph, max_iter=100 if len(graph) <= 200 else 40, seed=0) if len(graph) > 1 else {}
    places = nx.rescale_layout_dict(spread)
    for vertex in view.vertices:
        vertex.x, vertex.y = (round(float(coordinate), 4) for coordinate in places.get(vertex.id, (0, 0)))


def _graphml(view: GraphView) -> str:
    def clean(values: dict[str, object]) -> dict[str, object]:
        return {name: _text(v) if isinstance(v, str) else v for name, v in values.items() if v is not None}

    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for vertex in view.vertices:
        where = {"source": vertex.source.id, "line": vertex.source.lines[0]} if vertex.source else {}
        graph.add_node(_text(vertex.id), **clean(vertex.model_dump(exclude={"id", "source"}) | where))
    for number, edge in enumerate(view.edges):
        about = clean(edge.model_dump(exclude={"start", "end", "code"}))
        graph.add_edge(_text(edge.start), _text(edge.end), f"e{number}", **about)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + "\n".join(nx.generate_graphml(graph)) + "\n"


def _text(value: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", value)
