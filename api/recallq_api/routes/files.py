"""Uploading files, and keeping a brain in step with a folder."""

import hashlib
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from recallq.wire.base import Id, Page
from recallq.wire.files import FileNames, RetiredFiles, StoredFile, UploadResult
from recallq.wire.jobs import Job
from recallq.wire.sources import Labels
from recallq_api.auth import WriteAccess, access_of, authenticate
from recallq_api.forms import FORM_SCHEMA, Form, read_form
from recallq_api.jobs import durable as jobs
from recallq_api.jobs.replies import Wait, submit_route, submitter_of
from recallq_api.narrowing import NarrowedReading, NarrowedWriting
from recallq_api.routes.writes import AllowSecrets, OnMove
from recallq_api.routing import After, PageSize, brain_router, page_of
from recallq_shared.access.eligibility import in_scope
from recallq_shared.jobs import durable
from recallq_shared.problems import invalid
from recallq_shared.sources import uploads
from recallq_shared.storage.changes import lock_brain
from recallq_shared.storage.database import Connection, dict_rows, named_queries, primary

SQL = named_queries(__file__)
router = brain_router("files")

_UPLOAD = submit_route(Job[UploadResult])
_UPLOAD["openapi_extra"]["requestBody"] = FORM_SCHEMA


@router.post("/files", **_UPLOAD)
async def upload_files(
    request: Request,
    access: WriteAccess,
    wait: Wait = 0,
    on_move: OnMove = "allow",
    allow_secrets: AllowSecrets = False,
    include_private: Annotated[bool, Query(description="Also store the chats that an export marks as private")] = False,
    folder: Annotated[
        Id | None, Query(description="Marks where the files come from. One that has another mark is not replaced.")
    ] = None,
    take_over: Annotated[bool, Query(description="Replace files whatever their `folder`")] = False,
) -> Response:
    """The files are stored before the answer. One that cannot be read is reported, and the others still go in."""
    form = await read_form(request)
    # An upload can take minutes, in which the token may have been revoked.
    brain = access_of(await authenticate(request, counted=False), "writer").brain
    # `revive` is for this upload alone, and no label that the files keep.
    labels = Labels.model_validate(form.labels.model_dump(exclude_unset=True, exclude={"revive"}))
    terms = uploads.UploadOptions(
        labels=labels,
        revive=form.labels.revive,
        pin=access.pin,
        trusted=access.trusted,
        may_move=on_move == "allow",
        allow_secrets=allow_secrets,
        include_private=include_private,
        folder=folder,
        take_over=take_over,
    )
    if form.labels.expires_at and form.labels.expires_at <= brain.now:
        raise invalid("labels.expires_at", "has already passed")
    by = await submitter_of(request, brain.id, await run_in_threadpool(_fingerprint, form))

    def store(connection: Connection) -> str:
        job_id = durable.create(
            connection, brain.id, "files", submitter=by, total=len(form.files), warnings=form.warnings
        )
        uploads.store(connection, job_id, brain, terms, form.files)
        return job_id

    return await jobs.submit(request, wait, store)


@router.get("/files", response_model=Page[StoredFile])
def list_files(
    access: NarrowedReading,
    after: After = None,
    limit: PageSize = 100,
    prefix: Annotated[str, Query(max_length=512, description="Of the name")] = "",
) -> object:
    """The files that have a source which is not retired, in the order of their names."""
    scope = in_scope(access.pin, "v.scope")
    params = scope.params | {"brain": access.brain.id, "after": after or "", "prefix": prefix, "limit": limit + 1}
    params |= {"reader": uploads.READER_VERSION}
    with primary().connection() as connection:
        rows = dict_rows(connection, SQL["list"].format(in_scope=scope.sql), params, prepare=False)
    return page_of(rows, limit, lambda row: row["name"])


@router.post("/files/retire")
def retire_files(access: NarrowedWriting, body: FileNames) -> RetiredFiles:
    """Retires the sources that were read from these files. Uploading a file again brings them back."""
    with primary().connection() as connection, connection.transaction():
        lock_brain(connection, access.brain.id)
        return RetiredFiles(names=sorted(uploads.retire_files(connection, access.brain.id, access.pin, body.names)))


def _fingerprint(form: Form) -> bytes:
    """A digest of the form's content.

    The raw body will not do, since its boundary differs each time that it is sent.
    """
    files = [(name, hashlib.sha256(data).digest()) for name, data in form.files.items()]
    return repr((form.labels.model_dump_json(), files)).encode()
