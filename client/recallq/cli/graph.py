"""`recallq graph`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from recallq.cli import options
from recallq.cli.commands import Commands, MadeBy
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import line, note, print_json, print_table, say

if TYPE_CHECKING:
    from recallq.wire.graphs import Graphs, GraphView

app = Commands(name="graph", help="Explore graphs, find paths, and keep the graphs sound.", no_args_is_help=True)

Kind = Annotated[Literal["knowledge", "repository", "combined"] | None, typer.Option(help="Which graph.")]
Direction = Annotated[Literal["in", "out", "both"], typer.Option(help="Which way edges are followed.")]
Relations = Annotated[list[str] | None, typer.Option("--relations", metavar="NAME,...", help="Follow only these.")]
Manifest = Annotated[str | None, typer.Option(metavar="ID", help="The manifest whose snapshots to use.")]
Repository = Annotated[str | None, typer.Option(metavar="NAME", help="Only this repository's graph.")]
GraphMl = Annotated[Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Also write the view as GraphML.")]
_VERTEX = "A symbol, a file's path, a name, a source's ID or a vertex's ID."


def _walk(
    kind: Kind = None,
    direction: Direction = "both",
    relations: Relations = None,
    manifest: Manifest = None,
    graphml: GraphMl = None,
    for_all: options.ForAll = None,
) -> dict[str, Any]:
    followed = {"kind": kind, "direction": direction, "relations": options.listed(relations) or None}
    drawn = {"graphml": graphml is not None, "layout": graphml is not None}
    return followed | drawn | {"manifest": manifest, "for_all": options.dimensions(for_all)}


Walk = Annotated[dict[str, Any], MadeBy(_walk)]


@app.command()
def explore(
    scope: options.GraphScope,
    walk: Walk,
    filters: options.Filters,
    client: options.BrainClient,
    start: Annotated[list[str] | None, typer.Argument(help=f"{_VERTEX} Without one, an overview.")] = None,
    hops: Annotated[int, typer.Option(help="How far, 1 to 8.")] = 1,
    max_vertices: Annotated[int, typer.Option(help="Up to 500.")] = 100,
    graphml: GraphMl = None,
    as_json: options.Json = False,
) -> None:
    """List the edges around some vertices."""
    view = client.explore(*start or (), hops=hops, max_vertices=max_vertices, scope=scope, **walk, **filters)
    _settle(view, graphml, {f"start[{at}]": name for at, name in enumerate(start or ())})
    if as_json:
        return print_json(view)
    names = _names(view)
    rows = ((names[edge.start], edge.relation, names[edge.end], edge.evidence) for edge in view.edges)
    return print_table(
        ("from", "relation", "to", "evidence"),
        rows,
        "No edge was found." if view.partial else "There are no edges here.",
    )


@app.command()
def path(
    start: Annotated[str, typer.Argument(help=_VERTEX)],
    end: Annotated[str, typer.Argument(help="Likewise.")],
    scope: options.GraphScope,
    walk: Walk,
    filters: options.Filters,
    client: options.BrainClient,
    hops: Annotated[int, typer.Option(help="The longest path to look for, 1 to 32.")] = 32,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many of the shortest paths.")] = 3,
    graphml: GraphMl = None,
    as_json: options.Json = False,
) -> None:
    """Show the shortest paths between two vertices."""
    view = client.paths(start, end, hops=hops, limit=limit, scope=scope, **walk, **filters)
    _settle(view, graphml, {"start": start, "end": end})
    if as_json:
        return print_json(view)
    names = _names(view)
    for number, found in enumerate(view.paths, start=1):
        say(f"{number}. {line(names[found.vertices[0]])}")
        for edge, vertex in zip(found.edges, found.vertices[1:], strict=True):
            arrow = f"-{edge.relation}->" if edge.end == vertex else f"<-{edge.relation}-"
            say(f"   {line(f'{arrow} {names[vertex]}  ({edge.evidence})')}")
    return None if view.paths else note(f"No path of up to {hops} hops was found.")


def _settle(view: "GraphView", graphml: Path | None, asked: dict[str, str]) -> None:
    if view.users_left_out:
        note("No user's own items were searched. Name one with --user-id, or all with --for-all user_id.")
    for field, name in asked.items():
        if f"not_found: {field}" in view.reasons:
            similar = " or ".join(map(repr, view.suggestions.get(field, ())))
            advice = f"Did you mean {similar}?" if similar else "Try `recallq ask`."
            raise Failure(f"Nothing in the {view.kind} graph is called {name!r}. {advice}", Exit.NOT_FOUND)
    if graphml and view.graphml:
        graphml.write_text(view.graphml, encoding="utf-8")
    bounds = []
    for reason in view.reasons:
        if (count := reason.removeprefix("unresolved_references: ")) != reason:
            note(f"Edges may be missing. References in the code that could not be followed: {count}.")
        else:
            bounds.append(reason)
    if bounds:
        advice = (
            "Raise --hops, or start from something nearer"
            if bounds == ["hops"]
            else "Narrow it with --relations or --direction"
        )
        note(f"This is only a part: {', '.join(bounds)}. {advice}.")


def _names(view: "GraphView") -> dict[str, str]:
    def name(id: str, label: str, source: str | None) -> str:
        kind, _, rest = id.partition(":")
        return rest if kind == "code" else f"{source}: {label}" if source else f"{label} ({kind})"

    return {each.id: name(each.id, each.label, each.source.id if each.source else None) for each in view.vertices}


def _maintenance(command: str, method: str, summary: str) -> None:
    @app.command(command, help=summary)
    def run(
        client: options.BrainClient,
        kind: Kind = None,
        repository: Repository = None,
        environment: Annotated[str | None, typer.Option(metavar="NAME", help="Only this environment's.")] = None,
        manifest: Manifest = None,
        as_json: options.Json = False,
    ) -> None:
        choice = {"kind": kind, "repository": repository, "environment": environment, "manifest": manifest}
        report: Graphs = getattr(client, method)(**choice)
        if as_json:
            print_json(report)
        else:
            _print_states(report, {each.manifest.id: each.name for each in client.environments(**options.ANY_SCOPE)})
        if not all(graph.usable for graph in report.graphs):
            raise typer.Exit(Exit.FAILED)


def _print_states(report: "Graphs", environments: dict[str, str]) -> None:
    """`environments` maps the ID of each current manifest to its environment's name."""
    names = {manifest: f"{name} ({manifest})" for manifest, name in environments.items()}
    rows = (
        (g.kind, names.get(g.name, g.name), g.state, g.generation, g.verified_at, "; ".join(g.left_out))
        for g in report.graphs
    )
    print_table(("kind", "name", "state", "generation", "verified_at", "left out"), rows)
    for detail in dict.fromkeys(graph.detail for graph in report.graphs if graph.detail):
        note(detail)


_maintenance("status", "graphs", "Show each graph's state. It exits with 1 if one cannot be used.")
_maintenance("verify", "verify_graphs", "Check graphs for damage. It exits with 1 if there is any.")
_maintenance("rebuild", "rebuild_graphs", "Build graphs again. The old generations serve until the new are done.")
