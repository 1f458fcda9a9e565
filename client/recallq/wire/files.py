"""Files, which the service reads into sources."""

from typing import Literal

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_UNPACKED_BYTES = 256 * 1024 * 1024

Format = Literal[
    "text", "Markdown", "reStructuredText", "HTML", "PDF", "Word", "PowerPoint", "Excel", "CSV", "JSON", "e-mail", "ZIP"
]
RefusalCode = Literal[
    "unsupported_format",
    "empty_file",
    "scanned_file",
    "encrypted_file",
    "broken_file",
    "unknown_encoding",
    "limit_exceeded",
]

_ENDINGS: dict[Format, tuple[str, ...]] = {
    "Markdown": (".md", ".markdown", ".mdx"),
    "reStructuredText": (".rst", ".rst.txt"),
    "text": (".txt", ".text", ".adoc", ".org", "/readme", "/changelog", "/notes", "/todo"),
    "HTML": (".html", ".htm", ".xhtml"),
    "PDF": (".pdf",),
    "Word": (".docx",),
    "PowerPoint": (".pptx",),
    "Excel": (".xlsx", ".xlsm"),
    "CSV": (".csv", ".tsv"),
    "JSON": (".json", ".jsonl", ".ndjson"),
    "e-mail": (".eml", ".mbox"),
    "ZIP": (".zip",),
}


def format_of(name: str) -> Format | None:
    """What a file's name says that it is."""
    path = "/" + name.lower()
    return next((kind for kind, endings in _ENDINGS.items() if path.endswith(endings)), None)
