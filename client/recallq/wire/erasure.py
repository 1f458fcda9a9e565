"""What an erasure matches, and the log of erasures."""

from typing import Literal

from pydantic import AwareDatetime, model_validator
from typing_extensions import Self

from recallq.wire.base import Id, Reply, Request

ERASED_HEADER = "Recallq-Erased"
"""An erasure answers 204, with `Erased` as JSON in this header."""

ErasureKind = Literal["source", "message", "claim", "user", "brain"]
EntryKind = Literal["source", "text", "message", "claim", "snapshot", "repository", "user", "brain", "token"]


class Erasure(Request):
    kind: ErasureKind
    id: Id | None = None
    """Of the source, message, claim or user."""
    source_id: Id | None = None
    """A message's conversation."""

    @model_validator(mode="after")
    def _names_its_subject(self) -> Self:
        if (self.id is None) != (self.kind == "brain"):
            raise ValueError("needs an `id`, unless its kind is `brain`, which takes none")
        if (self.source_id is None) == (self.kind == "message"):
            raise ValueError("needs a `source_id` if its kind is `message`, and takes none otherwise")
        return self


class Erased(Reply):
    """How much an erasure matched. All 0 after erasing a user means that the ID is unknown."""

    sources: int = 0
    messages: int = 0
    """In the newest version of each conversation."""
    claims: int = 0
    """Also those that went because their supports did."""
    snapshots: int = 0
    files: int = 0
    """Uploads that had not been read yet."""
    tasks: int = 0
    operations: int = 0
    tokens: int = 0
    """That lost their role on the brain."""


class ErasureEntry(Reply):
    """One thing that was erased, or a token that was revoked. Names and texts appear only as keyed digests."""

    id: int
    at: AwareDatetime
    kind: EntryKind
    """`text` is a version or a message that went with its whole source. `repository` keeps erased code out."""
    brain_id: int | None
    family: str | None
    """The same for a brain and for all brains that were imported from its archives."""
    subject: str
    """The digest of its ID, or of its source's. For a token, the ID itself."""
    part: str
    """Recognises a text within its source."""
    content: str | None
    """Recognises a text in any source, or an exported chat in any file."""
    scope: dict[str, str]
