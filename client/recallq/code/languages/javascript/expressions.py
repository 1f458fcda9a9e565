"""JavaScript's expressions and TypeScript's types, in the terms of an outline."""

from tree_sitter import Node

from recallq.code.outline import BUILT_IN, Call, Expression, Import, Instance, Member, Name, Outline, Super
from recallq.code.syntax import MAX_CHAIN, Place, first_part, parts_of
from recallq.code.syntax import text_of as text

WRAPPERS = frozenset({"parenthesized_expression", "await_expression", "non_null_expression", "satisfies_expression"})
_LITERALS = frozenset({"string", "template_string", "number", "array", "regex", "true", "false"})


def string_of(node: Node | None) -> str | None:
    return text(node)[1:-1] if node and node.type == "string" else None


def unwrapped(node: Node | None) -> Node | None:
    while node and (node.type in WRAPPERS or (node.type == "as_expression" and text(node).endswith("const"))):
        node = first_part(node)
    return node


def required(node: Node) -> str | None:
    """The module that a call of `require` or `import` names."""
    if text(node.child_by_field_name("function")) in {"require", "import"}:
        return string_of(first_part(node.child_by_field_name("arguments")))
    return None


def expression(file: Outline, node: Node | None, place: Place, depth: int = 0) -> Expression:
    if node is None or depth > MAX_CHAIN:
        return None

    def part(field: str) -> Expression:
        return expression(file, node.child_by_field_name(field), place, depth + 1)

    match node.type:
        case "identifier" | "type_identifier" | "shorthand_property_identifier":
            return Name(place.scope, text(node))
        case "this":
            return place.this
        case "super":
            holder = place.own_class
            return holder and Super(holder)
        case "member_expression":
            of = part("object")
            return of and Member(of, text(node.child_by_field_name("property")))
        case "nested_type_identifier":
            return Member(part("module"), text(node.child_by_field_name("name")))
        case "generic_type":
            return part("name")
        case "call_expression":
            specifier = required(node)
            return Import(file, specifier) if specifier else Call(part("function"))
        case "new_expression":
            return Instance(part("constructor"), exact=True)
        case "as_expression":
            return typed(file, parts_of(node)[-1], place)
        case wrapper if wrapper in WRAPPERS:
            return expression(file, first_part(node), place, depth + 1)
        case _:
            return Instance(BUILT_IN) if node.type in _LITERALS else None


def typed(file: Outline, node: Node | None, place: Place) -> Expression:
    """An expression for a value of this type. A `Promise` of a type counts as that type."""
    if node is None:
        return None
    match node.type:
        case "type_annotation" | "parenthesized_type":
            return typed(file, first_part(node), place)
        case "union_type":
            options = [option for option in parts_of(node) if text(option) not in {"null", "undefined"}]
            return typed(file, options[0], place) if len(options) == 1 else None
        case "generic_type" if text(node.child_by_field_name("name")) in {"Promise", "Readonly"}:
            return typed(file, first_part(node.child_by_field_name("type_arguments")), place)
        case "this_type":
            return place.this
        case "array_type" | "predefined_type" if text(node) not in {"any", "unknown"}:
            return Instance(BUILT_IN)
        case "type_identifier" | "nested_type_identifier" | "generic_type":
            return Instance(expression(file, node, place))
        case _:
            return None
