"""The rerank stage: the brain's reranker scores the best candidates, and the merger adds that to their own scores."""

import msgspec

from recallq_shared.jobs.runs.leases import StageOutput
from recallq_shared.problems import ProblemError
from recallq_shared.rerankers import RemoteReranker, reranker_of
from recallq_workers import reranking
from recallq_workers.ranking.fusion.reranking import to_rerank
from recallq_workers.runtime.stages.base import RunningStage


def rerank_stage(stage: RunningStage) -> StageOutput:
    reranker, lease = reranker_of(stage.plan.options.reranker), stage.lease
    with stage.corpus() as corpus:
        question, found = stage.question(stage.query), stage.found(stage.query)
        query, passages = to_rerank(corpus, question, found, stage.matching(corpus, stage.query), reranker.candidates)

    def scores() -> bytes:
        try:
            scored = reranking.score(reranker, query, list(passages.values()), lease.seconds_left()) if passages else []
        except TimeoutError:
            detail = f"The reranker `{reranker.name}` did not answer in time. Try again shortly."
            raise ProblemError(504, "reranker_timeout", detail) from None
        return msgspec.msgpack.encode(dict(zip(passages, scored, strict=True)))

    if isinstance(reranker, RemoteReranker) and passages:
        return StageOutput(stage.paid_once(scores, "reranker_interrupted", "reranking"))
    return StageOutput(scores())
