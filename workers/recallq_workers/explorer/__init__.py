"""The explorer: a bounded view of a graph, or its shortest paths, as one stage on the graph queue."""

from recallq.wire.graphs import Explore, FindPaths
from recallq_workers.explorer.drawing import draw, finish
from recallq_workers.explorer.search import around, between
from recallq_workers.explorer.terrain import Terrain
from recallq_workers.runtime.stages.assignment import Assignment, Output


def explore_stage(assignment: Assignment) -> Output:
    plan = assignment.plan
    assert plan.exploration is not None
    [(kind, sent)] = plan.exploration.items()
    asked = Explore.model_validate(sent) if kind == "view" else FindPaths.model_validate(sent)
    with assignment.corpus() as corpus:
        terrain = Terrain(corpus, asked.relations)
        found = around(terrain, asked) if isinstance(asked, Explore) else between(terrain, asked)
        view = draw(terrain, found)
    finish(view, asked)
    return Output(view.model_dump_json(exclude_unset=True).encode(), cache_until=plan.expires_at)
