"""Files inside files: what is attached to an e-mail, or embedded in a document."""

import time
from dataclasses import replace

from recallq.folders.secrets import secret_in, secret_name
from recallq.wire.files import format_of
from recallq.wire.sources import Source
from recallq_workers.readers.file import ExportedChat, File, Refusal
from recallq_workers.readers.formats import parse

MAX_DEPTH = 5
CPU_SECONDS = 60
"""Half of what a file may take: a large mailbox keeps its messages, and loses only its later attachments."""


def embedded_text(outer: File, name: str, data: bytes) -> str:
    """The file's text, as Markdown; or nothing, and a warning. Its IDs, labels and scope count for nothing."""
    if time.process_time() - outer.began_cpu > CPU_SECONDS:
        outer.warn("has more attachments than can be read in time, and the later ones were not read; split it")
        return ""
    try:
        if not format_of(name) and not data.startswith(b"%PDF-"):
            raise Refusal("unsupported_format", "is not in a format that is read")
        if secret_name(name):
            raise Refusal("unsupported_format", "looks like a secret")
        if outer.depth >= MAX_DEPTH:
            raise Refusal("limit_exceeded", f"lies inside more than {MAX_DEPTH} other files")
        parsed = parse(replace(outer, name=name, data=data, warnings=[], depth=outer.depth + 1))
        shared = [source for source in parsed.sources if not (isinstance(source, ExportedChat) and source.private)]
        text = "\n\n".join(map(_text_of, shared))
        # Found later, it would cost the whole message or document.
        if secret_in(text.encode(errors="replace")):
            raise Refusal("unsupported_format", "looks like a secret")
    except Refusal as refusal:
        outer.warn(f"its attachment {name[:100]!r} was not read: it {refusal.detail}")
        return ""
    for warning in parsed.warnings:
        outer.warn(f"its attachment {name[:100]!r}: {warning}")
    if len(shared) < len(parsed.sources):
        outer.warn(f"its attachment {name[:100]!r} holds chats that are marked as private, which were left out")
    return text


def _text_of(source: Source) -> str:
    said = (f"{each.speaker}: {each.text}" if each.speaker else each.text or "" for each in source.messages or ())
    return source.text or "\n\n".join(said)
