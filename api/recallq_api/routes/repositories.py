"""Publishing, listing and erasing the snapshots of repositories."""

from typing import Annotated

from fastapi import Path, Query, Request, Response

from recallq.wire.base import Page
from recallq.wire.code import REPOSITORY_NAME, NewPart, NewSnapshot, Part, Prune, Pruned, Repository, Snapshot
from recallq.wire.jobs import Job
from recallq_api import audit
from recallq_api.auth import Access, WriteAccess
from recallq_api.jobs import durable as jobs
from recallq_api.jobs.replies import Wait, submit_route, submitter_of
from recallq_api.narrowing import NarrowedReading, NarrowedWriting
from recallq_api.routing import After, PageSize, PathId, brain_router, page_of
from recallq_shared.access import scopes
from recallq_shared.code.accept import accept_part, accept_snapshot
from recallq_shared.code.catalog import Catalog, Listed
from recallq_shared.code.erase import erase_snapshots, unused
from recallq_shared.erasure.log import Recorder
from recallq_shared.jobs import durable
from recallq_shared.problems import forbidden, not_found
from recallq_shared.sources.accept import Writer
from recallq_shared.storage.changes import changing, lock_brain
from recallq_shared.storage.database import Connection, primary

router = brain_router("code")
Name = Annotated[str, Path(pattern=REPOSITORY_NAME)]
Rank = Annotated[int | None, Query(gt=-(2**63), lt=2**63, description="The `next` of the page before")]


@router.post("/repositories/{name}/snapshots", **submit_route(Job[Snapshot]))
async def publish_snapshot(
    request: Request, access: WriteAccess, name: Name, body: NewSnapshot, wait: Wait = 0
) -> Response:
    """The snapshot is stored before the answer. Once the job succeeds, it is the repository's newest."""
    brain, by = access.brain, await submitter_of(request, access.brain.id)

    def store(connection: Connection) -> str:
        payload = {"snapshot": accept_snapshot(connection, brain, Writer(access.pin, access.trusted), name, body)}
        return durable.create(connection, brain.id, "snapshot", payload, submitter=by, warnings=request.state.warnings)

    return await jobs.submit(request, wait, store)


@router.post("/repositories/{name}/parts", status_code=201)
def send_part(access: WriteAccess, name: Name, body: NewPart) -> Part:
    """Files for a snapshot that does not fit one request. They are kept for an hour."""
    scopes.narrow(access.pin, {"repositories": [name]})
    with primary().connection() as connection:
        return accept_part(connection, access.brain.id, name, body)


@router.get("/repositories", response_model=Page[Repository])
def list_repositories(access: NarrowedReading, after: After = None, limit: PageSize = 100) -> object:
    with primary().connection() as connection:
        newest = Catalog(connection, access.brain.id, access.pin).newest_of_each(after or "", limit + 1)
    listed = [Repository(name=each.snapshot.repository, snapshots=each.of, newest=each.snapshot) for each in newest]
    return page_of(listed, limit, lambda repository: repository.name)


@router.get("/repositories/{name}/snapshots", response_model=Page[Snapshot])
def list_snapshots(access: NarrowedReading, name: Name, after: Rank = None, limit: PageSize = 100) -> object:
    """Newest first, and then those that are still being indexed."""
    with primary().connection() as connection:
        snapshots = Catalog(connection, access.brain.id, access.pin).snapshots_of(name, after, limit + 1)
    if not snapshots and after is None:
        raise not_found("repository")
    page = page_of(snapshots, limit, lambda each: each.rank)
    return page | {"items": [each.snapshot for each in page["items"]]}


@router.delete("/repositories/{name}", status_code=204)
def erase_repository(access: NarrowedWriting, name: Name) -> None:
    """Erases all its snapshots. A manifest that listed one goes on without it."""
    with primary().connection() as connection, connection.transaction():
        _erase(connection, access, _hold(connection, access, name), "repository.erase")
        Recorder(connection, access.brain.id).ids("repository", [name])
    durable.wake()


@router.delete("/repositories/{name}/snapshots/{id}", status_code=204)
def erase_snapshot(access: NarrowedWriting, name: Name, id: PathId) -> None:
    with primary().connection() as connection, connection.transaction():
        if not (named := [each for each in _hold(connection, access, name) if each.snapshot.id == id]):
            raise not_found("snapshot")
        _erase(connection, access, named, "snapshot.erase")
        Recorder(connection, access.brain.id).ids("repository", [(name, id)])
    durable.wake()


@router.post("/repositories/{name}/prune")
def prune_snapshots(access: NarrowedWriting, name: Name, body: Prune) -> Pruned:
    """Erases the older snapshots that no manifest lists and no claim cites."""
    with primary().connection() as connection, connection.transaction():
        older = unused(connection, access.brain.id, _hold(connection, access, name), body.keep)
        if older and not body.dry_run:
            _erase(connection, access, older, "repository.prune")
    durable.wake()
    return Pruned(snapshots=[each.snapshot.id for each in older])


def _hold(connection: Connection, access: Access, name: str) -> list[Listed]:
    lock_brain(connection, access.brain.id)
    if not (snapshots := Catalog(connection, access.brain.id, access.pin).snapshots_of(name)):
        raise not_found("repository")
    return snapshots


def _erase(connection: Connection, access: Access, snapshots: list[Listed], action: str) -> None:
    if not all(scopes.belongs_to(scopes.named(each.snapshot.scope), access.pin) for each in snapshots):
        raise forbidden("This repository is shared beyond the caller's scope, so it can be read but not changed.")
    with changing(connection, access.brain.id) as change:
        Recorder(connection, access.brain.id).ids(
            "snapshot", [(s.snapshot.repository, s.snapshot.id) for s in snapshots]
        )
        erase_snapshots(change, [each.id for each in snapshots])
    audit.record(connection, access.token_id, action, access.brain.name, snapshots=len(snapshots))
