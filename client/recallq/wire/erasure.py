"""What an erasure matches."""

from typing import Literal

from pydantic import model_validator
from typing_extensions import Self

from recallq.wire.base import Id, Reply, Request

ERASED_HEADER = "Recallq-Erased"
"""An erasure answers 204, with `Erased` as JSON in this header."""

ErasureKind = Literal["source", "message", "claim", "user", "brain"]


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
