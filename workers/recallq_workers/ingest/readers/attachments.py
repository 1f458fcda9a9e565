"""Files inside files: what is attached to an e-mail, or embedded in a document."""

from contextvars import ContextVar

from recallq.folders.secrets import secret_in, secret_name
from recallq.wire.files import format_of
from recallq.wire.sources import Source
from recallq_workers.ingest.readers.file import File, Refusal
from recallq_workers.ingest.readers.formats import read_file

MAX_DEPTH = 5
_depth = ContextVar("depth", default=0)


def embedded_text(outer: File, name: str, data: bytes) -> str:
    """The file's text, as Markdown; or nothing, and a warning. Its IDs, labels and scope count for nothing."""
    token = _depth.set(_depth.get() + 1)
    try:
        if not format_of(name) and not data.startswith(b"%PDF-"):
            raise Refusal("unsupported_format", "is not in a format that is read")
        # `recallq add` looks for secrets, and cannot see into an encoded attachment.
        if secret_name(name) or secret_in(data):
            raise Refusal("unsupported_format", "looks like a secret")
        if _depth.get() > MAX_DEPTH:
            raise Refusal("limit_exceeded", f"lies inside more than {MAX_DEPTH} other files")
        parsed = read_file(name, data)
    except Refusal as refusal:
        outer.warn(f"its attachment {name[:100]!r} was not read: it {refusal.detail}")
        return ""
    finally:
        _depth.reset(token)
    for warning in parsed.warnings:
        outer.warn(f"its attachment {name[:100]!r}: {warning}")
    return "\n\n".join(map(_text_of, parsed.sources))


def _text_of(source: Source) -> str:
    said = (f"{each.speaker}: {each.text}" if each.speaker else each.text or "" for each in source.messages or ())
    return source.text or "\n\n".join(said)
