"""Plain text, kept as it is unless it is a WhatsApp chat."""

from recallq.wire.base import size_of
from recallq.wire.sources import Source
from recallq_workers.readers import whatsapp
from recallq_workers.readers.dates import date_of
from recallq_workers.readers.decoding import decode
from recallq_workers.readers.draft import check_size, label
from recallq_workers.readers.file import Empty, File

_HEADING_CHARACTERS = 100


def whole_text(file: File) -> str:
    return _checked(decode(file))


def _checked(text: str) -> str:
    check_size(size_of(text))
    if not text.strip():
        raise Empty
    return text


def read(file: File) -> list[Source]:
    text = decode(file)
    if whatsapp.is_chat(file.name, text):
        return whatsapp.conversations(file, text)
    first_line = _checked(text).lstrip().partition("\n")[0].strip()
    is_heading = len(first_line) <= _HEADING_CHARACTERS and not first_line.endswith(".")
    date = date_of(file, heading=first_line if is_heading else None)
    return [Source(id=file.name, text=text, title=label(file.stem), occurred_at=date)]
