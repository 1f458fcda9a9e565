"""Mem0's memories, as its `get_all` returns them."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pydantic import ValidationError

from recallq.wire.sources import Source
from recallq_workers.readers.chats import Record, moment
from recallq_workers.readers.file import Empty, File, Refusal, invalid

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DIMENSIONS = {"user_id": "user_id", "agent_id": "agent_id", "run_id": "session_id", "app_id": "project"}
_NOT_METADATA = {"id", "memory", "metadata", "expiration_date", "hash", "score", *_DIMENSIONS}


def memories_in(file: File, values: list[Any]) -> list[Any]:
    """Empty if the file is not Mem0's. It may join the answers of several calls, as for each user or page."""
    pages = [page for value in values for page in (value if isinstance(value, list) else [value])]
    answers = [page for page in pages if _is_answer(page)]
    records = [record for page in pages for record in (page["results"] if _is_answer(page) else [page])]
    if answers and not records:
        raise Empty
    if not any(map(_is_memory, records)):
        return []
    if any(answer.get("relations") for answer in answers):
        file.left_out("graph relations")
    if answers and answers[-1].get("next"):
        file.warn("is not the last page of the memories; export the others too")
    return records


def sources(file: File, records: list[Any]) -> list[Source]:
    """Each memory keeps its ID, so that one which two exports share is stored once."""
    found: dict[str | None, Source] = {}
    for number, record in enumerate(records, 1):
        place = f"memory {number}"
        if not (_is_memory(record) and record["memory"].strip()):
            file.warn(f"record {number} holds no memory, and was left out")
        elif (expiry := _expiry(record, place)) and expiry <= datetime.now(UTC):
            file.warn("its expired memories were left out")
        else:
            try:
                found[record["id"]] = _source(file, record, expiry, place)
            except ValidationError as error:
                raise invalid(error, place) from error
    return list(found.values())


def _is_answer(page: object) -> bool:
    return isinstance(page, dict) and isinstance(page.get("results"), list)


def _is_memory(record: object) -> bool:
    """A list of computers has `id` and `memory` too."""
    return (
        isinstance(record, dict)
        and isinstance(record.get("memory"), str)
        and isinstance(record.get("id"), str)
        and bool(record.keys() & {"hash", *_DIMENSIONS} or (_UUID.fullmatch(record["id"]) and "metadata" in record))
    )


def _expiry(record: Record, place: str) -> datetime | None:
    """Mem0 shows a memory until the end of its last day, in UTC."""
    if not (last_day := record.get("expiration_date")):
        return None
    try:
        day = date.fromisoformat(str(last_day)[:10])
    except ValueError:
        raise Refusal("broken_file", f"{place}, `expiration_date`: must be written as 2026-03-02") from None
    return None if day.year >= date.max.year - 1 else datetime.combine(day + timedelta(days=1), time(), UTC)


def _source(file: File, record: Record, expiry: datetime | None, place: str) -> Source:
    owners = {ours: record[theirs] for theirs, ours in _DIMENSIONS.items() if record.get(theirs) not in (None, "")}
    others = {key: value for key, value in record.items() if key not in _NOT_METADATA and value is not None}
    own = record.get("metadata") or {}
    return Source.model_validate(
        {
            "id": record["id"],
            "text": record["memory"],
            "scope": {name: str(owner) if isinstance(owner, int) else owner for name, owner in owners.items()},
            "occurred_at": moment(file, record.get("updated_at") or record.get("created_at"), place),
            "metadata": others | own if isinstance(own, dict) else own,
            "expires_at": expiry,
        }
    )
