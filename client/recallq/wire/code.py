"""Code: the format in which any extractor publishes a snapshot, and the manifests that select snapshots."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator
from typing_extensions import Self

from recallq.wire.base import Count, Id, Label, Moment, Reply, Request, at_most, not_blank
from recallq.wire.scope import ForAll, Scope
from recallq.wire.sources import Text

HEAD = "head"
"""The built-in manifest: the newest snapshot of each repository."""
MAX_MANIFEST_SNAPSHOTS = 100
MAX_SNAPSHOT_FILES = 100_000
MAX_NAMED_FILES = 1000
MAX_FACTS = 200_000
"""In one list of a file or a symbol."""
REPOSITORY_NAME = r"^[A-Za-z0-9_][A-Za-z0-9._-]{0,99}$"

CodeRelationName = Literal[
    "declares",
    "imports",
    "calls",
    "implements",
    "has_method",
    "instantiates",
    "injects",
    "handled_by",
    "depends_on",
    "uses",
]
DeploymentState = Literal["committed", "desired", "observed"]


def _inside_the_repository(path: str) -> str:
    if {"", ".", ".."} & set(path.split("/")):
        raise ValueError("must be relative to the repository's root, with single slashes and no `.` or `..`")
    return path


RepositoryName = Annotated[str, Field(pattern=REPOSITORY_NAME)]
FilePath = Annotated[Id, AfterValidator(_inside_the_repository)]
GlobalName = Annotated[str, AfterValidator(not_blank), AfterValidator(at_most(512))]
Line = Annotated[int, Field(ge=1, lt=2**31)]


def fact_id(repository: str, path: str, symbol: str | None = None) -> str:
    """How a file or a symbol is named in a lookup, a claim's support and the explorer."""
    return f"{repository}:{path}#{symbol}" if symbol else f"{repository}:{path}"


class CodeRelation(Request):
    """An edge to a file or symbol of this snapshot, or to whatever another snapshot `provides`."""

    relation: CodeRelationName
    line: Line
    """The line of this file that makes the edge."""
    path: FilePath | None = None
    symbol: Id | None = None
    """In the file at `path`. Left out, the edge ends at the file."""
    external: GlobalName | None = None
    """Such as `pypi:kombu` or `python:kombu.Connection`."""
    possible: bool = False
    """For `calls`: it depends on the object at run time, as a call that reaches an overriding method does."""

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if (self.path is None) == (self.external is None) or (self.symbol and not self.path):
            raise ValueError("needs either `path`, with or without `symbol`, or `external`")
        if self.possible and self.relation != "calls":
            raise ValueError("can be `possible` only if its relation is `calls`")
        return self


class Symbol(Request):
    name: Id
    """Unique in its file, and qualified within it: `Celery.send_task`."""
    kind: Id
    """Such as `class`, `function`, `method`, `route` or `package`."""
    lines: tuple[Line, Line]
    """The first and the last. A line ends at a line feed."""
    relations: Annotated[list[CodeRelation], Field(max_length=MAX_FACTS)] = []
    provides: Annotated[list[GlobalName], Field(max_length=MAX_FACTS)] = []
    """The names by which other repositories refer to it."""


class CodeFile(Request):
    path: FilePath
    text: Annotated[Text, AfterValidator(not_blank)]
    symbols: Annotated[list[Symbol], Field(max_length=MAX_FACTS)] = []
    relations: Annotated[list[CodeRelation], Field(max_length=MAX_FACTS)] = []
    provides: Annotated[list[GlobalName], Field(max_length=MAX_FACTS)] = []

    @model_validator(mode="after")
    def _within_the_text(self) -> Self:
        last_line = self.text.count("\n") + 1
        names: set[str] = set()
        for symbol in self.symbols:
            if symbol.name in names:
                raise ValueError(f"has two symbols named {symbol.name!r}")
            if not symbol.lines[0] <= symbol.lines[1] <= last_line:
                raise ValueError(f"has {last_line} lines, so {symbol.name!r} cannot be on {list(symbol.lines)}")
            names.add(symbol.name)
        return self


class LeftOut(Request):
    path: Label
    reason: Label


class Extraction(Request):
    """What the extractor could and could not make out."""

    extractor: Label | None = None
    resolved: Count = 0
    """References that lead to a fact of the snapshot."""
    external: Count = 0
    """References that lead out of it, to a dependency or the standard library."""
    unresolved: Count = 0
    unparsed: Annotated[list[LeftOut], Field(max_length=MAX_NAMED_FILES)] = []
    """Files with syntax errors. Their text is in, with the symbols that could be read."""
    skipped: Annotated[list[LeftOut], Field(max_length=MAX_NAMED_FILES)] = []
    """Files that are not in: secrets, links, binary and outsized files."""
    unnamed: Count = 0
    """How many more files belong in those two lists."""


Files = Annotated[list[CodeFile], Field(max_length=MAX_SNAPSHOT_FILES)]


class NewPart(Request):
    """Some files of a snapshot that is too big for one request."""

    files: Annotated[Files, Field(min_length=1)]


class Part(Reply):
    id: str
    expires_at: datetime


class NewSnapshot(Request):
    revision: Id
    files: Files = []
    parts: Annotated[list[Id], Field(max_length=1000)] = []
    """The IDs of parts that hold further files."""
    coverage: Extraction = Field(default_factory=Extraction)
    occurred_at: Moment | None = None
    """When the revision was committed."""
    scope: Scope = Field(default_factory=Scope)
    for_all: ForAll = []
    """Dimensions that the brain requires and that are left out on purpose."""
    revive: bool = False
    """Publish it even if the repository, or this snapshot of it, was erased."""

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.files and not self.parts:
            raise ValueError("needs `files` or `parts`")
        return self


class Snapshot(Reply):
    id: str
    """A digest of its content: publishing the same again gives the same snapshot."""
    repository: str
    revision: str
    state: Literal["indexing", "searchable"]
    files: int
    symbols: int
    relations: int
    coverage: Extraction
    scope: Scope
    occurred_at: datetime | None
    published_at: datetime


class Repository(Reply):
    name: str
    snapshots: int
    newest: Snapshot


class Prune(Request):
    keep: Annotated[int, Field(ge=1, le=10_000)] = 1
    """How many of the newest snapshots stay, besides those that a manifest lists or a claim cites."""
    dry_run: bool = False


class Pruned(Reply):
    snapshots: list[str]


class NewManifestEntry(Request):
    repository: RepositoryName
    snapshot: Id | None = None
    """A snapshot's ID or its revision, or the first 7 or more characters of either. The newest, if left out."""
    state: DeploymentState = "committed"
    """`observed` says that it was seen running. The writer says so; the service does not check."""


class NewManifest(Request):
    snapshots: Annotated[list[NewManifestEntry], Field(min_length=1, max_length=MAX_MANIFEST_SNAPSHOTS)]
    keep_others: bool = False
    """Also list the other repositories of the environment's current manifest, as they are there."""

    @model_validator(mode="after")
    def _each_repository_once(self) -> Self:
        if len({entry.repository for entry in self.snapshots}) < len(self.snapshots):
            raise ValueError("lists a repository twice; a manifest has one snapshot of each")
        return self


class ManifestEntry(Reply):
    repository: str
    snapshot: str
    revision: str
    state: DeploymentState


class Manifest(Reply):
    id: str
    environment: str | None
    """Null for `head`."""
    snapshots: list[ManifestEntry]
    created_at: datetime | None


class Environment(Reply):
    name: str
    manifest: Manifest
    """Its newest, which a recall in the environment uses."""
