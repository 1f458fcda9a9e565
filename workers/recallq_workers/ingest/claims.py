"""The claim job: proposing or revising, which needs the brain's model."""

from recallq.wire.claims import NewClaim, Revise
from recallq_shared.claims import stating
from recallq_shared.claims.citing import NotYetError
from recallq_shared.claims.revisions import StoredClaim
from recallq_shared.claims.stating import Draft
from recallq_shared.jobs import lanes
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.jobs.outages import OutageError
from recallq_shared.models import model_in_use
from recallq_shared.problems import ProblemError
from recallq_shared.storage.brains import BrainState, read_brain_state
from recallq_shared.storage.database import Connection, named_queries, primary
from recallq_workers.ingest.indexing import StaleError, lacking_vectors, prepare, publishing, with_vectors

SQL = named_queries(__file__)


def publish_claim(step: Step) -> More | Finished:
    """The payload holds the claim's text, and is emptied in the transaction that writes it.

    So a repeated step writes once.
    """
    try:
        if step.payload:
            _publish(step)
    except StaleError:
        return More(0, 1)
    except NotYetError:
        return More(0, 1, after_seconds=0.2)
    except ProblemError as problem:
        if problem.status < 500 and not isinstance(problem, OutageError):
            primary().execute(SQL["forget"], [step.job_id])
        raise
    outcome = primary().execute(SQL["outcome"], [step.job_id]).fetchone()
    if not outcome or outcome[0] is None:
        raise ProblemError(409, "claim_interrupted", "The claim was not stored. Send it again.")
    return Finished(outcome[0])


def _publish(step: Step) -> None:
    with primary().connection() as connection:
        brain = read_brain_state(connection, step.brain_id)
        draft = _draft(connection, brain, step)
        if isinstance(draft, StoredClaim):
            connection.execute(SQL["settle"], [draft.topic.key, draft.newest.revision, step.job_id])
            return
        prepared = prepare(brain, [draft.item] if draft.item else [])
        lacking = lacking_vectors(connection, brain.space, prepared.texts)
    if lacking and model_in_use(brain.space.model).paid:
        lanes.require(step, lanes.embedding(brain.space.model, bulk=False))
    prepared = with_vectors(prepared, lacking)
    with lanes.pool_for(step).connection() as connection, publishing(connection, prepared) as change:
        # The job may have been cancelled, and a review, an edit or an erasure may have come first.
        wanted = connection.execute(SQL["settle"], [draft.topic.key, draft.revision.revision, step.job_id]).rowcount
        if not wanted or (change.brain.epoch != brain.epoch and _draft(connection, change.brain, step) != draft):
            raise StaleError
        stating.write(change, draft, prepared.entries)


def _draft(connection: Connection, brain: BrainState, step: Step) -> Draft | StoredClaim:
    asked, pin, author = step.payload["asked"], step.payload["pin"], step.token_id or ""
    if key := step.payload.get("claim"):
        return stating.revise(connection, brain, pin, author, key, Revise.model_validate(asked))
    return stating.propose(connection, brain, pin, author, NewClaim.model_validate(asked))
