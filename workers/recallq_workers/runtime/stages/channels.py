"""Each channel as a stage of a recall."""

import msgspec
import numpy as np

from recallq_shared.models import model_in_use
from recallq_shared.problems import ProblemError
from recallq_workers import embedding
from recallq_workers.index import lookup
from recallq_workers.index.code_edges import StoredCodeGraph
from recallq_workers.ranking.channels import code, knowledge, lexical, semantic
from recallq_workers.ranking.corpus import Vector
from recallq_workers.runtime.stages.base import LexicalOutput, RunningStage, StageOutput


def lexical_stage(stage: RunningStage) -> StageOutput:
    plan, question = stage.plan, stage.question(stage.query)
    searches = bool(plan.queries and question.channels & {"exact", "lexical"})
    with stage.corpus() as corpus:
        matches = lexical.search(corpus, question) if searches else None
        output = LexicalOutput(matches, lookup.pinned(corpus, plan, matches))
    return StageOutput(msgspec.msgpack.encode(output))


def semantic_stage(stage: RunningStage) -> StageOutput:
    question = stage.question(stage.query)
    vectors = _embed(stage, semantic.texts_to_embed(question))
    with stage.corpus() as corpus:
        return StageOutput(msgspec.msgpack.encode(semantic.search(corpus, question, vectors)))


def graph_stage(stage: RunningStage) -> StageOutput:
    question, found = stage.question(stage.query), stage.found(stage.query)
    plan = stage.plan
    with stage.corpus() as corpus:
        if plan.view.filters.snapshots:
            neighbourhood = code.discover(corpus, StoredCodeGraph(corpus), plan.options.graph_kind, question, found)
        else:
            neighbourhood = knowledge.discover(corpus, question, found)
    return StageOutput(msgspec.msgpack.encode(neighbourhood))


def _embed(stage: RunningStage, texts: list[str]) -> list[Vector]:
    lease, space = stage.lease, stage.plan.space
    if not model_in_use(space.model).paid:
        return embedding.embed_queries(space, texts, lease.seconds_left())
    bought = lease.begin_paid_call()
    if bought is None:
        bought = np.array(embedding.embed_queries(space, texts, lease.seconds_left()), np.float32).tobytes()
        lease.save_paid_vector(bought)
    if not bought:
        detail = (
            "The call to the embedding service was cut short, and is never paid for twice. Submit the recall again."
        )
        raise ProblemError(503, "embedding_interrupted", detail)
    return list(np.frombuffer(bought, dtype=np.float32).reshape(len(texts), -1))
