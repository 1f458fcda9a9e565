"""One JavaScript or TypeScript file's outline."""

from dataclasses import replace

from tree_sitter import Node

from recallq.code.languages.javascript.expressions import expression, required, string_of, typed, unwrapped
from recallq.code.languages.javascript.imports import bind_exports, bind_imports, export_whole, source_of
from recallq.code.outline import BUILT_IN, Definition, Expression, Import, Instance, Member, Module, Name, Scope
from recallq.code.syntax import CONSTANT_NAME, HTTP_METHODS, Place, Reader, Visitor, first_part, parts_of, parts_typed
from recallq.code.syntax import text_of as text

_GLOBAL_NAMES = """Array Boolean Buffer Date Error JSON Map Math Number Object Promise RangeError Reflect RegExp Set
    String Symbol TypeError URL WeakMap WeakSet clearInterval clearTimeout console decodeURIComponent document
    encodeURIComponent fetch globalThis isNaN parseFloat parseInt process setImmediate setInterval setTimeout window"""
_GLOBALS = Scope(bindings={name: [BUILT_IN] for name in _GLOBAL_NAMES.split()})
_FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_METHODS = frozenset({"method_definition", "abstract_method_signature", "method_signature"})
_TYPES = {
    "class": "class",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "type",
}
_STATEMENTS = frozenset(
    {"variable_declarator", "lexical_declaration", "variable_declaration", "export_statement", "assignment_expression"}
    | {"expression_statement", "pair", "field_definition", "public_field_definition"}
)


class JavaScriptReader(Reader):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.outline.scope.parent = _GLOBALS

    def visitors(self) -> dict[str, Visitor]:
        return {
            "import_statement": self._import,
            "export_statement": self._export,
            "function_declaration": self._declared_function,
            "generator_function_declaration": self._declared_function,
            "variable_declarator": self._variable,
            "assignment_expression": self._assignment,
            "statement_block": self._block,
            "for_statement": self._block,
            "for_in_statement": self._block,
            "catch_clause": self._block,
            "call_expression": self._call,
            "new_expression": self._new,
            "jsx_opening_element": self._element,
            "jsx_self_closing_element": self._element,
            "return_statement": self._return,
            **dict.fromkeys(("identifier", "shorthand_property_identifier", "member_expression"), self._use),
            **dict.fromkeys(_FUNCTIONS | {"method_definition"}, self._anonymous_function),
            **dict.fromkeys(_TYPES, self._declared_type),
        }

    def _import(self, node: Node, place: Place) -> None:
        if module := source_of(self.outline, node):
            bind_imports(node, module, place.scope)
            self.refer(place.owner, "imports", module, node)

    def _export(self, node: Node, place: Place) -> None:
        # What a TypeScript namespace exports is not exported by the file.
        exports = self.outline.exports if place.scope is self.outline.scope else Scope()
        keywords = {child.type for child in node.children}
        if declaration := node.child_by_field_name("declaration"):
            self.visit(declaration, place)
            for part in (declaration, *parts_typed(declaration, "variable_declarator")):
                if (name := text(part.child_by_field_name("name"))) and part.type != "function_signature":
                    exports.bind("default" if "default" in keywords else name, Name(place.scope, name))
        elif "default" in keywords:
            exports.bind("default", self._value("default", node.child_by_field_name("value"), place))
        elif "=" in keywords:
            export_whole(self._value("default", first_part(node), place), exports)
        else:
            if module := source_of(self.outline, node):
                self.refer(place.owner, "imports", module, node)
            bind_exports(node, module, place.scope, exports)

    def _value(self, name: str, node: Node | None, place: Place, this: Expression = None) -> Expression:
        """Visits what is given a name, and says what it is. A function or a class becomes a definition."""
        if (node := unwrapped(node)) is None:
            return None
        if node.type in _FUNCTIONS | _METHODS:
            return self._function(name, node, place, this)
        if node.type in _TYPES:
            return self._type(name, node, place)
        if node.type == "object":
            return self._object(name, node, place)
        if node.type == "assignment_expression":
            return self._assign(node, place, name)
        self.visit(node, place)
        return expression(self.outline, node, place)

    def _object(self, name: str, node: Node, place: Place) -> Module:
        module, prefix = Module(Scope()), "" if name == "default" else f"{name}."
        for part in parts_of(node):
            key = text(part.child_by_field_name("key") or part.child_by_field_name("name") or part).strip("'\"")
            value = self._value(prefix + key, part.child_by_field_name("value") or part, place, module)
            if part.type != "spread_element":
                module.scope.bind(key, value)
        return module

    def _declared_function(self, node: Node, place: Place) -> None:
        name = text(node.child_by_field_name("name"))
        place.scope.bind(name, self._function(name, node, place))

    def _function(self, name: str, node: Node, place: Place, this: Expression = None) -> Definition:
        in_class = place.within is not None and place.within.is_type
        kind = "method" if in_class or isinstance(this, Instance) else "function"
        whole = first = _statement_of(node)
        while (before := first.prev_named_sibling) and before.type == "decorator":
            first = before
        definition = self.define(name, kind, whole, place, first=first)
        definition.is_property = any(child.type == "get" for child in node.children)
        if node.type == "arrow_function" and not in_class:
            this = place.this
        inner = self.inside(definition, place, Scope(place.scope), this)
        self._body(node, inner)
        if declared := typed(self.outline, node.child_by_field_name("return_type"), inner):
            definition.returns = [declared]
        definition.returns_self = kind == "method" and {each is this for each in definition.returns} == {True}
        return definition

    def _anonymous_function(self, node: Node, place: Place) -> None:
        scope, this = Scope(place.scope), place.this if node.type == "arrow_function" else None
        if node.type != "method_definition" and (name := node.child_by_field_name("name")):
            scope.bind(text(name), None)
        self._body(node, Place(scope, scope, place.owner, None, this))

    def _body(self, node: Node, place: Place) -> None:
        built = place.own_class if text(node.child_by_field_name("name")) == "constructor" else None
        self._bind(node.child_by_field_name("parameter"), None, place.scope)
        for parameter in parts_of(node.child_by_field_name("parameters")):
            pattern = parameter.child_by_field_name("pattern") or parameter
            declared = typed(self.outline, parameter.child_by_field_name("type"), place)
            self._bind(pattern, declared, place.scope)
            self.visit(parameter, place)
            if built and isinstance(declared, Instance):
                self.refer(built, "injects", declared.of, parameter, certain=False)
                if any(child.type in {"accessibility_modifier", "readonly"} for child in parameter.children):
                    built.members.declared[text(pattern)] = declared
        body = node.child_by_field_name("body")
        if body and body.type != "statement_block" and place.within:
            place.within.returns.append(expression(self.outline, body, place))
        self.visit(body, place)

    def _declared_type(self, node: Node, place: Place) -> None:
        name = text(node.child_by_field_name("name"))
        place.scope.bind(name, self._type(name, node, place))

    def _type(self, name: str, node: Node, place: Place) -> Definition:
        whole = _statement_of(node)
        definition = self.define(name, _TYPES[node.type], whole, place)
        inner = self.inside(definition, place, place.scope, Instance(definition))
        for heritage in parts_typed(node, "class_heritage", "extends_type_clause"):
            for clause in list(parts_typed(heritage, "extends_clause", "implements_clause")) or [heritage]:
                for base in (part for part in parts_of(clause) if part.type != "type_arguments"):
                    named = expression(self.outline, base, place)
                    self.refer(definition, "implements", named, base)
                    if clause.type != "implements_clause":
                        definition.bases.append(named)
        decorators = {*parts_typed(whole, "decorator"), *parts_typed(node, "decorator")}
        prefix = next((url for mark, url in map(_decorator, decorators) if mark == "Controller"), None)
        for member in parts_of(node.child_by_field_name("body")):
            self._member(member, definition, inner, prefix)
        return definition

    def _member(self, node: Node, holder: Definition, place: Place, route_prefix: str | None) -> None:
        name = text(node.child_by_field_name("name") or node.child_by_field_name("property"))
        if node.type == "method_signature" and (holder.kind == "class" or holder.members.holds(name)):
            return  # An overload.
        if node.type in _METHODS:
            method = self._function(name, node, place, place.this)
            if not any(child.type == "set" for child in node.children):
                holder.members.bind(name, method)
            while route_prefix is not None and (before := node.prev_named_sibling) and before.type == "decorator":
                node, (verb, url) = before, _decorator(before)
                if verb.lower() in HTTP_METHODS:
                    self.route(verb, "/" + f"{route_prefix.strip('/')}/{url.strip('/')}".strip("/"), node, method)
        elif name:
            self._declare(name, node, holder.members, place, place.this)
        else:
            self.visit(node, place)

    def _variable(self, node: Node, place: Place) -> None:
        hoisted = node.parent is not None and node.parent.type == "variable_declaration"
        scope, pattern = place.function_scope if hoisted else place.scope, node.child_by_field_name("name")
        if pattern and pattern.type == "identifier":
            if scope is self.outline.scope and _is_constant(node):
                place = self.constant(text(pattern), _statement_of(node), scope, place)
            self._declare(text(pattern), node, scope, place)
        else:
            self._bind(pattern, self._value("value", node.child_by_field_name("value"), place), scope)

    def _declare(self, name: str, node: Node, scope: Scope, place: Place, this: Expression = None) -> None:
        given = node.child_by_field_name("value")
        value = self._value(name, given, place, this)
        declared = typed(self.outline, node.child_by_field_name("type"), place)
        scope.bindings.setdefault(name, [])
        if declared and not isinstance(value, Definition):
            scope.declared[name] = declared
        elif given and given.type not in {"null", "undefined"}:
            scope.bind(name, value)

    def _bind(self, pattern: Node | None, value: Expression, scope: Scope) -> None:
        if pattern is None:
            return
        if pattern.type in {"identifier", "shorthand_property_identifier_pattern"}:
            scope.bind(text(pattern), value)
        elif pattern.type == "object_pattern":
            for part in parts_of(pattern):
                member = value and Member(value, text(part.child_by_field_name("key") or part))
                self._bind(part.child_by_field_name("value") or part, member, scope)
        elif pattern.type.endswith("_pattern"):
            for part in parts_of(pattern)[: None if pattern.type == "array_pattern" else 1]:
                self._bind(part, None, scope)

    def _assignment(self, node: Node, place: Place) -> None:
        self._assign(node, place, "default")

    def _assign(self, node: Node, place: Place, name: str) -> Expression:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None or right.type in {"null", "undefined"}:
            return None
        target = text(left)
        if target in {"module.exports", "exports"}:
            value = self._value(text(right.child_by_field_name("name")) or name, right, place)
            if target != "exports":
                export_whole(value, self.outline.exports)
            return value
        if left.type == "identifier":
            value = self._value(target, right, place)
            (place.scope.holder(target) or place.scope).bind(target, value)
            return value
        self.visit(left, place)
        of, _, member = target.rpartition(".")
        members, this = self._members_of(of, right, place) if left.type == "member_expression" else (None, None)
        if members is None:
            self.visit(right, place)
            return expression(self.outline, right, place)
        label = member if members is self.outline.exports else target.replace(".prototype.", ".")
        members.bind(member, value := self._value(label, right, place, this))
        return value

    def _members_of(self, of: str, value: Node, place: Place) -> tuple[Scope | None, Expression]:
        """Where `of.member = value` puts the member, and what `this` is in it."""
        if of in {"module.exports", "exports"}:
            return self.outline.exports, Module(self.outline.exports)
        if of == "this":
            holder = place.own_class
            return holder.members if holder else None, place.this
        name = of.removesuffix(".prototype")
        scope = place.scope.holder(name)
        match scope and scope is not _GLOBALS and [scope.declared.get(name) or [*scope.bindings[name], None][0]]:
            case [Definition() as holder]:
                return holder.members, holder if name == of else Instance(holder)
            case [Module() as module]:
                return module.scope, module
            case [_] if scope is self.outline.scope and value.type in _FUNCTIONS and place.owner is None:
                # An object of unknown make, such as `Object.create(base)`, that the file gives its methods.
                scope.declared[name] = module = Module(Scope())
                return module.scope, module
            case _:
                return None, None

    def _block(self, node: Node, place: Place) -> None:
        inner = replace(place, scope=Scope(place.scope))
        self._bind(node.child_by_field_name("left") or node.child_by_field_name("parameter"), None, inner.scope)
        self.descend(node, inner)

    def _call(self, node: Node, place: Place) -> None:
        called = node.child_by_field_name("function")
        if specifier := required(node):
            self.refer(place.owner, "imports", Import(self.outline, specifier), node)
        elif called:
            last, target = called.child_by_field_name("property") or called, expression(self.outline, called, place)
            self.refer(place.owner, "calls", Member(target, "constructor") if called.type == "super" else target, last)
            if last != called and text(last) in HTTP_METHODS | {"all"}:
                place = self._route(text(last), node, place)
        self.descend(node, place)

    def _route(self, method: str, node: Node, place: Place) -> Place:
        """Express and its kin. The calls in an inline handler are the route's own."""
        arguments = parts_of(node.child_by_field_name("arguments"))
        if len(arguments) < 2 or not (url := string_of(arguments[0]) or "").startswith("/"):
            return place
        # An HTTP client's `get("/users", options)` looks the same, but its answer is used.
        if node.parent is None or node.parent.type != "expression_statement" or arguments[-1].type == "object":
            return place
        return replace(place, owner=self.route(method, url, node, expression(self.outline, arguments[-1], place)))

    def _new(self, node: Node, place: Place) -> None:
        built = expression(self.outline, node.child_by_field_name("constructor"), place)
        self.refer(place.owner, "instantiates", built, node)
        self.descend(node, place)

    def _element(self, node: Node, place: Place) -> None:
        name = node.child_by_field_name("name")
        if text(name).rpartition(".")[2][:1].isupper():
            self.refer(place.owner, "calls", expression(self.outline, name, place), node)
        self.descend(node, place)

    def _use(self, node: Node, place: Place) -> None:
        last = node.child_by_field_name("property") or node
        if CONSTANT_NAME.fullmatch(text(last)):
            self.refer(place.owner, "uses", expression(self.outline, node, place), last, certain=False)
        self.visit(node.child_by_field_name("object"), place)

    def _return(self, node: Node, place: Place) -> None:
        if place.within and (value := first_part(node)) and value.type not in {"null", "undefined"}:
            place.within.returns.append(expression(self.outline, value, place))
        self.descend(node, place)


def _is_constant(declarator: Node) -> bool:
    """A name in capitals for something that is not a function, a class or an imported module."""
    value = unwrapped(declarator.child_by_field_name("value"))
    if value is None or value.type in _FUNCTIONS or value.type in _TYPES or text(value).startswith("require("):
        return False
    return CONSTANT_NAME.fullmatch(text(declarator.child_by_field_name("name"))) is not None


def _statement_of(node: Node) -> Node:
    """The node with the words that name and export it."""
    while (parent := node.parent) and parent.type in _STATEMENTS:
        if len(list(parts_typed(parent, "variable_declarator"))) > 1:
            break
        node = parent
    return node


def _decorator(node: Node) -> tuple[str, str]:
    """Its name and its first string."""
    call = first_part(node)
    if call is None or call.type != "call_expression":
        return text(call), ""
    return text(first_part(call)), string_of(first_part(call.child_by_field_name("arguments"))) or ""
