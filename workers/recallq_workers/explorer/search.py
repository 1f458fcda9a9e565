"""Breadth-first searches: outwards from some vertices, and from two ends until they meet."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise

import networkx as nx

from recallq.wire.graphs import Explore, FindNames, FindPaths
from recallq_workers.explorer.entities import may_be_a_list
from recallq_workers.explorer.graph import REFERENCES, GraphReader, Link, Vertex
from recallq_workers.explorer.suggestions import suggest
from recallq_workers.ranking.channels.knowledge.edges import Direction

_OPPOSITE: dict[Direction, Direction] = {"in": "out", "out": "in", "both": "both"}
SUGGESTIONS = 5
_START, _END = "start", "end"


@dataclass(slots=True)
class Subgraph:
    start: list[Vertex]
    vertices: list[Vertex] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    paths: list[tuple[list[Vertex], list[Link]]] = field(default_factory=list)
    bounds: set[str] = field(default_factory=set)
    """Which of the request's own bounds were reached."""
    unknown: dict[str, list[str]] = field(default_factory=dict)
    """The fields of the request that name no vertex, each with names that are like it."""
    next: int | None = None
    """Where the next page of the start's neighbours begins, if there is one."""
    unresolved: int = 0
    """If the code graph had no answer, how many of its references were left unresolved."""


def named_like(reader: GraphReader, asked: FindNames) -> Subgraph:
    return Subgraph([], list(suggest(reader, asked.text, asked.limit)))


def _look_up(reader: GraphReader, names: dict[str, str]) -> tuple[dict[str, list[Vertex]], dict[str, list[str]]]:
    """The vertices that each field of a request names, and suggestions for the fields that name none."""
    found = {field: reader.find(name) for field, name in names.items()}
    unknown = [field for field in names if not found[field]]
    return found, {field: list(dict.fromkeys(suggest(reader, names[field], SUGGESTIONS).values())) for field in unknown}


def around(reader: GraphReader, asked: Explore) -> Subgraph:
    named, unknown = _look_up(reader, {f"start[{at}]": name for at, name in enumerate(asked.start)})
    start = list(dict.fromkeys(chain(*named.values()))) if named else reader.overview(-(-asked.max_vertices // 4))
    kept = dict.fromkeys(start[: asked.max_vertices])
    subgraph = Subgraph(list(kept) if named else [], unknown=unknown)
    if len(start) > len(kept):
        subgraph.bounds.add("max_vertices")
    links: dict[tuple[Vertex, Vertex, str], Link] = {}
    frontier = list(kept)
    for hop in range(asked.hops):
        known = len(kept)
        found = _in_turns(reader.links(frontier, asked.direction), set(frontier))
        neighbours = list(dict.fromkeys(end for link in found for end in (link.start, link.end) if end not in kept))
        passed = set(neighbours[: asked.after])
        for link in found:
            if (link.start, link.end, link.relation) in links or link.start in passed or link.end in passed:
                continue
            if len(kept) + sum(end not in kept for end in {link.start, link.end}) > asked.max_vertices:
                subgraph.bounds.add("max_vertices")
            elif len(links) == asked.max_edges:
                subgraph.bounds.add("max_edges")
            else:
                kept |= {link.start: None, link.end: None}
                links[link.start, link.end, link.relation] = link
        if hop == 0 and named:
            left_out = (at for at, vertex in enumerate(neighbours) if at >= asked.after and vertex not in kept)
            subgraph.next = next(left_out, None)
            referring = {end for link in found if link.relation in REFERENCES for end in (link.start, link.end)}
            subgraph.unresolved = reader.unresolved(set(frontier) - referring)
        frontier = [] if subgraph.bounds else list(kept)[known:]
    subgraph.vertices, subgraph.links = list(kept), list(links.values())
    return subgraph


def _in_turns(links: list[Link], frontier: set[Vertex]) -> list[Link]:
    """One edge of each kind at each vertex, then a second of each, so that a hub does not fill the view."""
    taken: Counter[tuple[Vertex, str, bool]] = Counter()

    def turn(link: Link) -> int:
        outgoing = link.start in frontier
        kind = (link.start if outgoing else link.end, link.relation, outgoing)
        taken[kind] += 1
        return taken[kind]

    return sorted(sorted(links, key=lambda link: link.family == "inferred" and may_be_a_list(link.evidence)), key=turn)


def between(reader: GraphReader, asked: FindPaths) -> Subgraph:
    ends, unknown = _look_up(reader, {_START: asked.start, _END: asked.end})
    subgraph = Subgraph(ends[_START], unknown=unknown)
    graph: nx.DiGraph[Vertex | str] = nx.DiGraph()
    graph.add_edges_from([*((_START, vertex) for vertex in ends[_START]), *((vertex, _END) for vertex in ends[_END])])
    reached = {side: set(found) for side, found in ends.items()}
    frontiers = dict(ends)
    for _ in range(asked.hops):
        if reached[_START] & reached[_END] or not all(frontiers.values()):
            break
        side = min(frontiers, key=lambda side: len(frontiers[side]))
        links = reader.links(frontiers[side], asked.direction if side == _START else _OPPOSITE[asked.direction])
        for link in links:
            for way, step in (("out", (link.start, link.end)), ("in", (link.end, link.start))):
                if asked.direction in (way, "both") and not graph.has_edge(*step):
                    graph.add_edge(*step, link=link)
        touched = dict.fromkeys(vertex for link in links for vertex in (link.start, link.end))
        frontiers[side] = [vertex for vertex in touched if vertex not in reached[side]]
        reached[side].update(touched)
    if reached[_START] & reached[_END] and nx.has_path(graph, _START, _END):
        for path in islice(nx.all_shortest_paths(graph, _START, _END), asked.limit):
            vertices = [vertex for vertex in path if not isinstance(vertex, str)]
            subgraph.paths.append((vertices, [graph.edges[step]["link"] for step in pairwise(vertices)]))
    elif all(frontiers.values()):
        subgraph.bounds.add("hops")
    if not subgraph.paths and not unknown:
        subgraph.unresolved = reader.unresolved([*ends[_START], *ends[_END]])
    on_paths = [vertex for vertices, _ in subgraph.paths for vertex in vertices]
    subgraph.vertices = list(dict.fromkeys([*ends[_START], *on_paths, *ends[_END]]))
    subgraph.links = list(dict.fromkeys(link for _, links in subgraph.paths for link in links))
    return subgraph
