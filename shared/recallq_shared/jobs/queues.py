"""How each queue is run. Their names are in `recallq.wire.queues`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from recallq.wire.queues import QUEUES


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueSpec:
    slots: int | None = None
    """A channel's limit of read slots, until an operator changes it. Other queues take none."""
    uses_model: bool = False
    """Its workers load the embedding model when they start."""
    deadline_seconds: float = 10
    """A recall's default deadline is the longest of those of its stages."""
    required: bool = True
    """The service is not ready without a worker for it. False for a queue that only some recalls ask for."""


SPECS = {
    "lexical": QueueSpec(slots=4),
    "semantic": QueueSpec(slots=4, uses_model=True, deadline_seconds=90),
    "graph": QueueSpec(slots=2, deadline_seconds=30),
    "rerank": QueueSpec(deadline_seconds=30, required=False),
    "merge": QueueSpec(),
    "ingest": QueueSpec(uses_model=True),
}
RECALL_QUEUES = tuple(queue for queue in QUEUES if queue != "ingest")
INGEST_NICENESS = 4
"""The scheduling priority of a worker that only ingests: lower than that of recalls."""


class Controls(NamedTuple):
    """What an operator can change about a queue."""

    slots: int | None
    paused: bool


READ_CONTROLS = "SELECT name, slots, paused FROM queue_controls WHERE require_protocol()"
INGEST_IS_PAUSED = "EXISTS (SELECT FROM queue_controls WHERE name = 'ingest' AND paused)"


def controls_of(rows: Iterable[tuple[Any, ...]]) -> dict[str, Controls]:
    """Each queue's controls, from the rows of `READ_CONTROLS`. A queue needs no row until an operator changes it."""
    stored = {name: Controls(slots, paused) for name, slots, paused in rows}
    return {queue: stored.get(queue, Controls(spec.slots, paused=False)) for queue, spec in SPECS.items()}


def share_of(places: int) -> int:
    """How many of some read slots or threads one brain may hold: all but the last, unless there is only one."""
    return max(places - 1, 1)
