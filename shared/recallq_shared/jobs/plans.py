"""A plan: all that the workers need to carry a recall out, frozen at the submit."""

import hashlib
import importlib.util
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from recallq.wire.recall import Channel, GraphKind
from recallq_shared.access.eligibility import View
from recallq_shared.access.scopes import NamedScope
from recallq_shared.jobs.queues import SPECS
from recallq_shared.storage.brains import BrainState, Space
from recallq_shared.text.last_turns import NO_TURNS, LastTurns

MERGE = "merge"


class Options(msgspec.Struct, frozen=True, omit_defaults=True):
    """How to search and what to return. Follow-ups inherit these."""

    channels: tuple[Channel, ...]
    limit: int
    context_bytes: int
    reference_time: datetime
    source_diversity: bool = True
    keep_duplicates: bool = False
    min_similarity: float | None = None
    graph_kind: GraphKind = "knowledge"
    direction: Literal["in", "out", "both"] = "both"
    hops: int = 2
    relations: tuple[str, ...] | None = None
    include_metadata: tuple[str, ...] = ()
    partial: bool = False
    max_followups: int | None = None
    """None unless the recall has two phases."""
    explain: bool = False
    reranker: str | None = None
    """The name of the one to use, if the recall asks for reranking."""
    context_tokens: int | None = None
    format: Literal["json", "text"] = "json"
    excerpts: bool = True
    standing_share: float = 0.25
    profile: bool = False


class Prior(msgspec.Struct, frozen=True, array_like=True):
    """What the earlier rounds of a two-phase recall returned."""

    rounds: int = 0
    recalls: int = 0
    items: tuple[int, ...] = ()
    keys: tuple[str, ...] = ()
    excerpts: tuple[tuple[int, int, int], ...] = ()
    """What was quoted of the items that were not quoted whole: each one, with a span of its characters."""


class Expectation(msgspec.Struct, frozen=True):
    ids: tuple[str, ...]
    within: NamedScope
    """What lies outside this scope is reported as not found."""


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    view: View
    generation: int
    language: str
    space: Space
    options: Options
    queries: tuple[str, ...] = ()
    """The recall's one query, or the follow-ups of a later round. Empty for a look-up or a listing."""
    last_turns: LastTurns = NO_TURNS
    """What was said before the query. Follow-ups stand by themselves, and have none."""
    dropped: int = 0
    """How many further follow-ups were sent than are allowed."""
    exact: tuple[str, str] | None = None
    prior: Prior = Prior()
    expectation: Expectation | None = None
    exploration: dict[str, Any] | None = None
    """The explorer's request, in a plan that is no recall."""
    indexing: bool = False
    lacks_profiles: bool = False
    """The index is from before there were profiles, and has not been rebuilt yet."""
    expires_at: datetime
    fingerprint: str
    last_visible_change: tuple[int, datetime] | None = None
    """The last epoch that changed what the caller may see, and its stamp. The cache is then keyed by that one."""
    trace: dict[str, str] = {}
    """The submit's trace context, where tracing is on."""

    @property
    def is_profile_alone(self) -> bool:
        return self.options.profile and not self.queries and self.exact is None


class RoundState(msgspec.Struct, frozen=True):
    """What the merger leaves for the API, which makes each caller's continuation from it."""

    view: View
    options: Options
    prior: Prior
    leads: list[str]
    queries: int
    dropped: int


class StagePlan(msgspec.Struct, frozen=True, omit_defaults=True):
    """A stage is named for its work, and in a plan with several queries also for one of them: `graph:2`.

    The scripts find a field that has its default missing.
    """

    name: str
    queue: str
    after_from: int = 0
    after_to: int = 0
    """The slice of the run's stages that it follows. A first stage has 0 for both."""
    stages_after: int = 0
    """Above 0 if the recall can go on without it: the most stages that can follow it, for which it stops in time."""
    companion: bool = False
    """It begins once the next stage of the list is claimed, so that one worker can take both for one message."""


def stage_name(queue: str, query: int, plan: Plan) -> str:
    return f"{queue}:{query}" if plan.prior.rounds else queue


def stages_of(plan: Plan) -> list[StagePlan]:
    """The stages, in an order in which each follows those that it needs. The last makes the result."""
    if plan.exploration is not None:
        return [StagePlan("explore", "graph")]
    stages: list[StagePlan] = []
    steps = _steps(plan)
    for query in range(max(len(plan.queries), 1)):
        first = len(stages)
        for number, queues in enumerate(steps):
            after = (first, len(stages)) if number else (0, 0)
            later = len(steps) - number if plan.options.partial else 0
            for queue in queues:
                # A stage that the recall can do without must not hold up another.
                companion = queue != queues[-1] and not plan.options.partial
                stages.append(StagePlan(stage_name(queue, query, plan), queue, *after, later, companion))
    return [*stages, StagePlan(MERGE, MERGE, 0, len(stages))]


def _steps(plan: Plan) -> list[list[str]]:
    """The queues that each query passes before the merger. Those of one step run side by side."""
    if not plan.queries:
        return [] if plan.is_profile_alone else [["lexical"]]
    channels = set(plan.options.channels)
    by_words = plan.exact is not None or bool(channels & {"exact", "lexical"})
    steps = [
        {"lexical": by_words, "semantic": "semantic" in channels},
        {"graph": "graph" in channels},
        {"rerank": plan.options.reranker is not None},
    ]
    return [queues for step in steps if (queues := [queue for queue, is_on in step.items() if is_on])]


def caught_up(plan: Plan, brain: BrainState) -> Plan:
    """The plan of a recall that an erasure overtook, without what was erased."""
    return msgspec.structs.replace(plan, view=plan.view.caught_up(brain), last_visible_change=None)


def deadline_seconds(stages: list[StagePlan]) -> float:
    return max(SPECS[stage.queue].deadline_seconds for stage in stages)


@cache
def fingerprint() -> str:
    """A hash of the server's code and weights. It is part of the cache key, so changed code begins a new cache."""
    digest = hashlib.blake2b(digest_size=8)
    for package in ("recallq_shared", "recallq_workers"):
        spec = importlib.util.find_spec(package)
        assert spec is not None and spec.origin is not None
        for path in sorted(Path(spec.origin).parent.rglob("*")):
            if path.suffix in (".py", ".sql", ".npz"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def cache_key(plan: Plan) -> str:
    """Equal for plans that must give equal results. The time is left out: until `expires_at` it changes nothing."""
    timeless = msgspec.structs.replace(plan.view, now=plan.expires_at)
    if plan.last_visible_change:
        timeless = msgspec.structs.replace(timeless, epoch=0, last_item=0, latest_epoch=0, stamp=None)
    same = msgspec.structs.replace(plan, view=timeless, trace={})
    return hashlib.blake2b(msgspec.json.encode(same, order="deterministic"), digest_size=16).hexdigest()
