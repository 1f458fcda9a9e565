"""The explorer's one stage, which runs on the graph queue."""

from recallq.wire.graphs import Explore, FindNames, FindPaths, Walk
from recallq_shared.jobs.runs.leases import StageOutput
from recallq_workers.explorer.drawing import draw, finish
from recallq_workers.explorer.graph import GraphReader
from recallq_workers.explorer.search import Subgraph, around, between, named_like
from recallq_workers.runtime.stages.base import RunningStage

_REQUESTS: dict[str, type[Walk]] = {"view": Explore, "paths": FindPaths, "names": FindNames}


def explore_stage(stage: RunningStage) -> StageOutput:
    plan = stage.plan
    assert plan.exploration is not None
    [(kind, sent)] = plan.exploration.items()
    asked = _REQUESTS[kind].model_validate(sent)
    with stage.corpus() as corpus:
        reader = GraphReader(corpus, asked.relations)
        view = draw(reader, _search(reader, asked))
    finish(view, asked)
    body = view.model_dump_json(exclude_unset=True).encode()
    return StageOutput(body, cache_until=plan.expires_at, rests_on=set(corpus.items_read))


def _search(reader: GraphReader, asked: Walk) -> Subgraph:
    if isinstance(asked, FindPaths):
        return between(reader, asked)
    if isinstance(asked, FindNames):
        return named_like(reader, asked)
    assert isinstance(asked, Explore)
    return around(reader, asked)
