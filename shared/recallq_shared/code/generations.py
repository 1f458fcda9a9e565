"""The state of each graph, and the work that verifying or rebuilding some of them takes."""

import shlex
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import msgspec

from recallq.wire.graphs import GraphChoice, Graphs, GraphStatus
from recallq.wire.recall import GraphKind
from recallq_shared.access.scopes import NamedScope
from recallq_shared.code.manifests import Manifests, Member, Selected
from recallq_shared.problems import ProblemError, invalid
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries, one
from recallq_shared.text import ANALYSER_VERSION

SQL = named_queries(__file__)
Fault = Literal["missing", "damaged", "stale"]

_WHAT_IS_WRONG: dict[Fault, str] = {
    "missing": "has no generation",
    "damaged": "is damaged",
    "stale": "was built by another release",
}


class GraphWork(msgspec.Struct, frozen=True, omit_defaults=True):
    """The payload of a `rebuild` or a `verify` job."""

    knowledge: bool = True
    snapshots: tuple[int, ...] = ()
    language: str | None = None
    """The brain's new language, if the rebuild changes it."""
    choice: dict[str, str] = {}
    """The graphs whose states are the job's result."""


@dataclass(frozen=True, slots=True)
class Graph:
    kind: GraphKind
    name: str
    members: tuple[Member, ...] = ()
    erased: int = 0

    @property
    def has_knowledge(self) -> bool:
        return self.kind != "repository"


def graphs_chosen(connection: Connection, brain: BrainState, pin: NamedScope, choice: GraphChoice) -> list[Graph]:
    if choice.kind == "knowledge":
        return [Graph("knowledge", brain.name)]
    manifests = Manifests(connection, brain.id, brain.epoch, pin)
    narrowed = bool(choice.environment or choice.manifest)
    selected = manifests.chosen(choice.manifest, choice.environment)
    if selected is None or (choice.environment and selected.environment not in (None, choice.environment)):
        raise invalid("environment", "has no such manifest")
    members = [member for member in selected.members if choice.repository in (None, member.repository)]
    if choice.repository and not members:
        raise invalid("repository", f"is not in the manifest `{selected.key}`")
    graphs = [Graph("repository", member.repository, (member,)) for member in members]
    if choice.kind == "combined" or not choice.repository:
        combined: list[Selected] = [selected] if narrowed else [selected, *manifests.current_of_each()]
        graphs += [Graph("combined", m.key, tuple(m.members), m.erased) for m in combined if m.members]
    if not (narrowed or choice.repository):
        graphs.insert(0, Graph("knowledge", brain.name))
    return [graph for graph in graphs if choice.kind in (None, graph.kind)]


def work_on(graphs: list[Graph], choice: GraphChoice) -> GraphWork:
    snapshots = sorted({member.id for graph in graphs for member in graph.members})
    return GraphWork(
        any(graph.has_knowledge for graph in graphs), tuple(snapshots), None, choice.model_dump(exclude_none=True)
    )


def states(connection: Connection, brain: BrainState, graphs: list[Graph], *, besides_job: str | None = None) -> Graphs:
    rows = connection.execute(SQL["rebuilding"], [brain.id, besides_job])
    rebuilding = [msgspec.convert(payload, GraphWork) for (payload,) in rows]
    verified_at = one(connection.execute(SQL["verified_at"], [brain.id]))[0]
    return Graphs(graphs=[_state(graph, brain, rebuilding, verified_at) for graph in graphs])


def check_usable(brain: BrainState, graph: Graph) -> None:
    for name, fault in _faults(graph, brain):
        if fault != "stale":
            raise ProblemError(
                409, "graph_unavailable", f"{_advice(brain, name, fault)} Or leave `graph` out of `channels`."
            )


def _faults(graph: Graph, brain: BrainState) -> list[tuple[Member | None, Fault]]:
    """The worst first. None stands for the knowledge graph."""
    faults: list[tuple[Member | None, Fault]] = [
        (member, member.fault or "stale")
        for member in graph.members
        if member.fault or member.analyser != ANALYSER_VERSION
    ]
    if graph.has_knowledge and (brain.damaged or brain.analyser != ANALYSER_VERSION):
        faults.append((None, "damaged" if brain.damaged else "stale"))
    return sorted(faults, key=lambda fault: fault[1] == "stale")


def _advice(brain: BrainState, member: Member | None, fault: Fault) -> str:
    what = f"The graph of {member.repository} at {member.revision}" if member else "The knowledge graph"
    command = f"recallq graph rebuild --brain {shlex.quote(brain.name)}"
    return f"{what} {_WHAT_IS_WRONG[fault]}. Run `{command}`, with `--manifest` if you named one."


def _state(graph: Graph, brain: BrainState, rebuilding: list[GraphWork], verified_at: datetime | None) -> GraphStatus:
    faults, snapshots = _faults(graph, brain), {member.id for member in graph.members}
    building = any(
        (work.knowledge and graph.has_knowledge) or snapshots.intersection(work.snapshots) for work in rebuilding
    )
    # A combined graph is joined when it is read, so its generation rises with that of any part.
    generations = [brain.generation] * graph.has_knowledge + [member.generation or 0 for member in graph.members]
    verified = [verified_at] * graph.has_knowledge + [member.verified_at for member in graph.members]
    left_out = [_count(graph.erased, "erased snapshot")] * bool(graph.erased)
    left_out += [
        f"{member.repository}: its graph is {fault}" for member, fault in faults if member and fault != "stale"
    ]
    left_out += ["sources that are not yet indexed"] * (graph.has_knowledge and brain.indexing)
    return GraphStatus(
        kind=graph.kind,
        name=graph.name,
        state="building" if building else faults[0][1] if faults else "ready",
        usable=not faults or faults[0][1] == "stale",
        generation=sum(generations) - len(generations) + 1 if all(generations) else None,
        snapshots=[member.key for member in graph.members],
        left_out=left_out
        + [f"{m.repository}: {_count(m.left_out, 'file')} skipped or not parsed" for m in graph.members if m.left_out],
        detail=_advice(brain, *faults[0]) if faults else None,
        verified_at=min(filter(None, verified)) if all(verified) else None,
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
