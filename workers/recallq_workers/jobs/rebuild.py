"""The jobs that rebuild and verify graphs: a step for each snapshot, and then the knowledge graph's steps."""

from collections.abc import Callable
from contextlib import suppress

import msgspec

from recallq.wire.graphs import GraphChoice
from recallq_shared.code.erase import ERASED
from recallq_shared.code.generations import GraphWork, graphs_chosen, states
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.database import Connection, primary
from recallq_workers.ingest.code_graph import build_graph, verify_graph
from recallq_workers.jobs import generations

ForSnapshot = Callable[[Connection, int], None]
ForKnowledge = Callable[[Connection, GraphWork, int], More | None]


def rebuild(step: Step) -> More | Finished:
    return _take(
        step,
        lambda connection, snapshot: build_graph(connection, step.brain_id, snapshot),
        lambda connection, work, _: generations.extend(connection, step.brain_id, step.job_id, work.language),
    )


def verify(step: Step) -> More | Finished:
    return _take(step, verify_graph, lambda connection, _, done: generations.check(connection, step.brain_id, done))


def _take(step: Step, for_snapshot: ForSnapshot, for_knowledge: ForKnowledge) -> More | Finished:
    work = msgspec.convert(step.payload, GraphWork)
    snapshots = len(work.snapshots)
    with primary().connection() as connection:
        if step.done < snapshots:
            try:
                for_snapshot(connection, work.snapshots[step.done])
            except ProblemError as problem:
                if problem.code != ERASED.code:
                    raise
            return More(step.done + 1, step.total)
        if work.knowledge and (more := for_knowledge(connection, work, step.done - snapshots)):
            return More(snapshots + more.done, snapshots + more.total, after_seconds=more.after_seconds)
        brain, graphs = read_brain_state(connection, step.brain_id), []
        with suppress(ProblemError):  # What was chosen may have been erased meanwhile.
            graphs = graphs_chosen(connection, brain, {}, GraphChoice.model_validate(work.choice))
        return Finished(states(connection, brain, graphs, besides_job=step.job_id).model_dump(mode="json"))
