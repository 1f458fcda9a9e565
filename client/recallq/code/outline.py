"""What one file says, before any name in it is resolved. Every language is reduced to these few terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from recallq.wire.code import CodeRelationName


@dataclass(slots=True, eq=False)
class Scope:
    parent: Scope | None = None
    bindings: dict[str, list[Expression]] = field(default_factory=dict)
    """Everything that is ever assigned to each name. It resolves only if they all agree."""
    declared: dict[str, Expression] = field(default_factory=dict)
    """Names with a declared type, which settles the matter."""
    wildcards: list[Expression] = field(default_factory=list)
    """Modules whose names are all brought in."""
    constants: dict[str, Definition] = field(default_factory=dict)
    """The symbols of those names that are constants. Their values are in `bindings`, like any other's."""

    def bind(self, name: str, value: Expression) -> None:
        self.bindings.setdefault(name, []).append(value)

    def holds(self, name: str) -> bool:
        return name in self.bindings or name in self.declared

    def holder(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and not scope.holds(name):
            scope = scope.parent
        return scope


@dataclass(slots=True, eq=False)
class Definition:
    file: Outline
    name: str
    kind: str
    lines: tuple[int, int]
    local: bool = False
    """Inside a function. It is no symbol, but it hides outer names and carries types."""
    members: Scope = field(default_factory=Scope)
    bases: list[Expression] = field(default_factory=list)
    returns: list[Expression] = field(default_factory=list)
    returns_self: bool = False
    """It returns the object that it is called on, which may be of a subclass."""
    is_property: bool = False

    @property
    def is_type(self) -> bool:
        return self.kind in {"class", "interface", "struct", "type"}


@dataclass(slots=True, eq=False)
class Module:
    """A set of names: a file, a package or an object literal."""

    scope: Scope
    files: list[Outline] = field(default_factory=list)
    """Where an edge to the module ends."""
    children: dict[str, Module] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class External:
    """Something outside the repository. It has no name if no other repository could provide it."""

    name: str | None = None


@dataclass(frozen=True, slots=True)
class Name:
    scope: Scope
    name: str


@dataclass(frozen=True, slots=True)
class Member:
    of: Expression
    name: str


@dataclass(frozen=True, slots=True)
class Call:
    of: Expression


@dataclass(frozen=True, slots=True)
class Instance:
    of: Expression
    exact: bool = False
    """It is made here, so it is not of a subclass."""


@dataclass(frozen=True, slots=True)
class Super:
    of: Definition


@dataclass(frozen=True, slots=True)
class Import:
    importer: Outline
    specifier: str


@dataclass(frozen=True, slots=True)
class Either:
    """The first of these that resolves."""

    options: tuple[Expression, ...]


Expression: TypeAlias = (
    "Name | Member | Call | Instance | Super | Import | Either | Definition | Module | External | None"
)
"""None is something that cannot be known without running the code."""

BUILT_IN = External()


@dataclass(frozen=True, slots=True)
class Reference:
    owner: Definition | None
    """None for the file itself."""
    relation: CodeRelationName
    target: Expression
    line: int
    certain: bool = True
    """False if it may not be a reference at all. It then does not count as unresolved if nothing is found."""


@dataclass(slots=True, eq=False)
class Outline:
    path: str
    scope: Scope = field(default_factory=Scope)
    exports: Scope = field(default_factory=Scope)
    definitions: list[Definition] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    provides: list[str] = field(default_factory=list)
    problem: str | None = None
    """Why it was not read in full."""


@dataclass(frozen=True, slots=True)
class Repository:
    name: str
    folder: str
    """The name of its root folder, which matters where the root is itself a package."""
    texts: Mapping[str, str]


class Modules:
    """One language's files in one repository."""

    outlines: Sequence[Outline]

    def locate(self, importer: Outline, specifier: str) -> Module | External | None:
        """What an import leads to."""
        return None

    def published(self) -> Iterable[tuple[str, Module]]:
        """The modules that other repositories can import, by their global names."""
        return ()


Language: TypeAlias = Callable[[Repository], Modules]
