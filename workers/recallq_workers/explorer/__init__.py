"""The explorer: a bounded view of a graph, or its shortest paths, as one stage on the graph queue."""

from recallq.wire.graphs import Explore, FindPaths
from recallq_workers.explorer.drawing import draw, finish
from recallq_workers.explorer.graph import GraphReader
from recallq_workers.explorer.search import around, between
from recallq_workers.runtime.stages.base import RunningStage, StageOutput


def explore_stage(stage: RunningStage) -> StageOutput:
    plan = stage.plan
    assert plan.exploration is not None
    [(kind, sent)] = plan.exploration.items()
    asked = Explore.model_validate(sent) if kind == "view" else FindPaths.model_validate(sent)
    with stage.corpus() as corpus:
        reader = GraphReader(corpus, asked.relations)
        found = around(reader, asked) if isinstance(asked, Explore) else between(reader, asked)
        view = draw(reader, found)
    finish(view, asked)
    return StageOutput(view.model_dump_json(exclude_unset=True).encode(), cache_until=plan.expires_at)
