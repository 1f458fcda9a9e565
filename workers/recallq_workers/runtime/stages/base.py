"""What a stage has to work with."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import msgspec

from recallq.wire.queues import CHANNEL_QUEUES
from recallq_shared.jobs.plans import stage_name
from recallq_shared.jobs.runs.leases import Lease
from recallq_shared.models import model_in_use
from recallq_shared.problems import ProblemError
from recallq_shared.storage.floors import floor_of
from recallq_shared.usage.batches import payer
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.index.reader import Reader
from recallq_workers.ranking.findings import Found, LexicalMatches, Neighbourhood, Question, SemanticMatches
from recallq_workers.ranking.long_queries import shortened
from recallq_workers.ranking.matching import Matching
from recallq_workers.runtime.maintenance import Maintenance


class LexicalOutput(msgspec.Struct):
    """The output of the lexical stage."""

    matches: LexicalMatches | None
    pinned: list[int]
    """The hits of the `exact` option or, with no query either, the scope's listing."""
    searched: str | None = None
    """What was searched of a long query. The stages that follow take it for the question."""


_decode_lexical = msgspec.msgpack.Decoder(LexicalOutput).decode
_decode_semantic = msgspec.msgpack.Decoder(SemanticMatches).decode
_decode_scores = msgspec.msgpack.Decoder(dict[int, float]).decode
_decode_graph = msgspec.msgpack.Decoder(Neighbourhood).decode


class RunningStage:
    def __init__(self, lease: Lease, maintenance: Maintenance, matchings: dict[int, Matching]) -> None:
        """`matchings` is shared by the stages of one run that a thread takes one after another."""
        self.lease, self.plan = lease, lease.plan
        self.work, _, query = lease.stage.partition(":")
        self.query = int(query or 0)
        """Which of the plan's queries the stage is for."""
        self._maintenance, self._matchings = maintenance, matchings

    @contextmanager
    def corpus(self) -> Iterator[StoredCorpus]:
        with closing(Reader(self.lease, self._wait_for_slot)) as reader:
            yield StoredCorpus(reader, self.plan)

    def _wait_for_slot(self) -> None:
        """The merger reads only by primary key, and takes none."""
        if self.lease.queue in CHANNEL_QUEUES:
            self.lease.wait_for_slot(lambda: self._maintenance.slot_limit(self.lease.queue))

    def question(self, query: int) -> Question:
        options = self.plan.options
        model = model_in_use(self.plan.space.model)
        floor = floor_of(model)
        asked = self.plan.queries[query] if self.plan.queries else ""
        if (text := shortened(asked)) != asked:
            text = self.lexical_output(query).searched or text
        return Question(
            text=text,
            language=self.plan.language,
            now=options.reference_time,
            limit=options.limit,
            channels=frozenset(options.channels),
            source_diversity=options.source_diversity,
            keep_duplicates=options.keep_duplicates,
            min_similarity=floor if options.min_similarity is None else options.min_similarity,
            model_floor=floor,
            english_only=model.english_only,
            direction=options.direction,
            hops=options.hops,
            relations=frozenset(options.relations) if options.relations else None,
            explain=options.explain,
            asked_before=self.plan.last_turns.asked,
            answered_before=self.plan.last_turns.answered,
        )

    def lexical_output(self, query: int) -> LexicalOutput:
        output = self._input("lexical", query)
        return _decode_lexical(output) if output else LexicalOutput(None, [])

    def found(self, query: int) -> Found:
        semantic, graph = self._input("semantic", query), self._input("graph", query)
        return Found(
            lexical=self.lexical_output(query).matches,
            semantic=_decode_semantic(semantic) if semantic else None,
            graph=_decode_graph(graph) if graph else None,
            reranked=_decode_scores(reranked) if (reranked := self._input("rerank", query)) else None,
        )

    def matching(self, corpus: StoredCorpus, query: int) -> Matching:
        """Only for the stages that follow the lexical and the semantic one, to all of which it is the same."""
        if query not in self._matchings:
            self._matchings[query] = Matching(corpus, self.question(query), self.found(query))
        return self._matchings[query]

    def paid_once(self, call: Callable[[], bytes], code: str, service: str) -> bytes:
        """What a call that costs money gives. However often the stage is delivered, it is made at most once."""
        bought = self.lease.begin_paid_call()
        if bought is None:
            payer.set(self.plan.view.brain)
            self.lease.save_paid_vector(bought := call())
        if not bought:
            detail = f"The call to the {service} service was cut short, and is never paid for twice."
            raise ProblemError(503, code, f"{detail} Submit the recall again.")
        return bought

    def _input(self, queue: str, query: int) -> bytes | None:
        return self.lease.inputs.get(stage_name(queue, query, self.plan))
