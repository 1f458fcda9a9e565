"""Claims: statements that cite their evidence, and the changes that make their revisions."""

import json
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic_core import PydanticCustomError
from typing_extensions import Self

from recallq.wire.base import Count, Id, Label, Moment, Reply, Request, not_blank
from recallq.wire.scope import ForAll, IdSet, Scope

MAX_SUPPORTS = 20

ReviewState = Literal["proposed", "accepted", "rejected"]
Lifecycle = Literal["active", "withdrawn"]
Freshness = Literal["current", "needs_verification", "superseded"]
OperationalState = Literal["declared", "implemented", "deployed", "verified"]


def _as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, int | float) else value


Value = Annotated[
    Label, AfterValidator(not_blank), BeforeValidator(_as_text, json_schema_input_type=str | float | bool)
]
"""Text. A number, `true` or `false` is kept as JSON writes it."""


def _refuse(field: str, reason: str) -> PydanticCustomError:
    return PydanticCustomError("invalid", reason, {"field": field})


class NewSupport(Request):
    """A source, one message of it, a span of either, or a code fact."""

    source_id: Id | None = None
    version: Count | None = None
    """The newest, if left out."""
    message_id: Id | None = None
    bytes: tuple[Count, Count] | None = None
    """As in a recalled item's `source`."""
    code: Label | None = None
    """A code fact: `REPOSITORY:path` or `REPOSITORY:path#Symbol`."""
    snapshot: Id | None = None
    """The ID or revision of the code fact's snapshot. The newest, if left out."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.source_id is None) == (self.code is None):
            raise ValueError("needs either `source_id` or `code`")
        for name in ("snapshot",) if self.code is None else ("version", "message_id", "bytes"):
            if getattr(self, name) is not None:
                raise _refuse(name, f"does not go with `{'source_id' if self.code is None else 'code'}`")
        return self


Supports = Annotated[list[NewSupport], Field(min_length=1, max_length=MAX_SUPPORTS)]


class NewClaim(Request):
    subject: Id
    predicate: Id
    value: Value
    supports: Supports
    scope: Scope = Field(default_factory=Scope)
    """A dimension that is left out takes the value that the supports agree on."""
    for_all: ForAll = []
    """Dimensions that the brain requires and that are left out on purpose."""
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    """It holds up to, but not at, this time."""
    note: Label | None = None
    standing: bool = False
    """It comes with every recall in its scope."""
    multi_valued: bool = False
    """Several values can hold at once, as with allergies. Two such claims are never in conflict."""


class ClaimChange(Request):
    revision: Count
    """The revision that this change replaces. It must be the newest."""
    note: Label | None = None


class Revise(ClaimChange):
    """What is left out stays as it is; a time that is null is cleared.

    The claim is then proposed and active, unless only `standing` is changed.
    """

    value: Value | None = None
    supports: Supports | None = None
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    standing: bool | None = None


class Review(ClaimChange):
    decision: ReviewState
    """`proposed` takes an earlier decision back."""
    withhold_evidence: bool | None = None
    """A rejection withholds the cited spans. True withholds whole sources that are cited too; false, nothing."""

    @model_validator(mode="after")
    def _only_a_rejection_withholds(self) -> Self:
        if self.withhold_evidence and self.decision != "rejected":
            raise _refuse("withhold_evidence", "goes only with the decision `rejected`")
        return self


class Supersede(ClaimChange):
    by: Id
    """The claim that takes its place."""


class Operational(ClaimChange):
    state: OperationalState
    environments: IdSet = []
    """Where it is deployed or verified. That of the claim's scope, if left out."""


class Support(Reply):
    source_id: str | None
    version: int | None
    message_id: str | None
    bytes: tuple[int, int] | None
    """Null if the whole source is cited."""
    code: str | None
    excerpt: str | None
    """How the cited text begins. Null for a whole conversation, and without the `history` grant once it has changed."""
    intact: bool
    """The cited text still stands in the newest version or snapshot."""


class Claim(Reply):
    """One revision of a claim."""

    id: str
    revision: int
    subject: str
    predicate: str
    value: str
    supports: list[Support]
    scope: Scope
    valid_from: datetime | None
    valid_until: datetime | None
    review: ReviewState
    lifecycle: Lifecycle
    freshness: Freshness
    operational: OperationalState
    environments: list[str]
    superseded_by: str | None
    withholds: Literal["spans", "all"] | None
    """Which of its supports a rejection keeps out of recall."""
    conflicts: list[str]
    """The IDs of up to 10 claims that it conflicts with."""
    note: str | None
    author: str
    """The ID of the token that made this revision, or `model:NAME` if it was extracted."""
    author_name: str | None = None
    """That token's name. A caller who is held to a scope is told only their own, since a name may be another user's."""
    written_at: datetime
    standing: bool = False
    multi_valued: bool = False
