"""Creating brains, and reading and changing their settings."""

from psycopg.types.json import Jsonb

from recallq.wire.access import Role
from recallq.wire.base import Page
from recallq.wire.brains import Brain, BrainSettings, BrainStatus
from recallq_api import audit
from recallq_api.auth import AdminAccess, BrainPath, Caller, Calling, ReadAccess, access_of, require_unpinned
from recallq_api.routing import After, PageSize, guarded_router, page_of
from recallq_shared.access.eligibility import ItemFilters, View, eligible, in_scope
from recallq_shared.code.manifests import Manifests
from recallq_shared.jobs import durable
from recallq_shared.models import DEFAULT_MODEL, MULTILINGUAL, MULTILINGUAL_FROM, model_named
from recallq_shared.problems import ProblemError, invalid, not_found
from recallq_shared.rerankers import DEFAULT_RERANKER, listed_rerankers
from recallq_shared.settings import settings
from recallq_shared.sources import unindexed
from recallq_shared.storage import brains
from recallq_shared.storage.brains import BrainState, decode_brain_state, read_brain_state
from recallq_shared.storage.changes import lock_brain
from recallq_shared.storage.database import Connection, dict_rows, named_queries, one, primary
from recallq_shared.storage.languages import choose_language
from recallq_shared.storage.spaces import choose_model, next_space
from recallq_shared.text import ANALYSER_VERSION, CUTTER_VERSION, DEFAULT_LANGUAGE
from recallq_shared.text.languages import CODES, is_language

SQL = named_queries(__file__)
router = guarded_router("brains")


@router.get("/brains", response_model=Page[Brain])
def list_brains(caller: Calling, after: After = None, limit: PageSize = 100) -> object:
    params = {"token": caller.token_id, "all": caller.fleet_admin, "after": after or "", "limit": limit + 1}
    rows = primary().execute(SQL["list"].format(state=brains.SQL["state"]), params).fetchall()
    listed = [_show(decode_brain_state(state), role).model_dump() for state, role in rows]
    return page_of(listed, limit, lambda row: row["name"])


@router.put("/brains/{brain}")
def create_brain(caller: Calling, brain: BrainPath, body: BrainSettings) -> Brain:
    """Creates the brain, which needs the admin role on its name, or leaves it as it is."""
    return create(caller, brain, body)


def create(caller: Caller, brain: str, body: BrainSettings, unchosen_model: str = DEFAULT_MODEL) -> Brain:
    _check(body)
    if caller.brain:
        access = access_of(caller, "reader")
        return _unchanged(_show(access.brain, access.role), body)
    if caller.role != "admin":
        raise not_found("brain")
    model = model_named(body.embedding or unchosen_model)
    with primary().connection() as connection, connection.transaction():
        chosen = [
            ANALYSER_VERSION,
            CUTTER_VERSION,
            body.language or DEFAULT_LANGUAGE,
            sorted(set(body.require_scope or ())),
        ]
        if created := connection.execute(SQL["create"], [brain, *chosen]).fetchone():
            connection.execute(
                SQL["first_space"], {"brain": created[0], "model": model.name, "dimension": model.dimension}
            )
            _set_plain_settings(connection, created[0], body)
            audit.record(connection, caller.token_id, "brain.create", brain, **body.model_dump(exclude_none=True))
        return _unchanged(
            _show(read_brain_state(connection, one(connection.execute(SQL["id"], [brain]))[0]), "admin"), body
        )


@router.get("/brains/{brain}")
async def read_brain(access: ReadAccess) -> Brain:
    return _show(access.brain, access.role)


@router.patch("/brains/{brain}")
def change_brain(access: AdminAccess, body: BrainSettings) -> Brain:
    """A new language or model takes effect when its background job ends. Until then the old one serves."""
    require_unpinned(access.pin, "change a brain's settings")
    _check(body)
    with primary().connection() as connection:
        with connection.transaction():
            brain = lock_brain(connection, access.brain.id)
            _apply(connection, brain, body)
            audit.record(connection, access.token_id, "brain.change", brain.name, **body.model_dump(exclude_none=True))
        durable.wake()
        return _show(read_brain_state(connection, brain.id), access.role)


@router.get("/brains/{brain}/status", response_model=BrainStatus)
def read_status(access: ReadAccess) -> object:
    brain = access.brain
    with primary().connection() as connection:
        newest = Manifests(connection, brain.id, brain.epoch, access.pin).head().members if brain.has_code else []
        filters = ItemFilters(scope=access.pin, snapshots=tuple(member.id for member in newest))
        view = View(brain.id, brain.epoch, brain.last_item, brain.epoch, brain.now, None, brain.has_claims, filters)
        items = eligible(view)
        query = SQL["status"].format(eligible=items.sql, in_scope=in_scope(access.pin, "v.scope").sql)
        params = {"token": access.token_id, "pinned": bool(access.pin), "detects": settings().detect_languages}
        [counts] = dict_rows(connection, query, items.params | params, prepare=False)
        behind = unindexed.Survey(*one(connection.execute(*unindexed.survey(view))))
        counts["embedding_reason"] = embedding_reason(connection, brain)
    counts |= {
        "not_indexed": behind.sources,
        "indexing_lag_seconds": behind.lag_seconds,
        "waiting": behind.causes(brain.space.model, of_any_job=not access.pin),
    }
    return {"name": brain.name, "epoch": brain.epoch, "erased_epoch": brain.erased_epoch, **counts}


def embedding_reason(connection: Connection, brain: BrainState) -> str | None:
    space = None if "embedding" in brain.chosen else next_space(connection, brain.id) or brain.space
    if space is None or space.model != MULTILINGUAL.name:
        return None
    return (
        f"The brain {'has moved' if space == brain.space else 'is moving'} to `{space.model}` by itself, because"
        f" {MULTILINGUAL_FROM:.0%} or more of its text was not English. Set its `embedding` to choose for yourself."
    )


def _check(body: BrainSettings) -> None:
    if body.language is not None and not is_language(body.language):
        raise invalid("language", f"must be none, or one or more of these joined by +: {', '.join(sorted(CODES))}")
    if body.embedding is not None:
        model_named(body.embedding)
    if body.reranker not in (None, DEFAULT_RERANKER, *listed_rerankers()):
        listed = ", ".join(listed_rerankers()) or "it has none"
        raise invalid("reranker", f"must be one of the fleet's rerankers: {listed}")


def _unchanged(brain: Brain, body: BrainSettings) -> Brain:
    """A setting that would be ignored is an error: the caller may be counting on `require_scope`."""
    for name, value in body.model_dump(exclude_none=True).items():
        if (sorted(set(value)) if isinstance(value, list) else value) != getattr(brain, name):
            detail = f"The brain exists, with another `{name}`. Change it with PATCH."
            raise ProblemError(409, "brain_exists", detail, field=name)
    return brain


def _apply(connection: Connection, brain: BrainState, body: BrainSettings) -> None:
    if body.require_scope is not None:
        connection.execute(SQL["require_scope"], [sorted(set(body.require_scope)), brain.id])
    if body.language is not None:
        choose_language(connection, brain, body.language)
    if body.embedding is not None:
        choose_model(connection, brain, body.embedding)
    _set_plain_settings(connection, brain.id, body)


def _set_plain_settings(connection: Connection, brain_id: int, body: BrainSettings) -> None:
    """Those that take effect at once, and are set in the same way in a new brain."""
    if chosen := [name for name in ("embedding", "language") if getattr(body, name) is not None]:
        connection.execute(SQL["mark_chosen"], [chosen, brain_id])
    if body.reranker is not None:
        connection.execute(SQL["choose_reranker"], [body.reranker, brain_id])
    if body.retention is not None:
        limits = Jsonb(body.retention.model_dump(exclude_none=True))
        connection.execute(SQL["retain"], {"limits": limits, "brain": brain_id})


def _show(brain: BrainState, role: Role) -> Brain:
    return Brain(
        name=brain.name,
        role=role,
        epoch=brain.epoch,
        erased_epoch=brain.erased_epoch,
        require_scope=brain.require_scope,  # type: ignore[arg-type]
        has_users=brain.has_users,
        language=brain.language,
        embedding=brain.space.model,
        retention=brain.retention,
        reranker=brain.reranker or DEFAULT_RERANKER,
        created_at=brain.created_at,
    )
