"""Python's expressions and annotations, in the terms of an outline."""

import re

from tree_sitter import Node

from recallq.code.outline import BUILT_IN, Call, Expression, Instance, Member, Name, Super
from recallq.code.syntax import MAX_CHAIN, Place, first_part, parts_of, parts_typed
from recallq.code.syntax import text_of as text

_LITERALS = frozenset(
    {"string", "concatenated_string", "integer", "float", "list", "dictionary", "set", "tuple", "true", "false"}
    | {"list_comprehension", "dictionary_comprehension", "set_comprehension"}
)
_WRAPPED_TYPE = re.compile(r"(?:\w+\.)?(?:Optional|Final|ClassVar|Annotated)\[(.*)\]")
_PLAIN_TYPE = re.compile(r"([\w.]+)(?:\[[^|]*\])?(?:,.*)?")
_YIELDING_TYPE = re.compile(r"(?:\w+\.)?(?:Async)?(?:Iterator|Generator)\[(.*)\]")


def expression(node: Node | None, place: Place, depth: int = 0) -> Expression:
    if node is None or depth > MAX_CHAIN:
        return None
    match node.type:
        case "identifier":
            return Name(place.scope, text(node))
        case "attribute":
            of = expression(node.child_by_field_name("object"), place, depth + 1)
            return of and Member(of, text(node.child_by_field_name("attribute")))
        case "call":
            called = node.child_by_field_name("function")
            if called and called.text == b"super":
                holder = place.own_class
                return holder and Super(holder)
            of = expression(called, place, depth + 1)
            return of and Call(of)
        case "parenthesized_expression" | "await":
            return expression(first_part(node), place, depth + 1)
        case "assignment":
            return expression(node.child_by_field_name("right"), place, depth + 1)
        case _:
            return Instance(BUILT_IN) if node.type in _LITERALS else None


def typed(annotation: Node | None, place: Place) -> Expression:
    """An expression for a value of this type. The annotation is read as text, since it may be quoted."""
    return _of_type(_written(annotation), place)


def yielded(annotation: Node | None, place: Place) -> Expression:
    """An expression for what a generator with this return type yields."""
    inner = _YIELDING_TYPE.fullmatch(_written(annotation))
    return _of_type(inner[1], place) if inner else None


def declares_self(method: Node) -> bool:
    """Whether it returns `Self`, or the type variable that stands for it, as in `def copy(self: T) -> T`."""
    returned = _written(method.child_by_field_name("return_type"))
    first = next(iter(parts_of(method.child_by_field_name("parameters"))), None)
    own = _written(first and first.child_by_field_name("type")).removeprefix("typing.")
    return returned.rpartition(".")[2] == "Self" or (
        bool(returned) and own in {returned, f"type[{returned}]", f"Type[{returned}]"}
    )


def _written(annotation: Node | None) -> str:
    return re.sub(r"[\s'\"]", "", text(annotation)).removesuffix("|None").removeprefix("None|")


def _of_type(written: str, place: Place) -> Expression:
    if wrapped := _WRAPPED_TYPE.fullmatch(written):
        written = wrapped[1]
    if not (plain := _PLAIN_TYPE.fullmatch(written)):
        return None
    first, *rest = plain[1].split(".")[:MAX_CHAIN]
    if first == "Self":
        return place.this
    named: Expression = Name(place.scope, first)
    for name in rest:
        named = Member(named, name)
    return Instance(named)


def string_of(node: Node | None) -> str | None:
    return "".join(map(text, parts_typed(node, "string_content"))) if node and node.type == "string" else None
