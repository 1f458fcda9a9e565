"""The part of reading a syntax tree that is the same in every language."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

from tree_sitter import Language, Node, Parser
from typing_extensions import Self

from recallq.code.outline import Definition, Expression, Instance, Outline, Reference, Scope
from recallq.wire.code import CodeRelationName

MAX_CHAIN = 16
"""How many members and calls deep an expression is followed."""
HTTP_METHODS = frozenset({"get", "post", "put", "patch", "delete", "head", "options"})
CONSTANT_NAME = re.compile(r"_*[A-Z][A-Z0-9_]+")
"""How Python and JavaScript, by convention, tell a constant from a variable."""

_MAX_NAME_BYTES = 400
_MINIFIED_LINE_BYTES = 500
_SPACE = re.compile(r"[\s\x00-\x1f\x7f]+")


@dataclass(frozen=True, slots=True)
class Place:
    """Where in a file a node stands."""

    scope: Scope
    function_scope: Scope
    """The nearest scope that is neither a block nor a class."""
    owner: Definition | None = None
    """The symbol that its references are counted to."""
    within: Definition | None = None
    """The innermost definition, local or not."""
    this: Expression = None

    @property
    def own_class(self) -> Definition | None:
        """The class that `this` is, or is an instance of."""
        holder = self.this.of if isinstance(self.this, Instance) else self.this
        return holder if isinstance(holder, Definition) else None


Visitor = Callable[[Node, Place], None]


@cache
def _parser(grammar: Callable[[], object]) -> Parser:
    return Parser(Language(grammar()))


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts_of(node)), None)


def parts_typed(node: Node | None, *types: str) -> Iterator[Node]:
    return (child for child in parts_of(node) if child.type in types)


class Reader:
    """Fills in one file's outline. A subclass names a visitor for each type of node that it cares about."""

    comments: ClassVar[frozenset[str]] = frozenset({"comment"})

    def __init__(self, path: str) -> None:
        self.outline = Outline(path)
        self.top = Place(self.outline.scope, self.outline.scope)
        self._visitors = self.visitors()
        self._names: dict[str, int] = {}

    def visitors(self) -> dict[str, Visitor]:
        raise NotImplementedError

    def read(self, text: str, grammar: Callable[[], object]) -> Self:
        source = text.encode()
        if len(source) > max(20_000, _MINIFIED_LINE_BYTES * (source.count(b"\n") + 1)):
            self.outline.problem = "minified or generated"
            return self
        root = _parser(grammar).parse(source).root_node
        if root.has_error:
            self.outline.problem = f"syntax error on line {_first_error(root)}"
        try:
            self.descend(root, self.top)
        except RecursionError:
            self.outline.problem = "nested too deeply"
        return self

    def visit(self, node: Node | None, place: Place) -> None:
        if node:
            self._visitors.get(node.type, self.descend)(node, place)

    def descend(self, node: Node, place: Place) -> None:
        """Visits what is inside, in order. It loops, since generated code nests deeper than Python's stack."""
        pending = node.named_children[::-1]
        while pending:
            child = pending.pop()
            if visitor := self._visitors.get(child.type):
                visitor(child, place)
            elif child.named_child_count:
                pending.extend(reversed(child.named_children))

    def define(self, name: str, kind: str, node: Node, place: Place, *, first: Node | None = None) -> Definition:
        """A symbol on the node's lines, with the comment above it. What a function defines is local to it."""
        owner = place.owner
        local = kind != "route" and owner is not None and (owner.kind in {"function", "method"})
        if kind != "route" and place.within:
            name = f"{place.within.name}.{name}"
        name = _SPACE.sub(" ", name).strip().encode()[:_MAX_NAME_BYTES].decode(errors="ignore") or kind
        start = self._with_comments(first or node)
        definition = Definition(self.outline, name, kind, (start, max(start, _last_line(node))), local)
        if not local:
            self._names[name] = count = self._names.get(name, 0) + 1
            definition.name = name if count == 1 else f"{name}~{count}"
            self.outline.definitions.append(definition)
        return definition

    def constant(self, name: str, node: Node, scope: Scope, place: Place) -> Place:
        """Defines a constant of the scope. What its value refers to is counted to it, at the place returned."""
        definition = self.define(name, "constant", node, place)
        scope.constants.setdefault(name, definition)
        return replace(place, owner=definition)

    def inside(self, definition: Definition, place: Place, scope: Scope, this: Expression = None) -> Place:
        function_scope = place.function_scope if definition.is_type else scope
        return Place(scope, function_scope, place.owner if definition.local else definition, definition, this)

    def refer(
        self, owner: Definition | None, relation: CodeRelationName, target: Expression, node: Node, certain: bool = True
    ) -> None:
        if not (owner and owner.local):
            self.outline.references.append(Reference(owner, relation, target, line_of(node), certain))

    def route(self, method: str, url: str, node: Node, handler: Expression) -> Definition:
        verb = method.upper() if method.lower() in HTTP_METHODS else "ANY"
        route = self.define(f"{verb} {url}", "route", node, self.top)
        self.refer(route, "handled_by", handler, node, certain=False)
        return route

    def _with_comments(self, node: Node) -> int:
        while (above := node.prev_named_sibling) and above.type in self.comments:
            before = above.prev_sibling
            trailing = before is not None and before.is_named and _last_line(before) == line_of(above)
            if trailing or _last_line(above) != line_of(node) - 1:
                break
            node = above
        return line_of(node)


def _last_line(node: Node) -> int:
    """Some nodes end with their line feed, and so at the start of the next line."""
    row, column = node.end_point
    return row + 1 if column else row


def _first_error(node: Node) -> int:
    while not node.is_error and (faulty := next((child for child in node.children if child.has_error), None)):
        node = faulty
    return line_of(node)
