"""Exporting a brain, and importing one."""

import hashlib
import uuid
from collections.abc import AsyncIterator, Generator

import anyio
from fastapi import Request, Response
from fastapi.concurrency import iterate_in_threadpool, run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from recallq.wire.archives import ARCHIVE_MEDIA_TYPE, Imported
from recallq.wire.brains import BrainSettings
from recallq.wire.jobs import Job
from recallq_api import audit
from recallq_api.auth import AdminAccess, BrainPath, Caller, Calling, access_of, identify, require_unpinned
from recallq_api.jobs import durable as jobs
from recallq_api.jobs.replies import Wait, job_reply, submit_route, submitter_of
from recallq_api.routes import brains
from recallq_api.routing import brain_router
from recallq_shared.archives import parts, reading
from recallq_shared.archives.writing import archive_of
from recallq_shared.erasure.erase import erase_expired
from recallq_shared.jobs import durable
from recallq_shared.models import is_usable, listed_models
from recallq_shared.problems import ProblemError
from recallq_shared.storage.database import Connection, primary

PART_BYTES = 4 * 2**20
MAX_ARCHIVE_BYTES = 64 * 2**30
router = brain_router("archives")

_CONTENT = {"content": {ARCHIVE_MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}}}
_IMPORT = submit_route(Job[Imported])
_IMPORT["openapi_extra"]["requestBody"] = {"required": True, **_CONTENT}


@router.get("/export", response_class=StreamingResponse, responses={200: _CONTENT})
def export_brain(access: AdminAccess) -> StreamingResponse:
    """The whole brain, with its history and vectors. If something is erased meanwhile, the stream is cut short."""
    require_unpinned(access.pin, "export a brain")
    with primary().connection() as connection:
        while erase_expired(connection, access.brain.id):
            pass
        audit.record(connection, access.token_id, "brain.export", access.brain.name)
    chunks = archive_of(access.brain.id)
    headers = {
        "Content-Disposition": f'attachment; filename="{access.brain.name}.jsonl.gz"',
        "Cache-Control": "no-store",
    }
    # The first chunk is made here, while a failure can still be answered with a problem document.
    return StreamingResponse(_streamed(next(chunks), chunks), headers=headers, media_type=ARCHIVE_MEDIA_TYPE)


@router.post("/import", **_IMPORT)
async def import_brain(
    request: Request, caller: Calling, brain: BrainPath, wait: Wait = 0, revive: bool = False
) -> Response:
    """The body is an archive. The brain is created if need be; if it exists it must be empty, and keeps its model.

    What has been erased since the archive was written is left out, unless `revive` is set.
    """
    if caller.brain or caller.role != "admin":
        access_of(caller, "admin")
    require_unpinned(caller.pin, "import a brain")
    upload = uuid.uuid4()
    try:
        digest = await _receive(request, upload)
        count = await run_in_threadpool(_check_and_create, caller, brain, upload)
        brain_state = access_of(await identify(request, brain), "admin").brain
        by = await submitter_of(request, brain_state.id, digest)

        def store(connection: Connection) -> str:
            job_id = durable.create(
                connection,
                brain_state.id,
                "import",
                {"upload": str(upload), "revive": revive},
                submitter=by,
                total=count,
            )
            parts.require_empty(connection, brain_state.id)
            parts.hand_over(connection, upload, job_id)
            audit.record(connection, caller.token_id, "brain.import", brain)
            return job_id

        job_id = await jobs.start(request, store)
    finally:
        await run_in_threadpool(parts.drop, upload)
    return job_reply(await jobs.read(request, job_id, wait), submitted=True)


async def _streamed(first: bytes, rest: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
    try:
        yield first
        async for chunk in iterate_in_threadpool(rest):
            yield chunk
    finally:
        with anyio.CancelScope(shield=True):
            await run_in_threadpool(rest.close)


async def _receive(request: Request, upload: uuid.UUID) -> bytes:
    digest, part, position = hashlib.sha256(), bytearray(), 0
    try:
        async for chunk in request.stream():
            digest.update(chunk)
            part += chunk
            if len(part) >= PART_BYTES:
                if position * PART_BYTES >= MAX_ARCHIVE_BYTES:
                    detail = f"The archive is over the limit of {MAX_ARCHIVE_BYTES // 2**30} GiB."
                    raise ProblemError(413, "request_too_large", detail)
                await run_in_threadpool(parts.store, upload, position, bytes(part))
                part, position = bytearray(), position + 1
    except ClientDisconnect:
        raise ProblemError(400, "incomplete_body", "The connection closed before the archive was whole.") from None
    if part:
        await run_in_threadpool(parts.store, upload, position, bytes(part))
    return digest.digest()


def _check_and_create(caller: Caller, brain: str, upload: uuid.UUID) -> int:
    """Check the archive and count its records before creating the brain, so that a damaged archive leaves nothing
    behind.
    """
    with primary().connection() as connection:
        header, records = reading.read(parts.stored(connection, upload))
        count = sum(1 for _ in records)
    if caller.brain:
        return count
    if not is_usable(listed_models().get(header.embedding), header.needs_entry):
        detail = (
            f"The archive's vectors are of a model, {header.embedding[:64]!r}, that this service does not list."
            " List it, or create the brain first with another model, which then embeds every text anew."
        )
        raise ProblemError(422, "embedding_unlisted", detail)
    brains.create(caller, brain, BrainSettings(), header.embedding)
    return count
