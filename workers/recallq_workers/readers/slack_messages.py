"""All that a Slack message shows. Bots write in `blocks` and `attachments`, and often leave `text` empty."""

from collections.abc import Iterator
from typing import Any

from recallq_workers.readers.chats import Record
from recallq_workers.readers.file import File
from recallq_workers.readers.inline import struck

_MENTIONS = {"user": "<@{user_id}>", "channel": "<#{channel_id}>", "broadcast": "<!{range}>", "emoji": ":{name}:"}


def message_text(file: File, record: Record) -> str:
    """In Slack's own markup."""
    text = record.get("text") or ""
    # What a person types is stored twice: as `text`, and as a block of rich text.
    blocks = [block for block in record.get("blocks") or () if not (text and block.get("type") == "rich_text")]
    parts = [text, *map(_block, blocks), (record.get("comment") or {}).get("comment")]
    for attachment in record.get("attachments") or ():
        parts += list(filter(None, _attachment(attachment))) or [attachment.get("fallback")]
    for shared in [*(record.get("files") or ()), *filter(None, [record.get("file")])]:
        file.left_out("shared files, which the export only links to,")
        name = shared.get("title") or shared.get("name")
        parts += [name and f"[File: {name}]", shared.get("plain_text") or shared.get("preview")]
    return "\n".join(dict.fromkeys(str(part) for part in parts if part and str(part).strip()))


def _attachment(attachment: Record) -> Iterator[str | None]:
    yield from map(attachment.get, ("pretext", "author_name", "title", "text"))
    for field in attachment.get("fields") or ():
        yield ": ".join(str(part) for part in (field.get("title"), field.get("value")) if part)
    yield from map(_block, attachment.get("blocks") or ())
    yield attachment.get("footer")


def _block(block: Any) -> str:
    if isinstance(block, list):
        return "; ".join(filter(None, map(_block, block)))
    if not isinstance(block, dict):
        return str(block or "")
    kind = block.get("type", "")
    if kind in ("actions", "button"):
        return ""
    if kind in _MENTIONS:
        return _MENTIONS[kind].format_map({"user_id": "", "channel_id": "", "range": "", "name": ""} | block)
    if kind == "link":
        return f"<{block.get('url')}|{block.get('text') or ''}>"
    inner = [block.get("title"), block.get("text"), block.get("alt_text")]
    inner += [each for key in ("fields", "elements", "rows") for each in block.get(key) or ()]
    is_line = kind in ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
    text = ("" if is_line else "\n").join(filter(None, map(_block, inner)))
    return struck(text) if isinstance(style := block.get("style"), dict) and style.get("strike") else text
