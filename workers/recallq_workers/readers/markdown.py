"""Markdown. The front matter stays in the text, and a long table is rewritten in place: lines are those of the file."""

import json
import re
from collections.abc import Mapping

from recallq.wire.base import MAX_METADATA_BYTES, MAX_TEXT_BYTES, size_of
from recallq.wire.sources import Source
from recallq_shared.text.markdown import blocks
from recallq_workers.readers.dates import date_of
from recallq_workers.readers.decoding import decode
from recallq_workers.readers.draft import check_size, label
from recallq_workers.readers.embedded_data import without_embedded_data
from recallq_workers.readers.file import Empty, File
from recallq_workers.readers.front_matter import find_front_matter
from recallq_workers.readers.markdown_tables import name_columns

Scalar = str | int | float | bool

_DECORATION = re.compile(r"!\[[^]]*]\([^)]*\)|]\([^)]*\)|[\[`]|\*\*|<[^>]*>|\{#[^}]*}")
_DATE_KEYS = ("occurred_at", "date", "published", "pubdate", "updated", "modified", "lastmod", "created")
_LITERAL = re.compile(r"true|false|0|-?[1-9]\d{0,14}")


def read(file: File) -> list[Source]:
    text = name_columns(file, _within_limit(file))
    front = find_front_matter(text, within=65_536)
    fields = _flat(front.fields) if front else {}
    first = next((block for block in blocks(text[front.end if front else 0 :][:20_000]) if block.level), None)
    heading = label(_DECORATION.sub("", first.name)) if first else None
    top_heading = heading if first and first.level == 1 else None
    title = label(str(fields.pop("title", ""))) or top_heading or label(file.stem)
    dates = [fields.pop(key) for key in _DATE_KEYS if key in fields]
    aliases = fields.pop("aliases", [])
    names = (label(str(alias)[:120]) for alias in (aliases if isinstance(aliases, list) else [aliases]))
    if len(json.dumps(fields)) > MAX_METADATA_BYTES // 2:  # the rest is for the metadata of the upload
        file.warn("its front matter is too large to be kept as metadata, and is searched as text only")
        fields = {}
    return [
        Source(
            id=file.name,
            text=text,
            title=title,
            occurred_at=date_of(file, dates[0] if dates else None, heading),
            aliases=[name for name in names if name][:100],
            metadata=fields,
        )
    ]


def _within_limit(file: File) -> str:
    """No fragment holds an embedded picture, so those need not count against the limit."""
    text = decode(file)
    if size_of(text) > MAX_TEXT_BYTES:
        text = without_embedded_data(text)
    check_size(size_of(text))
    if not text.strip():
        raise Empty
    return text


def _flat(fields: Mapping[str, object]) -> dict[str, Scalar | list[Scalar]]:
    """Values and lists of values, under keys in lower case."""
    flat: dict[str, Scalar | list[Scalar]] = {}
    for key, value in fields.items():
        name = str(key).strip().lower()
        if isinstance(value, list):
            flat[name] = [_scalar(item) for item in value[:100] if not isinstance(item, list | dict)]
        elif value != "" and not isinstance(value, dict):
            flat[name] = _scalar(value)
    return flat


def _scalar(value: object) -> Scalar:
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    return json.loads(text) if _LITERAL.fullmatch(text) else text
