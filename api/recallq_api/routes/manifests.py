"""Environments, and the manifests that say what code is in them."""

from typing import Annotated

from fastapi import Query

from recallq.wire.base import Page
from recallq.wire.code import HEAD, Environment, Manifest, NewManifest
from recallq_api.auth import Access, WriteAccess
from recallq_api.narrowing import NarrowedReading
from recallq_api.routing import After, PageSize, PathId, brain_router, page_of
from recallq_shared.code.manifests import Manifests, add_manifest, delete_manifest
from recallq_shared.problems import forbidden, invalid, not_found
from recallq_shared.storage.database import Connection, primary

router = brain_router("code")
Epoch = Annotated[int | None, Query(ge=0, lt=2**63, description="The `next` of the page before")]


@router.post("/environments/{name:path}/manifests", status_code=201)
def create_manifest(access: WriteAccess, name: PathId, body: NewManifest) -> Manifest:
    """Makes a new current manifest for the environment, and creates the environment if this is its first."""
    if name == HEAD:
        raise invalid("name", "cannot be `head`, which is the built-in manifest of the newest snapshots")
    _check_owner(access, name)
    with primary().connection() as connection:
        return add_manifest(connection, access.brain.id, access.pin, name, body)


@router.get("/environments", response_model=Page[Environment])
def list_environments(access: NarrowedReading, after: After = None, limit: PageSize = 100) -> object:
    with primary().connection() as connection:
        current = _manifests(connection, access).current_of_each(after or "", limit + 1)
    listed = [Environment(name=str(each.environment), manifest=each.shown()) for each in current]
    return page_of(listed, limit, lambda environment: environment.name)


@router.get("/environments/{name:path}/manifests", response_model=Page[Manifest])
def list_manifests(access: NarrowedReading, name: PathId, after: Epoch = None, limit: PageSize = 100) -> object:
    """Newest first."""
    with primary().connection() as connection:
        listed = _manifests(connection, access).manifests_of(name, after, limit + 1)
    if not listed and after is None:
        raise not_found("environment")
    page = page_of(listed, limit, lambda each: each.epoch)
    return page | {"items": [each.shown() for each in page["items"]]}


@router.get("/manifests/{id}")
def read_manifest(access: NarrowedReading, id: PathId) -> Manifest:
    """`head` is the newest snapshot of each repository."""
    with primary().connection() as connection:
        if (found := _manifests(connection, access).named(id)) is None:
            raise not_found("manifest")
    return found.shown()


@router.delete("/manifests/{id}", status_code=204)
def remove_manifest(access: WriteAccess, id: PathId) -> None:
    """Frees its snapshots for pruning. If it was current, the environment's previous manifest is current again."""
    with primary().connection() as connection:
        found = _manifests(connection, access).named(id)
        if found is None or found.environment is None:
            raise not_found("manifest")
        _check_owner(access, found.environment)
        delete_manifest(connection, access.brain.id, id)


def _manifests(connection: Connection, access: Access) -> Manifests:
    return Manifests(connection, access.brain.id, access.brain.epoch, access.pin)


def _check_owner(access: Access, environment: str) -> None:
    if access.pin not in ({}, {"environment": environment}):
        raise forbidden(
            "A manifest holds for a whole environment. Use a token that is pinned to that alone, or to nothing."
        )
