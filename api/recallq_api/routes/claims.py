"""Proposing, reading, changing and erasing claims."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool

from recallq.wire.base import Id, Page
from recallq.wire.claims import (
    Claim,
    ClaimChange,
    Freshness,
    Lifecycle,
    NewClaim,
    Operational,
    Review,
    ReviewState,
    Revise,
    Supersede,
)
from recallq_api import audit
from recallq_api.auth import Access, AdminAccess, require_history
from recallq_api.jobs import durable as jobs
from recallq_api.narrowing import ForAllQuery, NarrowedReading, NarrowedStoring, NarrowedWriting, Shared
from recallq_api.routing import After, PageSize, PathId, brain_router, page_of
from recallq_shared.access import eligibility, scopes
from recallq_shared.claims import revisions
from recallq_shared.jobs import durable
from recallq_shared.problems import ProblemError, not_found
from recallq_shared.storage.brains import read_brain_state
from recallq_shared.storage.changes import changing
from recallq_shared.storage.database import Connection, Row, dict_rows, named_queries, primary

SQL = named_queries(__file__)
WAIT_SECONDS = 50
router = brain_router("claims")


@router.post("/claims", status_code=201, response_model=Claim)
async def propose_claim(request: Request, access: NarrowedStoring, body: NewClaim, for_all: ForAllQuery) -> object:
    """Answers once the claim can be recalled. The same claim on the same supports is not stored twice."""
    body.for_all += for_all
    scope = scopes.narrow(access.pin, scopes.named(body.scope))
    return await _state(request, access, {"asked": body.model_dump(mode="json"), "scope": scope})


@router.get("/claims", response_model=Page[Claim])
def list_claims(
    access: NarrowedReading,
    after: After = None,
    limit: PageSize = 100,
    review: ReviewState | None = None,
    lifecycle: Lifecycle | None = None,
    freshness: Freshness | None = None,
    conflicted: bool | None = None,
    subject: Id | None = None,
    source_id: Annotated[Id | None, Query(description="Only the claims that this source supports")] = None,
    standing: bool | None = None,
    shared: Shared = True,
    in_force: Annotated[bool | None, Query(description="Not withdrawn, rejected or superseded")] = None,
) -> object:
    """The newest revision of each claim, in the order of their IDs."""
    filters = {"review": review, "lifecycle": lifecycle, "freshness": freshness, "conflicted": conflicted}
    named = {"subject": subject, "source": source_id, "standing": standing, "after": after or "", "limit": limit + 1}
    with primary().connection() as connection:
        return page_of(
            claim_rows(connection, access, "list", shared=shared, in_force=in_force, **filters, **named),
            limit,
            lambda row: row["id"],
        )


@router.get("/claims/{id}", response_model=Claim)
def read_claim(access: NarrowedReading, id: PathId) -> object:
    return _read(access, id, None)


@router.get("/claims/{id}/revisions", response_model=Page[Claim])
def list_revisions(
    access: NarrowedReading,
    id: PathId,
    after: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    limit: PageSize = 100,
) -> object:
    """Newest first."""
    with primary().connection() as connection:
        rows = claim_rows(connection, access, "revisions", key=id, after=after or 2**31, limit=limit + 1)
    if not rows and after is None:
        raise not_found("claim")
    if not access.history and {row["value"] for row in rows[:limit]} - {_read(access, id, None)["value"]}:
        require_history(access)
    return page_of(rows, limit, lambda row: row["revision"])


@router.post("/claims/{id}/revise", response_model=Claim)
async def revise_claim(request: Request, access: NarrowedWriting, id: PathId, body: Revise) -> object:
    """Changes its value, its supports or its time. It then awaits review again."""
    asked = body.model_dump(mode="json", exclude_unset=True)
    return await _state(request, access, {"asked": asked, "claim": id, "scope": access.pin})


@router.post("/claims/{id}/review", response_model=Claim)
def review_claim(_: AdminAccess, access: NarrowedWriting, id: PathId, body: Review) -> object:
    """Accepts or rejects it, or takes that back."""
    return _qualify(access, id, body)


@router.post("/claims/{id}/withdraw", response_model=Claim)
def withdraw_claim(access: NarrowedWriting, id: PathId, body: ClaimChange) -> object:
    """Takes it out of recall and keeps it in history. Revising it brings it back."""
    return _qualify(access, id, body)


@router.post("/claims/{id}/supersede", response_model=Claim)
def supersede_claim(access: NarrowedWriting, id: PathId, body: Supersede) -> object:
    return _qualify(access, id, body)


@router.post("/claims/{id}/operational", response_model=Claim)
def set_operational_state(access: NarrowedWriting, id: PathId, body: Operational) -> object:
    """The writer says so; the service does not check."""
    return _qualify(access, id, body)


async def _state(request: Request, access: Access, payload: Row) -> Row:
    """Hand a proposal or a revision to a worker, which has the embedding model, and wait for it."""
    by = durable.Submitter(access.token_id)
    payload |= {"pin": access.pin}
    job_id = await jobs.start(request, lambda c: durable.create(c, access.brain.id, "claim", payload, submitter=by))
    job = await jobs.read(request, job_id, WAIT_SECONDS)
    if error := job["error"]:
        raise ProblemError(error["status"], error["code"], error["detail"], field=error.get("field"))
    written = job["result"] or await run_in_threadpool(_give_up, job_id, job["waiting"])
    return await run_in_threadpool(_read, access, written["id"], written["revision"])


def _give_up(job_id: str, waiting: Row | None) -> Row:
    """Cancel the job, so that a claim whose writer was told of a failure does not appear later."""
    ended = primary().execute(SQL["give_up"], [job_id]).fetchone()
    if not ended or not ended[0]:
        cause = "No ingest worker took it in time. Try again, or see to the ingest queue."
        detail = f"The claim was not stored. {waiting['detail'] if waiting else cause}"
        raise ProblemError(503, "claim_not_indexed", detail, retry_after=5)
    return dict(ended[0])


def _qualify(access: Access, key: str, asked: ClaimChange) -> Row:
    with primary().connection() as connection, changing(connection, access.brain.id) as change:
        number = revisions.qualify(change, access.pin, access.token_id, key, asked)
        if isinstance(asked, Review):
            audit.record(
                connection, access.token_id, "claim.review", access.brain.name, id=key, decision=asked.decision
            )
    return _read(access, key, number)


def _read(access: Access, key: str, revision: int | None) -> Row:
    with primary().connection() as connection:
        rows = claim_rows(connection, access, "one", key=key, revision=revision)
    if not rows:
        raise not_found("claim")
    return rows[0]


def claim_rows(
    connection: Connection, access: Access, name: str, *, shared: bool = True, **params: object
) -> list[Row]:
    pin, view = access.pin, revisions.view_of(read_brain_state(connection, access.brain.id), access.pin)
    own = eligibility.belonging_to({} if shared else pin, "c.scope")
    parts = {
        "own": own.sql,
        "freshness": eligibility.freshness(),
        "rivals": eligibility.rivals(pin),
        "supports": eligibility.supports(),
        "visible": f"{eligibility.in_scope(pin, 'c.scope').sql} AND {eligibility.supported(pin)}",
    }
    params = {"in_force": None, "unpinned": not pin, "caller": access.token_id, "history": access.history} | params
    query = SQL[name].format(shown=SQL["shown"].format(**parts), **parts)
    return dict_rows(connection, query, eligibility.parameters(view) | own.params | params, prepare=False)
