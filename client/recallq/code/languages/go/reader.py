"""One Go file's outline."""

import re
from dataclasses import dataclass, replace

from tree_sitter import Node

from recallq.code.outline import Call, Definition, Expression, Import, Instance, Member, Name, Scope
from recallq.code.syntax import HTTP_METHODS, MAX_CHAIN, Place, Reader, Visitor, first_part, parts_of
from recallq.code.syntax import text_of as text

_BLOCKS = (
    *("block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"),
    *("expression_case", "type_case", "default_case", "communication_case"),
)
_KINDS = {"struct_type": "struct", "interface_type": "interface"}
_QUALIFIER = re.compile(r"\w+\.(?=\w)|\s")


@dataclass(frozen=True, slots=True)
class Method:
    receiver: str
    name: str
    signature: str
    """Its parameters' and results' types, by which a type is seen to satisfy an interface."""
    definition: Definition


class GoReader(Reader):
    """What the file gives to its package is put in `exports`."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.package = ""
        self.imports: list[tuple[str, Import]] = []
        """Each with its alias. Without one, the name is the imported package's own, which only that package knows."""
        self.methods: list[Method] = []

    def visitors(self) -> dict[str, Visitor]:
        return {
            "package_clause": self._package,
            "import_spec": self._import,
            "type_spec": self._type,
            "type_alias": self._type,
            "function_declaration": self._function,
            "method_declaration": self._function,
            "func_literal": self._literal_function,
            "var_spec": self._variables,
            "const_spec": self._variables,
            "short_var_declaration": self._variables,
            "range_clause": self._variables,
            "receive_statement": self._variables,
            "call_expression": self._call,
            "type_conversion_expression": self._generic_call,
            "composite_literal": self._composite,
            "identifier": self._use,
            "selector_expression": self._use,
            **dict.fromkeys(_BLOCKS, self._block),
        }

    def _package(self, node: Node, place: Place) -> None:
        self.package = text(first_part(node))

    def _import(self, node: Node, place: Place) -> None:
        module = Import(self.outline, text(node.child_by_field_name("path"))[1:-1])
        self.imports.append((text(node.child_by_field_name("name")), module))
        self.refer(None, "imports", module, node)

    def _type(self, node: Node, place: Place) -> None:
        name, body = text(node.child_by_field_name("name")), node.child_by_field_name("type")
        whole = node.parent if node.parent and len(parts_of(node.parent)) == 1 else node
        definition = self.define(name, _KINDS.get(body.type if body else "", "type"), whole, place)
        self._home(place).bind(name, definition)
        if node.type == "type_alias":
            definition.bases.append(self._expression(body, place))
        inner = self.inside(definition, place, place.scope)
        for part in parts_of(first_part(body) if definition.kind == "struct" else body):
            names, of = part.children_by_field_name("name"), part.child_by_field_name("type") or first_part(part)
            if part.type == "method_elem":
                self._function(part, inner)
            elif part.type in {"field_declaration", "type_elem"}:
                if not names:
                    definition.bases.append(self._expression(of, place))
                    self.refer(definition, "implements", definition.bases[-1], part, certain=False)
                for field in list(map(text, names)) or [text(of).rpartition(".")[2]]:
                    definition.members.declared[field] = Instance(self._expression(of, place))

    def _function(self, node: Node, place: Place) -> None:
        name = text(node.child_by_field_name("name"))
        receiver = first_part(node.child_by_field_name("receiver"))
        of = text(receiver and receiver.child_by_field_name("type")).strip("*( )").partition("[")[0]
        kind = "function" if node.type == "function_declaration" else "method"
        definition = self.define(f"{of}.{name}" if of else name, kind, node, place)
        if kind == "function":
            self.outline.exports.bind(name, definition)
        elif not definition.local:
            signature = "->".join(",".join(_types(node.child_by_field_name(part))) for part in ("parameters", "result"))
            self.methods.append(Method(place.within.name if place.within else of, name, signature, definition))
        result = node.child_by_field_name("result")
        if result and result.type == "parameter_list":
            result = (first_part(result) or result).child_by_field_name("type")
        definition.returns = [Instance(self._expression(result, place))]
        if kind == "function" and name.startswith("New"):
            for parameter in parts_of(node.child_by_field_name("parameters")):
                needed = self._expression(parameter.child_by_field_name("type"), place)
                self.refer(definition, "injects", needed, parameter, certain=False)
        self._body(node, self.inside(definition, place, Scope(place.scope)))

    def _literal_function(self, node: Node, place: Place) -> None:
        self._body(node, replace(place, scope=Scope(place.scope)))

    def _body(self, node: Node, place: Place) -> None:
        declared = {
            text(name): Instance(self._expression(parameter.child_by_field_name("type"), place))
            if parameter.type == "parameter_declaration"
            else None
            for field in ("type_parameters", "receiver", "parameters", "result")
            for parameter in parts_of(node.child_by_field_name(field))
            for name in parameter.children_by_field_name("name")
        }
        place.scope.declared.update(declared)
        self.visit(node.child_by_field_name("body"), place)

    def _block(self, node: Node, place: Place) -> None:
        inner = replace(place, scope=Scope(place.scope))
        for alias in parts_of(node.child_by_field_name("alias")):
            inner.scope.bind(text(alias), None)
        self.descend(node, inner)

    def _variables(self, node: Node, place: Place) -> None:
        names = node.children_by_field_name("name") or parts_of(node.child_by_field_name("left"))
        given = node.child_by_field_name("value") or node.child_by_field_name("right")
        listed = parts_of(given) if given and given.type == "expression_list" else []
        values = [self._expression(value, place) for value in listed]
        declared = node.child_by_field_name("type")
        of = Instance(self._expression(declared, place)) if declared else None
        home = self._home(place)
        if node.type == "const_spec" and home is self.outline.exports:
            whole = node.parent if node.parent and len(parts_of(node.parent)) == 1 else node
            for name in (text(name) for name in names if name.type == "identifier" and name.text != b"_"):
                place = self.constant(name, whole, home, place)
        self.visit(given, place)
        for position, name in enumerate(map(text, names)):
            # A variable's type is that of its first declaration; a later `:=` only assigns to it.
            if not home.holds(name):
                home.bind(name, of or (values[position] if position < len(values) else None))

    def _call(self, node: Node, place: Place) -> None:
        if called := node.child_by_field_name("function"):
            last = called.child_by_field_name("field") or called
            self.refer(place.owner, "calls", self._expression(called, place), last)
            method, arguments = text(last).lower(), parts_of(node.child_by_field_name("arguments"))
            if method in HTTP_METHODS | {"handle", "handlefunc", "any"} and len(arguments) > 1:
                verb, _, url = text(arguments[0])[1:-1].rpartition(" ")
                if arguments[0].type.endswith("string_literal") and url.startswith("/"):
                    route = self.route(verb or method, url, node, self._expression(arguments[-1], place))
                    place = replace(place, owner=route) if arguments[-1].type == "func_literal" else place
        self.descend(node, place)

    def _use(self, node: Node, place: Place) -> None:
        """Any name may be a constant, unless the function declares it."""
        operand = node.child_by_field_name("operand")
        first = operand or node
        if first.type == "identifier" and not place.scope.holder(text(first)):
            self.refer(place.owner, "uses", self._expression(node, place), node, certain=False)
        self.visit(operand, place)

    def _generic_call(self, node: Node, place: Place) -> None:
        """The grammar cannot tell `Map[int](items)` from a conversion."""
        self.refer(place.owner, "calls", self._expression(node.child_by_field_name("type"), place), node, certain=False)
        self.descend(node, place)

    def _composite(self, node: Node, place: Place) -> None:
        if built := self._expression(node.child_by_field_name("type"), place):
            self.refer(place.owner, "instantiates", built, node)
        self.descend(node, place)

    def _home(self, place: Place) -> Scope:
        return self.outline.exports if place.scope is self.outline.scope else place.scope

    def _expression(self, node: Node | None, place: Place, depth: int = 0) -> Expression:
        if node is None or depth > MAX_CHAIN:
            return None

        def part(field: str) -> Expression:
            return self._expression(node.child_by_field_name(field), place, depth + 1)

        match node.type:
            case "identifier" | "type_identifier" | "package_identifier":
                # A local name counts only from its declaration on, so its scope is settled now.
                return Name(place.scope.holder(text(node)) or self.outline.scope, text(node))
            case "selector_expression":
                return Member(part("operand"), text(node.child_by_field_name("field")))
            case "qualified_type":
                return Member(part("package"), text(node.child_by_field_name("name")))
            case "call_expression" if text(node.child_by_field_name("function")) == "new":
                return Instance(self._expression(first_part(node.child_by_field_name("arguments")), place, depth + 1))
            case "call_expression":
                return Call(part("function"))
            case "composite_literal" | "type_assertion_expression":
                return Instance(part("type"))
            case "generic_type":
                return part("type")
            case "unary_expression" if text(node.child_by_field_name("operator")) in {"&", "*"}:
                return part("operand")
            case "pointer_type" | "parenthesized_expression" | "parenthesized_type":
                return self._expression(first_part(node), place, depth + 1)
            case _:
                return None


def _types(parameters: Node | None) -> list[str]:
    if parameters is None:
        return []
    if parameters.type != "parameter_list":
        return [_QUALIFIER.sub("", text(parameters))]
    return [
        _QUALIFIER.sub("", text(parameter.child_by_field_name("type")))
        for parameter in parts_of(parameters)
        for _ in parameter.children_by_field_name("name") or [parameter]
    ]
