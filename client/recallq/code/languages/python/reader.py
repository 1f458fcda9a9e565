"""One Python file's outline."""

import builtins
import re
from dataclasses import replace

from tree_sitter import Node

from recallq.code.languages.python.expressions import declares_self, expression, string_of, typed, yielded
from recallq.code.outline import (
    BUILT_IN,
    Call,
    Definition,
    Either,
    Expression,
    Import,
    Instance,
    Member,
    Module,
    Name,
    Scope,
)
from recallq.code.syntax import CONSTANT_NAME, HTTP_METHODS, Place, Reader, Visitor, first_part, parts_of, parts_typed
from recallq.code.syntax import text_of as text

_BUILT_INS = Scope(bindings={name: [BUILT_IN] for name in dir(builtins)})
_PROPERTY = re.compile(r"(^|[._])property$")
_ACCESSOR = re.compile(r"(^|\.)(overload|setter|deleter)$")
_CONTEXT_MANAGER = re.compile(r"(^|\.)(async)?contextmanager$")


class PythonReader(Reader):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.outline.scope.parent = _BUILT_INS
        self.outline.exports = self.outline.scope
        self._outer: dict[tuple[Scope, str], Scope] = {}
        self._yields: dict[Definition, list[Expression]] = {}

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
            "with_item": self._with,
            "as_pattern": self._as,
            "identifier": self._use,
            "attribute": self._use,
            "keyword_argument": lambda node, place: self.visit(node.child_by_field_name("value"), place),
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
        annotation, here = node.child_by_field_name("return_type"), replace(place, this=receiver)
        if any(_CONTEXT_MANAGER.search(mark) for mark in marks):
            declared = yielded(annotation, here)
            definition.returns = [
                _context_manager(definition, [declared] if declared else self._yields.get(definition, []))
            ]
        elif holder and receiver and (declares_self(node) or set(definition.returns) == {Name(inner.scope, "self")}):
            definition.returns, definition.returns_self = [Instance(holder)], True
        elif declared := typed(annotation, here):
            definition.returns = [declared]

    def _decorator(self, node: Node, decorated: Definition, place: Place) -> None:
        if node.type != "call":
            self.refer(place.owner, "calls", expression(node, place), node)
            return
        self.visit(node, place)
        called = node.child_by_field_name("function")
        method = text(called and called.child_by_field_name("attribute"))
        arguments = node.child_by_field_name("arguments")
        url = string_of(first_part(arguments))
        if url is not None and url[:1] in {"/", ""} and method in HTTP_METHODS | {"route", "api_route", "websocket"}:
            listed = re.search(r"methods\s*=\s*[\[({]([^\])}]*)", text(arguments))
            for verb in re.findall(r"\w+", listed[1]) if listed else ["get" if method == "route" else method]:
                self.route(verb, url or "/", node, decorated)

    def _class(self, node: Node, definition: Definition, place: Place) -> None:
        for base in parts_of(node.child_by_field_name("superclasses")):
            if base.type != "keyword_argument":
                named = base.child_by_field_name("value") if base.type == "subscript" else base
                definition.bases.append(expression(named, place))
                self.refer(definition, "implements", definition.bases[-1], base)
        definition.members.parent = place.function_scope
        self.visit(node.child_by_field_name("body"), self.inside(definition, place, definition.members))

    def _parameters(
        self, node: Node, inner: Place, outer: Place, receiver: Expression = None, built: Definition | None = None
    ) -> None:
        for position, parameter in enumerate(parts_of(node.child_by_field_name("parameters"))):
            named = parameter.child_by_field_name("name") or first_part(parameter) or parameter
            declared = typed(parameter.child_by_field_name("type"), outer)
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
            self.refer(place.owner, "calls", expression(called, place), last)
            self._framework_call(text(last), node, place)
        self.descend(node, place)

    def _framework_call(self, name: str, node: Node, place: Place) -> None:
        """FastAPI's dependencies and Django's routes."""
        arguments = parts_of(node.child_by_field_name("arguments"))
        if name in {"Depends", "Security"} and arguments:
            self.refer(place.owner, "injects", expression(arguments[0], place), node)
        elif name in {"path", "re_path"} and len(arguments) > 1 and (url := string_of(arguments[0])) is not None:
            handler = expression(arguments[1], place)
            if isinstance(handler, Call) and isinstance(handler.of, Member) and handler.of.name == "as_view":
                handler = handler.of.of
            if isinstance(handler, Name | Member):
                self.route(name, f"/{url}", node, handler)

    def _assignment(self, node: Node, place: Place) -> None:
        target = node.child_by_field_name("left") or node.child_by_field_name("name")
        value = node.child_by_field_name("right") or node.child_by_field_name("value")
        declared = typed(node.child_by_field_name("type"), place)
        if target and declared and (slot := self._slot(target, place)):
            slot[0].declared[slot[1]] = declared
        elif target and not (value and value.type == "none"):
            self._assign(target, expression(value, place), place)
        if value and place.scope is self.outline.scope and CONSTANT_NAME.fullmatch(text(target)):
            whole = node.parent if node.parent and node.parent.type == "expression_statement" else node
            self.visit(value, self.constant(text(target), whole, place.scope, place))
        else:
            self.descend(node, place)

    def _use(self, node: Node, place: Place) -> None:
        last = node.child_by_field_name("attribute") or node
        if CONSTANT_NAME.fullmatch(text(last)):
            self.refer(place.owner, "uses", expression(node, place), last, certain=False)
        self.visit(node.child_by_field_name("object"), place)

    def _loop(self, node: Node, place: Place) -> None:
        if target := node.child_by_field_name("left"):
            self._assign(target, None, place)
        self.descend(node, place)

    def _with(self, node: Node, place: Place) -> None:
        statement = node.parent and node.parent.parent
        is_async = statement is not None and statement.children[0].type == "async"
        enter, leave = ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__")
        value, target = first_part(node), None
        if value and value.type == "parenthesized_expression":
            value = first_part(value)
        if value and value.type == "as_pattern":
            target = first_part(value.child_by_field_name("alias"))
            value = first_part(value)
        manager = expression(value, place)
        for method in (enter, leave):
            self.refer(place.owner, "calls", Member(manager, method), node, certain=False)
        if target:
            self._assign(target, Call(Member(manager, enter)), place)
        self.visit(value, place)

    def _as(self, node: Node, place: Place) -> None:
        if target := first_part(node.child_by_field_name("alias")):
            self._assign(target, Instance(expression(first_part(node), place)), place)
        self.descend(node, place)

    def _return(self, node: Node, place: Place) -> None:
        value = first_part(node)
        if place.within and node.type == "yield":
            place.within.returns.append(None)
            self._yields.setdefault(place.within, []).append(expression(value, place))
        elif place.within and value and value.type != "none":
            place.within.returns.append(expression(value, place))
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
        holder = place.own_class
        if target.type == "attribute" and holder and text(target.child_by_field_name("object")) in {"self", "cls"}:
            return holder.members, text(target.child_by_field_name("attribute"))
        return None


def _context_manager(function: Definition, yields: list[Expression]) -> Module:
    """What `@contextmanager` makes a function return: an object that gives a `with` what the function yields."""
    enter = Definition(function.file, function.name, "function", function.lines, local=True, returns=yields)
    return Module(Scope(bindings={"__enter__": [enter], "__aenter__": [enter]}))
