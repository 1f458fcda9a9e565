"""Turning extraction on and off, running it over stored conversations, and seeing what it has done."""

from recallq.wire.base import Page
from recallq.wire.extraction import Backfill, ChatModel, Extraction, ExtractionPolicy
from recallq_api import audit
from recallq_api.auth import Access, AdminAccess, require_unpinned
from recallq_api.routing import guarded_router
from recallq_shared.chat_models import VARIABLE, listed_chat_models
from recallq_shared.problems import ProblemError, invalid, not_found
from recallq_shared.storage.database import Connection, dict_rows, named_queries, primary

SQL = named_queries(__file__)
router = guarded_router("extraction")


@router.get("/chat-models")
async def list_chat_models() -> Page[ChatModel]:
    """Without their endpoints and keys."""
    return Page[ChatModel](items=[ChatModel(name=m.name, model=m.model) for m in listed_chat_models().values()])


@router.get("/brains/{brain}/extraction")
def read_extraction(access: AdminAccess) -> Extraction:
    require_unpinned(access.pin, "see a brain's extraction")
    with primary().connection() as connection:
        return _status(connection, access)


@router.put("/brains/{brain}/extraction")
def start_extraction(access: AdminAccess, body: ExtractionPolicy) -> Extraction:
    """From now on, the model reads new messages. This also ends a pause that its failures caused."""
    require_unpinned(access.pin, "turn extraction on")
    if not listed_chat_models():
        raise invalid("model", f"must be one of the fleet's chat models, and its operator lists none in {VARIABLE}")
    if body.model not in listed_chat_models():
        raise invalid("model", f"must be one of the fleet's chat models: {', '.join(listed_chat_models())}")
    with primary().connection() as connection, connection.transaction():
        connection.execute(SQL["start"], body.model_dump() | {"brain": access.brain.id})
        audit.record(connection, access.token_id, "extraction.start", access.brain.name, **body.model_dump())
        return _status(connection, access)


@router.delete("/brains/{brain}/extraction", status_code=204)
def stop_extraction(access: AdminAccess) -> None:
    """No further call is made. The claims stay, and a backfill can later read the messages that were waiting."""
    require_unpinned(access.pin, "turn extraction off")
    with primary().connection() as connection, connection.transaction():
        if connection.execute(SQL["stop"], {"brain": access.brain.id}).rowcount:
            connection.execute(SQL["empty_queue"], {"brain": access.brain.id})
            audit.record(connection, access.token_id, "extraction.stop", access.brain.name)


@router.post("/brains/{brain}/extraction/backfill", status_code=202)
def backfill_extraction(access: AdminAccess, body: Backfill) -> Extraction:
    """Queues the stored conversations, oldest first and behind new messages. No message is read twice."""
    require_unpinned(access.pin, "start a backfill")
    named = body.model_dump() | {"brain": access.brain.id}
    with primary().connection() as connection, connection.transaction():
        if not connection.execute(SQL["is_on"], named).rowcount:
            detail = "Extraction is off in this brain. Choose a chat model for it first."
            raise ProblemError(409, "extraction_off", detail)
        if body.source_id and not connection.execute(SQL["conversations"], named, prepare=False).rowcount:
            raise not_found("conversation")
        connection.execute(SQL["backfill"].format(conversations=SQL["conversations"]), named, prepare=False)
        audit.record(connection, access.token_id, "extraction.backfill", access.brain.name)
        return _status(connection, access)


def _status(connection: Connection, access: Access) -> Extraction:
    [row] = dict_rows(connection, SQL["status"], {"brain": access.brain.id})
    never_on = dict.fromkeys(row, 0) | ExtractionPolicy(model="-").model_dump() | {"model": None, "error": None}
    return Extraction.model_validate(never_on | {name: value for name, value in row.items() if value is not None})
