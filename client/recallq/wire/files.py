"""Files, which the service reads into sources."""

import hashlib
import json
from typing import Annotated, Literal

from pydantic import Field

from recallq.wire.base import Id, Reply, Request
from recallq.wire.sources import Labels, Written

MAX_FILES = 1000
MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_UNPACKED_BYTES = 256 * 1024 * 1024

Format = Literal[
    "text",
    "Markdown",
    "reStructuredText",
    "HTML",
    "PDF",
    "Word",
    "PowerPoint",
    "Excel",
    "CSV",
    "JSON",
    "e-mail",
    "ZIP",
    "OpenDocument",
    "EPUB",
    "Jupyter",
    "transcript",
]
RefusalCode = Literal[
    "unsupported_format",
    "empty_file",
    "scanned_file",
    "encrypted_file",
    "broken_file",
    "limit_exceeded",
]
LeftOut = Literal["secrets", "private"]
"""What is stored only with `allow_secrets`, and only with `include_private`."""

_ENDINGS: dict[Format, tuple[str, ...]] = {
    "Markdown": (".md", ".markdown", ".mdx"),
    "reStructuredText": (".rst", ".rst.txt"),
    "text": (".txt", ".text", ".adoc", ".org", "/readme", "/changelog", "/notes", "/todo"),
    "HTML": (".html", ".htm", ".xhtml"),
    "PDF": (".pdf",),
    "Word": (".docx", ".docm"),
    "PowerPoint": (".pptx", ".pptm", ".ppsx"),
    "Excel": (".xlsx", ".xlsm"),
    "OpenDocument": (".odt", ".ods", ".odp", ".fodt", ".fods", ".fodp"),
    "EPUB": (".epub",),
    "Jupyter": (".ipynb",),
    "CSV": (".csv", ".tsv"),
    "JSON": (".json", ".jsonl", ".ndjson"),
    "transcript": (".vtt", ".srt"),
    "e-mail": (".eml", ".mbox"),
    "ZIP": (".zip",),
}
READ_ENDINGS = tuple(ending for endings in _ENDINGS.values() for ending in endings)


def format_of(name: str) -> Format | None:
    """What a file's name says that it is."""
    path = "/" + name.lower()
    return next((kind for kind, endings in _ENDINGS.items() if path.endswith(endings)), None)


def file_digest(data: bytes, labels: Labels) -> str:
    """The SHA-256 of the file's bytes followed by its labels: compact ASCII JSON, sorted, without defaults."""
    given = labels.model_dump(mode="json", exclude_defaults=True)
    digest = hashlib.sha256(data)
    digest.update(json.dumps(given, sort_keys=True, separators=(",", ":")).encode())
    return digest.hexdigest()


class FileReport(Reply):
    name: str
    outcome: Literal["created", "updated", "unchanged", "refused", "superseded"]
    """`superseded`: a later upload, or a retirement, came before this one was read."""
    code: str | None = None
    """Why it was refused. Stable: programs may act on it."""
    detail: str | None = None
    """What is wrong with it, and what to do."""
    warnings: list[str]
    left_out: list[LeftOut] = []
    """Why all of it, or a part, was not stored."""


class UploadResult(Reply):
    files: list[FileReport]
    sources: list[Written]


class StoredFile(Reply):
    name: str
    digest: str | None
    """Of its bytes and labels. Null unless all its sources are searchable, as the file gave them."""
    sent_digest: str = ""
    """The digest with which it was last sent, even if it should be sent again."""
    folder: str | None = None
    """The mark of the folder that it was sent from, if it was sent with one."""


class FileNames(Request):
    names: Annotated[list[Id], Field(min_length=1, max_length=MAX_FILES)]


class RetiredFiles(Reply):
    names: list[str]
    """Those that had a source that the caller may change."""
