"""Which reader takes a file."""

import importlib
from dataclasses import dataclass

from pydantic import ValidationError

from recallq.wire.files import Format, format_of
from recallq.wire.sources import Source
from recallq_workers.readers.file import Empty, File, Refusal, invalid

MAX_SOURCES_OF_FILE = 100_000

# By name, because the libraries behind them take longer to load than most files take to read.
_READERS: dict[Format, str] = {
    "text": "text",
    "Markdown": "markdown",
    "reStructuredText": "rst",
    "HTML": "html",
    "PDF": "pdf.reader",
    "Word": "office.word",
    "PowerPoint": "office.slides",
    "Excel": "office.sheets",
    "OpenDocument": "opendocument.reader",
    "EPUB": "epub",
    "Jupyter": "notebook",
    "CSV": "delimited",
    "JSON": "records",
    "transcript": "transcripts",
    "e-mail": "mail",
    "ZIP": "exports",
}


@dataclass(frozen=True, slots=True)
class ParsedFile:
    sources: list[Source]
    """At least one. Each has an ID, and no two the same."""
    warnings: list[str]


def read_file(name: str, data: bytes) -> ParsedFile:
    """Reads in this process, without bounds: a worker goes through `Sandbox`. Raises `Refusal`."""
    return parse(File(name, data))


def parse(file: File) -> ParsedFile:
    name, data = file.name, file.data
    if not data:
        raise Empty
    kind: Format = "PDF" if data.startswith(b"%PDF-") else format_of(name) or "text"
    reader = importlib.import_module(f"{__package__}.{_READERS[kind]}")
    try:
        sources = reader.read(file)
    except (Refusal, MemoryError):
        raise
    except ValidationError as error:
        raise invalid(error, "its content") from error
    except Exception as error:  # each library has its own ways to fail, and their messages may quote the file
        detail = f"is damaged, or is not the {kind} file that its name says; save it again"
        raise Refusal("broken_file", detail) from error
    if not sources:
        raise Empty
    if len(sources) > MAX_SOURCES_OF_FILE:
        raise Refusal("limit_exceeded", f"holds more than the limit of {MAX_SOURCES_OF_FILE:,} sources; split it")
    return ParsedFile(sources, file.warnings)
