"""Calls to the model. Each is recorded before it is made, and waits in a thread of its own, not in an ingest thread.

Every transaction here locks the brain's row of `extraction` first.
"""

import logging
import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import psycopg
from psycopg.types.json import Jsonb
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from recallq_shared.chat_models import VARIABLE, ChatEndpoint, listed_chat_models
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries, one, primary, rows_as
from recallq_shared.usage.batches import payer
from recallq_workers.extraction import endpoint as chat
from recallq_workers.extraction.batch import Batch, Waiting, next_batch
from recallq_workers.extraction.prompt import chat_messages
from recallq_workers.extraction.proposals import Proposal, check_answer

log = logging.getLogger(__name__)
SQL = named_queries(__file__)
MAX_PAID_CALLS = 3
"""For one batch. Only a call that timed out, was too long for the model or lost its worker is made again."""
GRACE_SECONDS = 60
"""How long an answer may wait for the database. After this and its timeout, a call counts as lost."""
LONGEST_PAUSE_SECONDS = 300
MAX_THREADS = 64
_threads = threading.BoundedSemaphore(MAX_THREADS)


@dataclass(frozen=True, slots=True)
class Call:
    id: uuid.UUID
    brain_id: int
    endpoint: ChatEndpoint
    batch: Batch


@dataclass(frozen=True, slots=True)
class Outcome:
    proposals: Sequence[Proposal] = ()
    discarded: int = 0
    answer: chat.Answer | None = None
    failure: chat.CallError | None = None


def start_next(connection: Connection, brain: BrainState) -> bool:
    """Deal with the next batch that is due. False if there is none, or no room for another call."""
    if not _threads.acquire(blocking=False):
        return False
    is_started = False
    try:
        with connection.transaction():
            taken = _take(connection, brain)
        if isinstance(taken, Call):
            threading.Thread(target=_make, args=[taken], name="extraction", daemon=True).start()
            is_started = True
        return bool(taken)
    finally:
        if not is_started:
            _threads.release()


def _take(connection: Connection, brain: BrainState) -> Call | bool:
    """True if a batch was dealt with that needs no call."""
    named = {"brain": brain.id}
    name, is_paused = one(connection.execute(SQL["lock"], named))
    if name is None:
        connection.execute(SQL["forget_uncalled"], named)
    if name is None or is_paused:
        return False
    if (endpoint := listed_chat_models().get(name)) is None:
        detail = f"The brain's chat model `{name}` is not in the workers' {VARIABLE}. List it, or choose another."
        _pause(connection, brain.id, ProblemError(424, "extraction_unlisted", detail))
        return False
    if not (due := rows_as(Waiting, connection, SQL["next"], named | {"concurrency": endpoint.concurrency})):
        return False
    conversation = due[0]
    if not conversation.version:
        connection.execute(SQL["forget"], [conversation.source_id])
        return True
    call = Call(uuid.uuid4(), brain.id, endpoint, next_batch(connection, brain, conversation, endpoint.batch_bytes))
    seconds = endpoint.timeout_seconds + GRACE_SECONDS
    connection.execute(SQL["begin"], {"source": conversation.source_id, "call": call.id, "seconds": seconds})
    if not call.batch.quotable:
        _advance(connection, call, Outcome())
    elif conversation.calls >= MAX_PAID_CALLS:
        _advance(connection, call, Outcome(failure=chat.timed_out(name)))
    else:
        return call
    return True


def _make(call: Call) -> None:
    payer.set(call.brain_id)
    try:
        _record(call, _outcome(call))
    except Exception:
        log.exception("a call to the chat model was lost, and will be made again")
    finally:
        _threads.release()


def _outcome(call: Call) -> Outcome:
    try:
        answer = chat.ask(call.endpoint, chat_messages(call.batch))
    except chat.CallError as failure:
        return Outcome(failure=failure)
    checked = check_answer(answer.text, call.batch)
    broken = chat.unusable(call.endpoint, "did not answer with the JSON that was asked for, or its answer was cut off")
    return Outcome(checked.proposals, checked.discarded, answer, None if checked.is_whole else broken)


@retry(
    retry=retry_if_exception_type(psycopg.OperationalError),
    stop=stop_after_delay(GRACE_SECONDS),
    wait=wait_fixed(1),
    reraise=True,
)
def _record(call: Call, outcome: Outcome) -> None:
    answer, failure = outcome.answer, outcome.failure
    named = {"brain": call.brain_id, "source": call.batch.conversation.source_id, "call": call.id}
    with primary().connection() as connection, connection.transaction():
        connection.execute(SQL["lock"], named)
        # The source before its rows, as in an erasure.
        connection.execute(SQL["lock_source"], named)
        if failure and failure.kind == "outage":
            _pause(connection, call.brain_id, failure.problem)
            connection.execute(SQL["put_back"], named | {"refunded": 1})
            return
        tokens = {"input": answer.input_tokens, "output": answer.output_tokens} if answer else {"input": 0, "output": 0}
        connection.execute(SQL["count_call"], named | tokens | {"error": failure and Jsonb(failure.problem.document())})
        can_shrink = len(call.batch.new_positions) > 1 and call.batch.conversation.calls + 1 < MAX_PAID_CALLS
        if failure and (failure.kind == "timeout" or (failure.kind == "too_long" and can_shrink)):
            connection.execute(SQL["put_back"], named | {"refunded": 0})
        else:
            _advance(connection, call, outcome)


def _advance(connection: Connection, call: Call, outcome: Outcome) -> None:
    """Go past the batch and keep its proposals, unless the conversation was erased or the call counts as lost."""
    batch, conversation = call.batch, call.batch.conversation
    named = {"brain": call.brain_id, "source": conversation.source_id, "base": conversation.base, "call": call.id}
    is_full = batch.end_position < conversation.end_position
    places = {"first": conversation.next_position, "end": batch.end_position, "is_full": is_full}
    if not connection.execute(SQL["advance"], named | places).rowcount:
        return
    connection.execute(SQL["forget_if_read"], named)
    if not outcome.failure:
        connection.execute(SQL["mark_read"], named | {"positions": batch.new_positions})
    for proposal in outcome.proposals:
        row = {"position": proposal.position, "model": call.endpoint.name, "proposal": proposal.model_dump_json()}
        connection.execute(SQL["propose"], named | row)
    quotable = len(batch.quotable)
    counts = {"read": 0, "failed": quotable} if outcome.failure else {"read": quotable, "failed": 0}
    error = outcome.failure and Jsonb(outcome.failure.problem.document())
    connection.execute(SQL["count_messages"], named | counts | {"discarded": outcome.discarded, "error": error})


def _pause(connection: Connection, brain_id: int, problem: ProblemError) -> None:
    waits = {"asked": problem.retry_after, "longest": LONGEST_PAUSE_SECONDS}
    connection.execute(SQL["pause"], waits | {"brain": brain_id, "error": Jsonb(problem.document())})
