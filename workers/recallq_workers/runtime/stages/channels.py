"""Each channel as a stage of a recall."""

import msgspec
import numpy as np

from recallq_shared.jobs.runs.leases import StageOutput
from recallq_shared.models import model_in_use
from recallq_workers import embedding
from recallq_workers.index import lookup
from recallq_workers.index.code_edges import StoredCodeGraph
from recallq_workers.ranking.channels import code, knowledge, lexical, semantic
from recallq_workers.ranking.corpus import Vector
from recallq_workers.ranking.long_queries import with_known_sentences
from recallq_workers.runtime.stages.base import LexicalOutput, RunningStage


def lexical_stage(stage: RunningStage) -> StageOutput:
    plan, question = stage.plan, stage.question(stage.query)
    searches = bool(plan.queries and question.channels & {"exact", "lexical"})
    with stage.corpus() as corpus:
        searched = None
        if searches and (asked := plan.queries[stage.query]) != question.text:
            searched = with_known_sentences(corpus, asked, plan.language)
            question = msgspec.structs.replace(question, text=searched)
        matches = lexical.search(corpus, question) if searches else None
        output = LexicalOutput(matches, lookup.pinned(corpus, plan, matches), searched)
    return StageOutput(msgspec.msgpack.encode(output))


def semantic_stage(stage: RunningStage) -> StageOutput:
    question = stage.question(stage.query)
    vectors = _embed(stage, semantic.texts_to_embed(question))
    with stage.corpus() as corpus:
        return StageOutput(msgspec.msgpack.encode(semantic.search(corpus, question, vectors)))


def graph_stage(stage: RunningStage) -> StageOutput:
    plan, question = stage.plan, stage.question(stage.query)
    with stage.corpus() as corpus:
        if plan.view.filters.snapshots:
            graph, found = StoredCodeGraph(corpus), stage.found(stage.query)
            neighbourhood = code.discover(corpus, graph, plan.options.graph_kind, question, found)
        else:
            neighbourhood = knowledge.discover(corpus, question, stage.matching(corpus, stage.query))
    return StageOutput(msgspec.msgpack.encode(neighbourhood))


def _embed(stage: RunningStage, texts: list[str]) -> list[Vector]:
    def call() -> list[Vector]:
        return embedding.embed_queries(stage.plan.space, texts, stage.lease.seconds_left())

    if not model_in_use(stage.plan.space.model).paid:
        return call()
    bought = stage.paid_once(lambda: np.array(call(), np.float32).tobytes(), "embedding_interrupted", "embedding")
    return list(np.frombuffer(bought, dtype=np.float32).reshape(len(texts), -1))
