"""The records of an archive, in the order in which they stand. Each refers only to those before it.

This is a stored format. A later release must still read it: add fields with defaults, or raise `VERSION`.
Whatever can be derived again, such as postings and graphs, is left out.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from recallq.wire.claims import Lifecycle, OperationalState, ReviewState
from recallq.wire.code import REPOSITORY_NAME, DeploymentState
from recallq.wire.scope import Dimension
from recallq.wire.users import Mark
from recallq_shared.access.scopes import LISTS, NamedScope
from recallq_shared.claims.quotes import Extent
from recallq_shared.storage.changes import NEVER

FORMAT = "recallq-archive"
VERSION = 3

Number = Annotated[int, Meta(ge=0, le=2**30)]
Shift = Annotated[int, Meta(ge=-(2**29), le=2**29)]
Epoch = Annotated[int, Meta(ge=1, le=2**40)]
Time = Annotated[datetime, Meta(tz=True)]
Key = Annotated[str, Meta(min_length=1, max_length=2048)]
Short = Annotated[str, Meta(max_length=16_384)]
Digest = Annotated[str, Meta(pattern="^([0-9a-f]{32})?$")]
Span = Annotated[list[Number], Meta(min_length=4, max_length=4)]
Scope = dict[Dimension, Key | list[Key]]
Json = dict[str, Any]


class Record(
    msgspec.Struct, kw_only=True, tag_field="type", tag=str.lower, forbid_unknown_fields=True, omit_defaults=True
):
    def __post_init__(self) -> None:
        scope: NamedScope = getattr(self, "scope", {})
        if any(isinstance(value, list) != (name in LISTS) for name, value in scope.items()):
            raise ValueError("`scope` has a list where it takes one value, or the reverse")


class Header(Record, kw_only=True):
    format: str
    version: int
    epoch: Annotated[int, Meta(ge=0, le=2**40)]
    language: Key
    require_scope: list[Dimension]
    embedding: Key
    dimension: Annotated[int, Meta(ge=1, le=16_000)]
    always_mean: bool = True
    needs_entry: bool = True
    chosen: list[Literal["embedding", "language"]] | None = None
    """Which settings an admin has set. If the archive does not say, those that are not the defaults."""
    cutter: Number = 1
    retention: Json = {}
    erasure_key: Annotated[bytes, Meta(min_length=32, max_length=32)] | None = None
    """From version 3 on."""


class Source(Record, kw_only=True):
    id: int
    key: Key
    named: bool
    user_id: Key | None = None
    latest: Number
    settled: Number
    visible: Number | None = None
    retired: bool = False
    expires_at: Time | None = None


class Version(Record, kw_only=True):
    source_id: int
    version: Number
    base: Number
    from_epoch: Epoch | None = None
    digest: bytes
    text_digest: bytes
    text: str | None = None
    messages: Number = 0
    size: int
    title: Short | None = None
    occurred_at: Time | None = None
    collection: Key | None = None
    metadata: Json = {}
    scope: Scope = {}
    origin: Short | None = None
    aliases: list[Key] = []
    relations: list[Annotated[list[Key], Meta(min_length=3, max_length=3)]] = []
    locations: list[dict[Literal["start", "page", "slide", "sheet"], int | str]] = []
    shifts: list[Annotated[list[Shift], Meta(min_length=3, max_length=3)]] | None = None
    trusted: bool = False
    standing: bool = False
    written_at: Time


class Message(Record, kw_only=True):
    source_id: int
    base: Number
    position: Number
    version: Number
    id: Key
    speaker: Short | None = None
    text: str
    occurred_at: Time | None = None
    trusted: bool = False
    role: Short | None = None
    tools_from: Number | None = None
    metadata: Json | None = None
    extracted: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tools_from:
            self.text.encode()[: self.tools_from].decode()  # raises ValueError inside a character


class ProfileMark(Record, kw_only=True, tag="profile_mark"):
    source_id: int
    message_id: Short
    user_id: Key
    mark: Mark


class Snapshot(Record, kw_only=True):
    id: int
    repository: Annotated[str, Meta(pattern=REPOSITORY_NAME)]
    key: Key
    revision: Key
    scope: Scope = {}
    trusted: bool = False
    coverage: Json = {}
    files: Number
    symbols: Number
    relations: Number
    left_out: Number
    occurred_at: Time | None = None
    created_at: Time


class Publication(Record, kw_only=True):
    snapshot_id: int
    epoch: Epoch


class File(Record, kw_only=True):
    snapshot_id: int
    position: Number
    file: msgspec.Raw
    """A `recallq.wire.code.CodeFile`."""


class Manifest(Record, kw_only=True):
    id: int
    key: Key
    environment: Key
    size: Number
    from_epoch: Epoch
    created_at: Time


class ManifestEntry(Record, kw_only=True, tag="manifest_entry"):
    manifest_id: int
    snapshot_id: int
    state: DeploymentState


class Claim(Record, kw_only=True):
    id: int
    key: Key
    subject: Key
    predicate: Key
    scope: Scope = {}
    multi_valued: bool = False
    replaces: list[Key] = []


class Item(Record, kw_only=True):
    id: int
    from_epoch: Epoch
    to_epoch: int = NEVER
    kind: Literal["fragment", "claim", "code"]
    key: Key
    source_key: Key
    text: Short
    span: Span
    position: Number = 0
    scope: Scope = {}
    collection: Key | None = None
    trusted: bool = False
    occurred_at: Time | None = None
    created_at: Time
    source_id: int | None = None
    version: Number | None = None
    claim_id: int | None = None
    snapshot_id: int | None = None
    signature: bytes | None = None
    message_id: Key | None = None
    speaker: Short | None = None
    title: Short | None = None
    heading: Short | None = None
    lineage: list[Key] = []
    attribution: dict[str, str | int | None] | None = None
    recorded: Json | None = None
    standing: bool = False
    digest: bytes
    """Of the text that was embedded."""
    vector: bytes | None = None
    """Big-endian 16-bit floats. Only the first item with its digest has it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        owners = {"fragment": self.source_id, "claim": self.claim_id, "code": self.snapshot_id}
        # An item that nothing owns could never be erased.
        if [kind for kind, owner in owners.items() if owner is not None] != [self.kind]:
            raise ValueError("the item does not belong to just one thing of its kind")


class Logged(Record, kw_only=True, tag="epoch"):
    epoch: Epoch
    at: Time
    touched: list[int] = []


class Revision(Record, kw_only=True):
    claim_id: int
    revision: Number
    base: Number
    item_id: int
    from_epoch: Epoch
    to_epoch: int = NEVER
    value: Short
    valid_from: Time | None = None
    valid_until: Time | None = None
    review: ReviewState
    withholds: Literal["spans", "all"] | None = None
    lifecycle: Lifecycle
    superseded_by: Key | None = None
    operational: OperationalState
    environments: list[Key] = []
    note: Short | None = None
    author: Key
    standing: bool = False
    written_at: Time


class Support(Record, kw_only=True):
    id: int
    claim_id: int
    base: Number
    position: Number
    extent: Extent
    source_id: int | None = None
    version: Number | None = None
    message_id: Key | None = None
    snapshot_id: int | None = None
    fact: Key | None = None
    source_key: Key
    span: Span
    digest: bytes | None = None
    excerpt: Short | None = None
    scope: Scope = {}
    attribution: dict[str, str] = {}


class SupportState(Record, kw_only=True, tag="sighting"):
    support_id: int
    from_epoch: Epoch
    to_epoch: int = NEVER
    intact: bool
    scope: Scope = {}
    collection: Key | None = None
    metadata: Json = {}


class CitedItem(Record, kw_only=True, tag="cited_item"):
    support_id: int
    item_id: int


class Task(Record, kw_only=True):
    id: Key
    scope: Scope = {}
    updated_at: Time


class Erasure(Record, kw_only=True):
    """A `recallq.wire.erasure.ErasureEntry`."""

    at: Time
    kind: Literal["source", "text", "message", "claim", "snapshot", "user"]
    subject: Digest
    part: Digest = ""
    content: Digest | None = None
    scope: dict[Dimension, Digest] = {}

    def __post_init__(self) -> None:
        """Its `scope` has one digest for each dimension, even for a list."""


class End(Record, kw_only=True):
    records: int
    """How many records there are between the header and this one."""


TABLES: dict[type[Record], str] = {
    Source: "sources",
    Version: "versions",
    Message: "messages",
    ProfileMark: "profile_marks",
    Snapshot: "snapshots",
    Publication: "publications",
    File: "code_files",
    Manifest: "manifests",
    ManifestEntry: "manifest_entries",
    Claim: "claims",
    Item: "items",
    Logged: "epochs",
    Revision: "claim_revisions",
    Support: "supports",
    SupportState: "sightings",
    CitedItem: "cited_items",
    Task: "tasks",
    Erasure: "erasures",
}
