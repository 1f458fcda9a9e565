"""Which code a recall sees, and which graph it walks."""

from dataclasses import dataclass

from recallq.wire.recall import Filters, GraphKind
from recallq_shared.brains import Head
from recallq_shared.problems import invalid
from recallq_shared.scopes import NamedScope


@dataclass(frozen=True, slots=True)
class Selection:
    graph_kind: GraphKind = "knowledge"
    snapshots: tuple[int, ...] = ()
    manifest: int | None = None


async def select_code(
    head: Head, epoch: int, scope: NamedScope, filters: Filters, kind: GraphKind | None, *, walks: bool
) -> Selection:
    """Refuses a combination that cannot work. If the recall `walks` the graph, that includes one with no generation."""
    if filters.manifest:
        raise invalid("manifest", "names no manifest of this brain")
    if walks and kind not in (None, "knowledge"):
        raise invalid("graph.kind", "needs a repository, and this brain has none")
    return Selection()
