"""Two-phase recall: the continuation that ends one round, and the plan that it allows for the next."""

import time
from datetime import UTC, datetime
from typing import Any

import msgspec

from recallq.wire.recall import Followups
from recallq_api.auth import Access
from recallq_api.recall.admit import plan_at
from recallq_api.sealing import seal, unseal
from recallq_shared.access.eligibility import View
from recallq_shared.jobs.plans import Options, Plan, Prior, RoundState
from recallq_shared.jobs.runs.jobs import Report
from recallq_shared.problems import ProblemError
from recallq_shared.protocol import PROTOCOL
from recallq_shared.settings import settings
from recallq_shared.storage.timeline import is_on_timeline

MAX_ROUNDS = 8
_PROTOCOL_MARK = b"%d:" % PROTOCOL
ASK = (
    "If these items answer the question, stop. If not, name what is missing: write up to {n} short follow-up"
    " queries, each naming a bridge that the items revealed (see `leads`), and send them with the continuation."
)
STOP = "No further round is allowed. Answer from these items, or say what is missing."


class Continuation(msgspec.Struct, frozen=True, array_like=True):
    token_id: str
    expires_at: float
    deadline_seconds: float
    view: View
    options: Options
    prior: Prior


async def round_of(report: Report) -> dict[str, Any]:
    """The result's `iterative` part.

    It is made at delivery, since each job that shares a run needs its own continuation.
    """
    assert report.result is not None
    round_state, job = msgspec.json.decode(report.result.round_state, type=RoundState), report.job
    options, prior = round_state.options, round_state.prior
    expires_at = (job.finished or job.submitted) / 1000 + settings().continuation_seconds
    continuation = Continuation(
        job.token, expires_at, round(job.deadline - job.submitted) / 1000, round_state.view, options, prior
    )
    rounds_left = MAX_ROUNDS - prior.rounds if options.max_followups else 0
    followups = {
        "followups_used": list(range(round_state.queries)),
        "followups_dropped": list(range(round_state.queries, round_state.queries + round_state.dropped)),
        "merged_ids": prior.keys,
    }
    return {
        "round": prior.rounds,
        "prior_ids": prior.keys,
        "continuation": await seal("continuation", _PROTOCOL_MARK + msgspec.json.encode(continuation)),
        "ask": ASK.format(n=options.max_followups) if rounds_left else STOP,
        "next_call": {
            "method": "POST",
            "path": f"/v1/brains/{job.brain_name}/followups",
            "fields": ["continuation", "followups"],
        },
        "bounds": {
            "max_followups": options.max_followups,
            "limit": options.limit,
            "context_bytes": options.context_bytes,
            "rounds_left": rounds_left,
            "expires_at": datetime.fromtimestamp(expires_at, UTC),
        },
        "leads": round_state.leads,
        "recall_calls": prior.recalls,
        **(followups if prior.rounds > 1 else {}),
    }


async def plan_followups(access: Access, request: Followups) -> tuple[Plan, float]:
    """The plan, and the seconds that the first round was allowed."""
    brain, last = access.brain, await _open(access, request.continuation)
    allowed = last.options.max_followups
    if not allowed or last.prior.rounds >= MAX_ROUNDS:
        raise _refused(422, "continuation_exhausted", "allows no further round")
    if not await is_on_timeline(brain.id, last.view.latest_epoch, last.view.stamp):
        raise _refused(410, "continuation_expired", "is from before the database went back in time")
    view = last.view.caught_up(brain)
    queries = tuple(query.strip() for query in request.followups[:allowed])
    dropped = len(request.followups) - len(queries)
    return plan_at(brain, view, last.options, queries=queries, dropped=dropped, prior=last.prior), last.deadline_seconds


async def _open(access: Access, sealed: str) -> Continuation:
    opened = await unseal("continuation", sealed)
    if opened is None:
        raise _refused(422, "continuation_invalid", "was altered, cut short or not made by this service")
    if not opened.startswith(_PROTOCOL_MARK):
        raise _refused(410, "continuation_expired", "is from before the service was upgraded")
    continuation = msgspec.json.decode(opened.removeprefix(_PROTOCOL_MARK), type=Continuation)
    if (continuation.token_id, continuation.view.brain) != (access.token_id, access.brain.id):
        raise _refused(403, "continuation_foreign", "belongs to another token or another brain")
    if continuation.expires_at < time.time():
        raise _refused(410, "continuation_expired", "has expired")
    return continuation


def _refused(status: int, code: str, reason: str) -> ProblemError:
    return ProblemError(
        status, code, f"The continuation {reason}. Start again with a new recall.", field="continuation"
    )
