"""A file's text."""

from recallq import decoding
from recallq_shared.text.markdown import blocks
from recallq_workers.readers.file import File, Refusal


def decode(file: File) -> str:
    """The text, without a byte order mark and with LF line ends."""
    decoded = decoding.decode(file.data)
    if decoded is None:
        raise Refusal("unsupported_format", "is neither text nor in a format that can be read")
    if decoded.is_guessed:
        file.warn(f"is not Unicode, and was read as {decoded.encoding} by a guess; save it as UTF-8 if it looks wrong")
    if decoded.text.count("\ufffd") > file.data.count("\ufffd".encode()):
        file.warn(f"has bytes that are not {decoded.encoding}, and each was read as U+FFFD")
    return with_line_feeds(decoded.text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unfenced(text: str) -> str:
    """Data that was copied from a chat or a README may still have its code fence around it."""
    trimmed = text.strip()
    fence = next(blocks(trimmed), None) if trimmed.endswith("```") else None
    if fence and fence.kind == "fence" and (fence.start, fence.end) == (0, len(trimmed)):
        return trimmed[trimmed.find("\n") + 1 : trimmed.rfind("\n") + 1]
    return text
