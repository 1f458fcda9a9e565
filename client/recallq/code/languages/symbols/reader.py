"""One reader for every language in the table of grammars."""

from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from recallq.code.languages.symbols.grammars import GRAMMARS, Grammar
from recallq.code.outline import Definition, Modules, Outline, Reference, Repository
from recallq.code.syntax import Place, Reader, Visitor, first_part, parts_typed
from recallq.code.syntax import text_of as text

_MODIFIERS = ("modifiers", "modifier", "type_qualifier")
_WRAPPERS = frozenset({"parenthesized_declarator", "reference_declarator", "attributed_declarator"})
_NAMED_BY_TYPE = frozenset({"generic_type", "reference_type", "pointer_type"})


class SymbolFiles(Modules):
    """No name is followed, so nothing is imported or offered to other repositories."""

    def __init__(self, repository: Repository) -> None:
        self.outlines = [
            SymbolReader(path, grammar).read(source, grammar.language).with_methods_placed()
            for path, source in repository.texts.items()
            for grammar in GRAMMARS
            if path.endswith(grammar.endings)
        ]


class SymbolReader(Reader):
    comments: ClassVar[frozenset[str]] = frozenset(
        {"comment", "documentation_comment", "line_comment", "block_comment", "attribute_item"}
    )

    def __init__(self, path: str, grammar: Grammar) -> None:
        self._grammar = grammar
        super().__init__(path)

    def visitors(self) -> dict[str, Visitor]:
        return {
            **dict.fromkeys(self._grammar.kinds, self._definition),
            **dict.fromkeys(self._grammar.extensions, self._extension),
            **dict.fromkeys(self._grammar.calls, self._call),
        }

    def with_methods_placed(self) -> Outline:
        """Gives each method to its type, or to the file if the type is in another."""
        definitions = self.outline.definitions
        types = {definition.name: definition for definition in definitions if definition.is_type}
        for method in (definition for definition in definitions if definition.kind == "method"):
            if holder := types.get(method.name.rpartition(".")[0]):
                holder.members.bind(method.name, method)
            else:
                self.outline.references.append(Reference(None, "declares", method, method.lines[0]))
        return self.outline

    def _definition(self, node: Node, place: Place) -> None:
        inner = place
        for name in _names(node) if self._defines(node) else ():
            kind = self._grammar.kinds[node.type]
            if kind == "function" and (place.within or "." in name):
                kind = "method"
            whole = node.parent if node.parent and node.parent.type == "template_declaration" else node
            definition = self.define(name, kind, whole, place)
            # The `struct` in a `typedef` is no member of it.
            inner = place if node.type == "type_definition" else self.inside(definition, place, place.scope)
        self.descend(node, inner)

    def _defines(self, node: Node) -> bool:
        if (needed := self._grammar.needs_field.get(node.type)) and not node.child_by_field_name(needed):
            return False
        if modifiers := self._grammar.needs_modifiers.get(node.type):
            return modifiers <= {word for part in parts_typed(node, *_MODIFIERS) for word in text(part).split()}
        # `typedef struct point point` only repeats the name of the struct.
        aliased = node.child_by_field_name("type") if node.type == "type_definition" else None
        return aliased is None or _names(node) != [text(aliased.child_by_field_name("name"))]

    def _extension(self, node: Node, place: Place) -> None:
        extended = Definition(self.outline, _name(node.child_by_field_name("type")), "type", (1, 1), local=True)
        self.descend(node, replace(place, within=extended))

    def _call(self, node: Node, place: Place) -> None:
        self.refer(place.owner, "calls", None, node)
        self.descend(node, place)


def _names(node: Node) -> list[str]:
    """The names that a definition gives. `int A = 1, B = 2` gives two, and a `struct` may give none."""
    if operator := node.child_by_field_name("operator"):
        return [f"operator{text(operator)}"]
    variables = next(parts_typed(node, "variable_declaration"), None)
    named = node.children_by_field_name("name") or node.children_by_field_name("declarator")
    return [name for part in named or parts_typed(variables, "variable_declarator") if (name := _name(part))]


def _name(node: Node | None) -> str:
    """The name within a declarator or a type, without pointers and type arguments: `Box.open`, of `*Box<T>::open()`."""
    if node is None:
        return ""
    if node.type == "operator_cast":
        return text(node).partition("(")[0]
    if node.type == "qualified_identifier":
        return ".".join(filter(None, (_name(node.child_by_field_name(part)) for part in ("scope", "name"))))
    inner = node.child_by_field_name("name") or node.child_by_field_name("declarator")
    if node.type in _WRAPPERS:
        inner = first_part(node)
    elif node.type in _NAMED_BY_TYPE:
        inner = node.child_by_field_name("type")
    return _name(inner) if inner else text(node)
