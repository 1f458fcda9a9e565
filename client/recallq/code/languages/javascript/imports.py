"""What a JavaScript file imports and exports."""

from tree_sitter import Node

from recallq.code.outline import Either, Expression, Import, Member, Name, Outline, Scope
from recallq.code.syntax import first_part, parts_of, parts_typed
from recallq.code.syntax import text_of as text


def source_of(file: Outline, statement: Node) -> Import | None:
    clause = next(parts_typed(statement, "import_require_clause"), statement)
    source = clause.child_by_field_name("source")
    return source and Import(file, text(source)[1:-1])


def bind_imports(statement: Node, module: Import, scope: Scope) -> None:
    for clause in parts_typed(statement, "import_require_clause"):
        scope.bind(text(first_part(clause)), module)
    for part in parts_of(next(parts_typed(statement, "import_clause"), None)):
        if part.type == "identifier":
            # CommonJS has no default export: there the module itself is imported.
            scope.bind(text(part), Either((Member(module, "default"), module)))
        elif part.type == "namespace_import":
            scope.bind(text(first_part(part)), module)
        for name, alias in map(_renamed, parts_typed(part, "import_specifier")):
            scope.bind(alias, Member(module, name))


def bind_exports(statement: Node, module: Import | None, scope: Scope, exports: Scope) -> None:
    """For the forms that only list names: `export {a as b}`, with or without `from`, and `export *`."""
    listed = list(parts_typed(statement, "export_clause", "namespace_export"))
    if module and not listed:
        exports.wildcards.append(module)
    for part in listed:
        if part.type == "namespace_export":
            exports.bind(text(first_part(part)), module)
        for name, alias in map(_renamed, parts_typed(part, "export_specifier")):
            exports.bind(alias, Member(module, name) if module else Name(scope, name))


def export_whole(value: Expression, exports: Scope) -> None:
    """`module.exports = value`: the module can be called as the value, and has its members."""
    exports.bind("default", value)
    exports.wildcards.append(value)


def _renamed(specifier: Node) -> tuple[str, str]:
    name = text(specifier.child_by_field_name("name"))
    return name, text(specifier.child_by_field_name("alias")) or name
