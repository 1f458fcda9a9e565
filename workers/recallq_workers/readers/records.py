"""JSON and JSON Lines: sources as the API takes them, a chat log or export, or any other list of records."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from recallq.hooks.hosts import author_of
from recallq.wire.scope import Scope
from recallq.wire.sources import Source
from recallq_workers.readers import chats, exports, mem0, owners, slack
from recallq_workers.readers.dates import date_of
from recallq_workers.readers.decoding import decode, unfenced
from recallq_workers.readers.draft import Draft, label
from recallq_workers.readers.file import Empty, File, Refusal, invalid
from recallq_workers.readers.tables.rows import write_row

_BETWEEN_VALUES = re.compile(r"[\s,]*")
_COMMENT_OR_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//.*|,(?=\s*[]}])')
_LISTS = ("sources", "conversations", "records", "items", "data")


def read(file: File) -> list[Source]:
    values = _parsed(unfenced(decode(file)))
    if author_of(values):
        detail = "is a coding agent's transcript; add it as a `.jsonl` file with `recallq add`, which finds its project"
        raise Refusal("unsupported_format", detail)
    if values and all(map(exports.is_messaging_export, values)):
        return exports.messaging_conversations(file, values)
    if memories := mem0.memories_in(file, values):
        return mem0.sources(file, memories)
    records = _records(values)
    if exports.is_assistant_export(records):
        return exports.assistant_conversations(file, records)
    if slack.is_day(records):
        day = slack.conversation(file, file.name, file.name, records, {})
        return [day] if day else []
    if slack.is_directory(file, records):
        raise Refusal("unsupported_format", "lists the users or channels of a Slack export, and holds no messages")
    if _most(chats.is_message(record) for record in records):
        return _conversations(file, records)
    if _most(isinstance(record.get("text"), str) or isinstance(record.get("messages"), list) for record in records):
        return _sources(file, records)
    return [owners.within(file, _rows(file, own), scope) for scope, own in _by_scope(records)]


def _by_scope(records: list[dict[str, Any]]) -> list[tuple[Scope, list[dict[str, Any]]]]:
    return owners.by_scope((owners.scope_of(record, f"record {n}"), record) for n, record in enumerate(records, 1))


def _conversations(file: File, records: list[dict[str, Any]]) -> list[Source]:
    groups = _by_scope(records)
    owned = [(scope, own) for scope, own in groups if scope != Scope()]
    if len(owned) == 1:  # an assistant's answers often name no user
        groups = [(owned[0][0], records)]
    elif 0 < len(owned) < len(groups):
        raise Refusal("broken_file", "holds several users' messages, and some with no `user_id`; give each message one")
    sources = []
    for scope, own in groups:
        if said := chats.messages(file, own):
            date = date_of(file) or said[0].occurred_at
            source = Source(id=file.name, title=label(file.stem), occurred_at=date, messages=said)
            sources.append(owners.within(file, source, scope))
    return sources


def _rows(file: File, records: list[dict[str, Any]]) -> Source:
    draft = Draft()
    for record in records:
        cells = dict(_cells("", record))
        write_row(draft, list(cells), list(cells.values()))
    return draft.source(file)


def _most(verdicts: Iterator[bool]) -> bool:
    return sum(1 if verdict else -1 for verdict in verdicts) >= 0


def _parsed(text: str) -> list[Any]:
    try:
        return list(_values(text))
    except json.JSONDecodeError:
        try:
            return list(_values(_COMMENT_OR_LAST_COMMA.sub(lambda found: found[1] or "", text)))
        except json.JSONDecodeError as error:
            detail = f"is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
            raise Refusal("broken_file", detail) from error


def _records(values: list[Any]) -> list[dict[str, Any]]:
    of_all = {}
    if len(values) == 1 and isinstance(values[0], dict):
        only = chats.folded(values[0])
        if not {"text", "messages"} & only.keys() and not chats.is_message(only):
            values = [next((only[key] for key in _LISTS if isinstance(only.get(key), list)), None)]
            of_all = {key: value for key, value in only.items() if owners.is_user_key(key)}
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    if not values:
        raise Empty
    # Each line of a log may be a whole conversation.
    values = [{"messages": value} if _is_chat(value) else value for value in values]
    if not all(isinstance(value, dict) for value in values):
        raise Refusal("unsupported_format", "is JSON, but neither sources, a chat log nor a list of records")
    records = [of_all | chats.folded(value) for value in values]
    for record in records:
        for key in ("conversation", "conversations", "turns"):
            if "messages" not in record and _is_chat(record.get(key)):
                record["messages"] = record.pop(key)
    return records


def _is_chat(value: object) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and chats.is_message(chats.folded(item)) for item in value
    )


def _values(text: str) -> Iterator[Any]:
    """One value or many, on a line each or not."""
    decoder, position = json.JSONDecoder(strict=False, parse_constant=str), 0
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        yield value


def _cells(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        yield name, ", ".join(map(str, value))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _cells(f"{name}.{key}" if name else str(key), item)
    elif value is not None:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _sources(file: File, records: list[dict[str, Any]]) -> list[Source]:
    sources: dict[str | None, Source] = {}
    for number, record in enumerate(records, 1):
        place = f"record {number}"
        try:
            source = _source(file, record, place)
        except ValidationError as error:
            raise invalid(error, place) from error
        if source is None:
            file.warn(f"{place} has no `text` or `messages`, and was left out")
            continue
        source.id = source.id or (file.name if len(records) == 1 else f"{file.name}#{number}")
        if sources.setdefault(source.id, source) is not source:
            raise Refusal("broken_file", f"{place} has the ID {source.id!r}, as an earlier one does; give each its own")
    return list(sources.values())


def _source(file: File, record: dict[str, Any], place: str) -> Source | None:
    fields = {key: value for key, value in record.items() if key in Source.model_fields}
    if isinstance(fields.get("messages"), list):
        fields["messages"] = chats.messages(file, fields["messages"])
    if not fields.get("messages") and not str(fields.get("text", "")).strip():
        return None
    others = {key: value for key, value in record.items() if key not in fields and not owners.is_user_key(key)}
    if user_id := owners.scope_of(record, place).user_id:
        stated = fields.get("scope", {})
        fields["scope"] = stated | {"user_id": user_id} if isinstance(stated, dict) else stated
    if meant_as_scope := sorted(others.keys() & Scope.model_fields.keys()):
        # As metadata, it would show one project's sources to all.
        raise Refusal("broken_file", f"{place} has `{meant_as_scope[0]}` outside `scope`; move it there or rename it")
    if others and isinstance(fields.get("metadata", {}), dict):
        file.warn(f"has keys that a source does not, which were kept as metadata: {', '.join(sorted(others))[:200]}")
        fields["metadata"] = others | fields.get("metadata", {})
    if isinstance(fields.get("id"), int | float | str):
        fields["id"] = str(fields["id"]).strip()
    stated = fields.get("occurred_at") or others.get("date") or others.get("created_at")
    fields["occurred_at"] = chats.moment(file, stated, place) if stated else date_of(file)
    return Source.model_validate(fields)
