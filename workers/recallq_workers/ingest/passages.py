"""The values that pass through ingestion: a text is cut, and each cut is described for the index."""

from dataclasses import dataclass
from datetime import datetime

from recallq_shared.sources.roles import Role
from recallq_workers.ranking.corpus import Mention


@dataclass(frozen=True, slots=True)
class Cut:
    """A fragment: `text` is exactly `bytes` (from 0, end left out) of the UTF-8, on `lines` (from 1, end kept)."""

    text: str
    bytes: tuple[int, int]
    lines: tuple[int, int]
    heading: str | None = None
    """The headings above it, and then the column names if it is a part of a long table."""
    labels: str = ""
    """The words of the text's front matter."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A cut with all that helps to find it."""

    text: str
    source: str
    position: int
    title: str | None = None
    heading: str | None = None
    speaker: str | None = None
    occurred_at: datetime | None = None
    in_conversation: bool = False
    role: Role | None = None
    aliases: tuple[str, ...] = ()
    """Other names that the writer gave to the source's subject."""
    labels: str = ""
    """The words of the source's front matter."""
    relations: tuple[tuple[str, str, str], ...] = ()
    """Subject, relation and object of those relations, recorded by the writer, that this passage is evidence for."""


@dataclass(frozen=True, slots=True)
class Description:
    terms: dict[str, int]
    """Every index term, those of the mentions too, with a count from 1 to 255. A term is at most 200 bytes."""
    length: int
    mentions: tuple[Mention, ...]
    embedded_text: str
