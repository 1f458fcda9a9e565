"""One Python file's outline."""

import builtins
import re
from dataclasses import replace

from tree_sitter import Node

from recallq.code.outline import BUILT_IN, Call, Definition, Either, Expression, Import, Instance, Member, Name, Scope
from recallq.code.outline import Super as SuperOf
from recallq.code.syntax import HTTP_METHODS, MAX_CHAIN, Place, Reader, Visitor, first_part, parts_of, parts_typed
from recallq.code.syntax import text_of as text

_BUILT_INS = Scope(bindings={name: [BUILT_IN] for name in dir(builtins)})
_LITERALS = frozenset(
    {"string", "concatenated_string", "integer", "float", "list", "dictionary", "set", "tuple", "true", "false"}
    | {"list_comprehension", "dictionary_comprehension", "set_comprehension"}
)
_PROPERTY = re.compile(r"(^|[._])property$")
_ACCESSOR = re.compile(r"(^|\.)(overload|setter|deleter)$")
_WRAPPED_TYPE = re.compile(r"(?:\w+\.)?(?:Optional|Final|ClassVar|Annotated)\[(.*)\]")
_PLAIN_TYPE = re.compile(r"([\w.]+)(?:\[[^|]*\])?(?:,.*)?")


class PythonReader(Reader):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.outline.scope.parent = _BUILT_INS
        self.outline.exports = self.outline.scope
        self._outer: dict[tuple[Scope, str], Scope] = {}

    def visitors(self) -> dict[str, Visitor]:
        comprehensions = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
        return {
            "import_statement": self._import,
            "import_from_statement": self._import_from,
            "decorated_definition": self._definition,
            "class_definition": self._definition,
            "function_definition": self._definition,
            "lambda": self._lambda,
            "call": self._call,
            "assignment": self._assignment,
            "named_expression": self._assignment,
            "for_statement": self._loop,
            "for_in_clause": self._loop,
            "as_pattern": self._as,
            "return_statement": self._return,
            "yield": self._return,
            "global_statement": self._global,
            "nonlocal_statement": self._global,
            **dict.fromkeys(comprehensions, self._comprehension),
        }

    def _import(self, node: Node, place: Place) -> None:
        for name in node.children_by_field_name("name"):
            dotted, alias = text(name.child_by_field_name("name") or name), text(name.child_by_field_name("alias"))
            top = dotted.partition(".")[0]
            place.scope.bind(alias or top, Import(self.outline, dotted if alias else top))
            self.refer(place.owner, "imports", Import(self.outline, dotted), node)

    def _import_from(self, node: Node, place: Place) -> None:
        specifier = text(node.child_by_field_name("module_name"))
        module = Import(self.outline, specifier)
        if any(parts_typed(node, "wildcard_import")):
            place.scope.wildcards.append(module)
            self.refer(place.owner, "imports", module, node)
        for name in node.children_by_field_name("name"):
            member = text(name.child_by_field_name("name") or name)
            submodule = Import(self.outline, f"{specifier}{'' if specifier.endswith('.') else '.'}{member}")
            value = Either((Member(module, member), submodule))
            place.scope.bind(text(name.child_by_field_name("alias")) or member, value)
            self.refer(place.owner, "imports", Either((submodule, module)), node)

    def _definition(self, whole: Node, place: Place) -> None:
        node = whole.child_by_field_name("definition") or whole
        name = text(node.child_by_field_name("name"))
        decorators = [called for part in parts_typed(whole, "decorator") if (called := first_part(part))]
        marks = [text(decorator) for decorator in decorators]
        holder = place.within if place.within and place.within.is_type else None
        kind = "class" if node.type == "class_definition" else "method" if holder else "function"
        definition = self.define(name, kind, whole, place)
        if not any(_ACCESSOR.search(mark) for mark in marks):
            place.scope.bind(name, definition)
        outside = replace(place, owner=place.owner if definition.local else definition)
        for decorator in decorators:
            self._decorator(decorator, definition, outside)
        if kind == "class":
            self._class(node, definition, outside)
            return
        definition.is_property = any(_PROPERTY.search(mark) for mark in marks)
        receiver: Expression = None
        if holder and "staticmethod" not in marks:
            receiver = holder if "classmethod" in marks or name == "__new__" else Instance(holder)
        inner = self.inside(definition, place, Scope(place.function_scope), receiver or place.this)
        self._parameters(node, inner, outside, receiver, holder if name == "__init__" else None)
        self.visit(node.child_by_field_name("body"), inner)
        if declared := self._typed(node.child_by_field_name("return_type"), replace(place, this=receiver)):
            definition.returns = [declared]

    def _decorator(self, node: Node, decorated: Definition, place: Place) -> None:
        if node.type != "call":
            self.refer(place.owner, "calls", self._expression(node, place), node)
            return
        self.visit(node, place)
        called = node.child_by_field_name("function")
        method = text(called and called.child_by_field_name("attribute"))
        arguments = node.child_by_field_name("arguments")
        url = _string(first_part(arguments))
        if url is not None and url[:1] in {"/", ""} and method in HTTP_METHODS | {"route", "api_route", "websocket"}:
            listed = re.search(r"methods\s*=\s*[\[({]([^\])}]*)", text(arguments))
            for verb in re.findall(r"\w+", listed[1]) if listed else ["get" if method == "route" else method]:
                self.route(verb, url or "/", node, decorated)

    def _class(self, node: Node, definition: Definition, place: Place) -> None:
        for base in parts_of(node.child_by_field_name("superclasses")):
            if base.type != "keyword_argument":
                named = base.child_by_field_name("value") if base.type == "subscript" else base
                definition.bases.append(self._expression(named, place))
                self.refer(definition, "implements", definition.bases[-1], base)
        definition.members.parent = place.function_scope
        self.visit(node.child_by_field_name("body"), self.inside(definition, place, definition.members))

    def _parameters(
        self, node: Node, inner: Place, outer: Place, receiver: Expression = None, built: Definition | None = None
    ) -> None:
        for position, parameter in enumerate(parts_of(node.child_by_field_name("parameters"))):
            named = parameter.child_by_field_name("name") or first_part(parameter) or parameter
            declared = self._typed(parameter.child_by_field_name("type"), outer)
            if position == 0 and receiver and named.type == "identifier":
                inner.scope.bind(text(named), receiver)
            elif declared and named.type == "identifier":
                inner.scope.declared[text(named)] = declared
                if built and isinstance(declared, Instance):
                    self.refer(built, "injects", declared.of, parameter, certain=False)
            else:
                self._assign(named, None, inner)
            self.visit(parameter.child_by_field_name("type"), outer)
            self.visit(parameter.child_by_field_name("value"), outer)

    def _lambda(self, node: Node, place: Place) -> None:
        inner = replace(place, scope=Scope(place.scope))
        self._parameters(node, inner, place)
        self.visit(node.child_by_field_name("body"), inner)

    def _comprehension(self, node: Node, place: Place) -> None:
        self.descend(node, replace(place, scope=Scope(place.scope)))

    def _call(self, node: Node, place: Place) -> None:
        called = node.child_by_field_name("function")
        if called:
            last = called.child_by_field_name("attribute") or called
            self.refer(place.owner, "calls", self._expression(called, place), last)
            self._framework_call(text(last), node, place)
        self.descend(node, place)

    def _framework_call(self, name: str, node: Node, place: Place) -> None:
        """FastAPI's dependencies and Django's routes."""
        arguments = parts_of(node.child_by_field_name("arguments"))
        if name in {"Depends", "Security"} and arguments:
            self.refer(place.owner, "injects", self._expression(arguments[0], place), node)
        elif name in {"path", "re_path"} and len(arguments) > 1 and (url := _string(arguments[0])) is not None:
            handler = self._expression(arguments[1], place)
            if isinstance(handler, Call) and isinstance(handler.of, Member) and handler.of.name == "as_view":
                handler = handler.of.of
            if isinstance(handler, Name | Member):
                self.route(name, f"/{url}", node, handler)

    def _assignment(self, node: Node, place: Place) -> None:
        target = node.child_by_field_name("left") or node.child_by_field_name("name")
        value = node.child_by_field_name("right") or node.child_by_field_name("value")
        declared = self._typed(node.child_by_field_name("type"), place)
        if target and declared and (slot := self._slot(target, place)):
            slot[0].declared[slot[1]] = declared
        elif target and not (value and value.type == "none"):
            self._assign(target, self._expression(value, place), place)
        self.descend(node, place)

    def _loop(self, node: Node, place: Place) -> None:
        if target := node.child_by_field_name("left"):
            self._assign(target, None, place)
        self.descend(node, place)

    def _as(self, node: Node, place: Place) -> None:
        if target := first_part(node.child_by_field_name("alias")):
            value = self._expression(first_part(node), place)
            entered = node.parent is not None and node.parent.type == "with_item"
            self._assign(target, Call(Member(value, "__enter__")) if entered else Instance(value), place)
        self.descend(node, place)

    def _return(self, node: Node, place: Place) -> None:
        value = first_part(node)
        if place.within and (node.type == "yield" or (value and value.type != "none")):
            place.within.returns.append(None if node.type == "yield" else self._expression(value, place))
        self.descend(node, place)

    def _global(self, node: Node, place: Place) -> None:
        for name in map(text, parts_of(node)):
            nearest = node.type == "nonlocal_statement" and place.scope.parent and place.scope.parent.holder(name)
            self._outer[place.scope, name] = nearest or self.outline.scope

    def _assign(self, target: Node, value: Expression, place: Place) -> None:
        if slot := self._slot(target, place):
            slot[0].bind(slot[1], value)
        elif target.type not in {"attribute", "subscript"}:
            for part in parts_of(target):
                self._assign(part, None, place)

    def _slot(self, target: Node, place: Place) -> tuple[Scope, str] | None:
        """The scope and the name that an assignment sets: a variable, or a field of `self`."""
        if target.type == "identifier":
            return self._outer.get((place.scope, text(target)), place.scope), text(target)
        holder = _class_of(place)
        if target.type == "attribute" and holder and text(target.child_by_field_name("object")) in {"self", "cls"}:
            return holder.members, text(target.child_by_field_name("attribute"))
        return None

    def _expression(self, node: Node | None, place: Place, depth: int = 0) -> Expression:
        if node is None or depth > MAX_CHAIN:
            return None
        match node.type:
            case "identifier":
                return Name(place.scope, text(node))
            case "attribute":
                of = self._expression(node.child_by_field_name("object"), place, depth + 1)
                return of and Member(of, text(node.child_by_field_name("attribute")))
            case "call":
                called = node.child_by_field_name("function")
                if called and called.text == b"super":
                    holder = _class_of(place)
                    return holder and SuperOf(holder)
                of = self._expression(called, place, depth + 1)
                return of and Call(of)
            case "parenthesized_expression" | "await":
                return self._expression(first_part(node), place, depth + 1)
            case "assignment":
                return self._expression(node.child_by_field_name("right"), place, depth + 1)
            case _:
                return Instance(BUILT_IN) if node.type in _LITERALS else None

    def _typed(self, annotation: Node | None, place: Place) -> Expression:
        """An expression for a value of this type. The annotation is read as text, since it may be quoted."""
        written = re.sub(r"[\s'\"]", "", text(annotation)).removesuffix("|None").removeprefix("None|")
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


def _class_of(place: Place) -> Definition | None:
    holder = place.this.of if isinstance(place.this, Instance) else place.this
    return holder if isinstance(holder, Definition) else None


def _string(node: Node | None) -> str | None:
    return "".join(map(text, parts_typed(node, "string_content"))) if node and node.type == "string" else None
