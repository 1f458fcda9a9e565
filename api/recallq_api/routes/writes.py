"""Writing sources, appending to conversations and editing their messages, and retiring either."""

from collections.abc import Iterable
from typing import Annotated, Literal
from urllib.parse import unquote

from fastapi import Query, Request, Response

from recallq.wire.jobs import Job
from recallq.wire.sources import Append, IngestResult, Message, MessageEdit, SourceBatch, StandingChange
from recallq.wire.transcripts import MAX_LEFT_OUT
from recallq_api.jobs import durable as jobs
from recallq_api.jobs.replies import Wait, submit_route, submitter_of
from recallq_api.narrowing import ForAllQuery, NarrowedStoring, NarrowedWriting
from recallq_api.routing import PathId, brain_router
from recallq_shared.erasure.sieve import sifted_append, sifted_sources
from recallq_shared.jobs import durable
from recallq_shared.sources.accept import Writer, accept_messages, accept_sources
from recallq_shared.sources.edit import edit_message
from recallq_shared.sources.retire import retire
from recallq_shared.sources.secrets import refuse_secrets
from recallq_shared.sources.so_far import only_new
from recallq_shared.sources.standing import set_standing
from recallq_shared.storage.database import Connection, primary

router = brain_router("sources")

OnMove = Annotated[
    Literal["allow", "refuse"], Query(description="What to do with a source whose new version has another scope")
]
AllowSecrets = Annotated[bool, Query(description="Whether to store what seems to hold a private key or a token")]


def _left_out(messages: Iterable[Message]) -> list[str]:
    names = sorted({name for message in messages for name in message.left_out})[:MAX_LEFT_OUT]
    return [f"`{name}`: left out of the messages that had it, since recallq has no place for it" for name in names]


@router.post("/sources", **submit_route(Job[IngestResult]))
async def add_sources(
    request: Request,
    access: NarrowedStoring,
    body: SourceBatch,
    for_all: ForAllQuery,
    wait: Wait = 0,
    on_move: OnMove = "allow",
    allow_secrets: AllowSecrets = True,
) -> Response:
    """The sources are stored before the answer, and searchable once the job succeeds."""
    for source in body.sources:
        source.for_all += for_all
    request.state.warnings += _left_out(message for source in body.sources for message in source.messages or ())
    brain, by = access.brain, await submitter_of(request, access.brain.id)

    def store(connection: Connection) -> str:
        if not allow_secrets:
            refuse_secrets(body.sources)
        job_id = durable.create(
            connection, brain.id, "ingest", submitter=by, total=len(body.sources), warnings=request.state.warnings
        )
        writer = Writer(access.pin, access.trusted, may_move=on_move == "allow")
        with sifted_sources(connection, brain, access.pin, body.sources, job_id) as sources:
            accept_sources(connection, brain, writer, sources, job_id)
        return job_id

    return await jobs.submit(request, wait, store)


@router.post("/sources/{id:path}/messages", **submit_route(Job[IngestResult]))
async def append_messages(
    request: Request, access: NarrowedStoring, id: PathId, body: Append, for_all: ForAllQuery, wait: Wait = 0
) -> Response:
    """Creates the conversation if need be. A message whose ID it already has is not added again."""
    body.for_all += for_all
    request.state.warnings += _left_out(body.messages)
    brain, by = access.brain, await submitter_of(request, access.brain.id)

    def store(connection: Connection) -> str:
        job_id = durable.create(connection, brain.id, "ingest", submitter=by, warnings=request.state.warnings)
        writer = Writer(access.pin, access.trusted)
        new = only_new(connection, brain, writer, id, body) if body.so_far else body
        with sifted_append(connection, brain, access.pin, id, new, job_id) as append:
            accept_messages(connection, brain, writer, id, append, job_id)
        return job_id

    return await jobs.submit(request, wait, store)


@router.put("/sources/{id:path}/messages/{message_id:path}", **submit_route(Job[IngestResult]))
async def replace_message(
    request: Request, access: NarrowedWriting, id: PathId, message_id: PathId, body: MessageEdit, wait: Wait = 0
) -> Response:
    """The message keeps its place and its date. Its old text is history, and claims that cite it need verification."""
    brain, by, writer = access.brain, await submitter_of(request, access.brain.id), Writer(access.pin, access.trusted)
    # Routes match the decoded path, in which a message ID that holds `/messages/` looks like part of the source's.
    if "/messages/" in (escaped := unquote(request.scope["raw_path"].rpartition(b"/messages/")[2])):
        id, message_id = f"{id}/messages/{message_id}".removesuffix(f"/messages/{escaped}"), escaped

    def store(connection: Connection) -> str:
        job_id = durable.create(connection, brain.id, "ingest", submitter=by, warnings=request.state.warnings)
        edit_message(connection, brain, writer, id, message_id, body.text, job_id)
        return job_id

    return await jobs.submit(request, wait, store)


@router.post("/sources/{id:path}/standing", **submit_route(Job[IngestResult]))
async def mark_standing(
    request: Request, access: NarrowedWriting, id: PathId, body: StandingChange, wait: Wait = 0
) -> Response:
    """Whether a document comes with every recall in its scope. A change makes a new version with the same text."""
    brain, by, writer = access.brain, await submitter_of(request, access.brain.id), Writer(access.pin, access.trusted)

    def store(connection: Connection) -> str:
        job_id = durable.create(connection, brain.id, "ingest", submitter=by)
        set_standing(connection, brain, writer, id, job_id, standing=body.standing)
        return job_id

    return await jobs.submit(request, wait, store)


@router.post("/sources/{id:path}/retire", status_code=204)
def retire_source(access: NarrowedWriting, id: PathId) -> None:
    """Takes it out of recall and keeps it in history. Sending it again brings it back."""
    with primary().connection() as connection:
        retire(connection, access.brain.id, access.pin, id)
