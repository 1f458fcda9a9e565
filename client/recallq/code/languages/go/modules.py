"""Go's packages: a folder's files share their names, and a type satisfies an interface without saying so."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

import tree_sitter_go

from recallq.code.languages.go.reader import GoReader
from recallq.code.outline import BUILT_IN, Definition, External, Module, Modules, Outline, Reference, Repository, Scope

_UNIVERSE_NAMES = """any append bool byte cap clear close complex copy delete error float32 float64 int int16 int32
    int64 int8 len make max min new panic print println recover rune string uint uint16 uint32 uint64 uint8 uintptr"""
_UNIVERSE = Scope(bindings={name: [BUILT_IN] for name in _UNIVERSE_NAMES.split()})
_MODULE = re.compile(r'^\ufeff?module\s+"?([^\s"]+)', re.MULTILINE)
_DECORATED_NAME = re.compile(r"^go-|[-.]go$|\.v\d+$")

MethodSet = set[tuple[str, str]]


class GoPackages(Modules):
    def __init__(self, repository: Repository) -> None:
        readers = [
            GoReader(path).read(text, tree_sitter_go.language)
            for path, text in repository.texts.items()
            if path.endswith(".go")
        ]
        self.outlines = [reader.outline for reader in readers]
        self._roots = {
            posixpath.dirname(path): named[1]
            for path, text in repository.texts.items()
            if posixpath.basename(path) == "go.mod" and (named := _MODULE.search(text))
        }
        self._importable: dict[str, Module] = {}
        self._names: dict[str, str] = {}
        packages: dict[tuple[str, str], list[GoReader]] = defaultdict(list)
        for reader in readers:
            packages[posixpath.dirname(reader.outline.path), reader.package].append(reader)
        method_sets: dict[Definition, MethodSet] = defaultdict(set)
        for (folder, name), files in packages.items():
            module = Module(_shared_scope(files, method_sets), [_front_file(files, name)])
            if name != "main" and not name.endswith("_test") and (path := self._import_path(folder)):
                self._importable[path], self._names[path] = module, name
        for reader in readers:
            self._bind_imports(reader)
        _match_interfaces(method_sets)

    def locate(self, importer: Outline, specifier: str) -> Module | External | None:
        if specifier in self._importable:
            return self._importable[specifier]
        return External(f"go:{specifier}") if "." in specifier.partition("/")[0] else BUILT_IN

    def published(self) -> Iterator[tuple[str, Module]]:
        return ((f"go:{path}", module) for path, module in self._importable.items())

    def _import_path(self, folder: str) -> str | None:
        root = folder
        while root and root not in self._roots:
            root = posixpath.dirname(root)
        if root not in self._roots:
            return None
        inner = folder[len(root) :].strip("/")
        # The standard library's module is not a part of its packages' paths.
        return inner if self._roots[root] == "std" else f"{self._roots[root]}/{inner}".rstrip("/")

    def _bind_imports(self, reader: GoReader) -> None:
        for alias, module in reader.imports:
            if alias == ".":
                reader.outline.scope.wildcards.append(module)
            else:
                usual = _DECORATED_NAME.sub("", posixpath.basename(re.sub(r"/v\d+$", "", module.specifier)))
                reader.outline.scope.bind(alias or self._names.get(module.specifier, usual), module)


def _shared_scope(files: list[GoReader], method_sets: dict[Definition, MethodSet]) -> Scope:
    scope = Scope(_UNIVERSE)
    for file in files:
        file.outline.scope.parent = scope
        scope.constants.update(file.outline.exports.constants)
        for name, values in file.outline.exports.bindings.items():
            scope.bindings.setdefault(name, []).extend(values)
    for method in (method for file in files for method in file.methods):
        for holder in scope.bindings.get(method.receiver, ()):
            if isinstance(holder, Definition):
                holder.members.bind(method.name, method.definition)
                method_sets[holder].add((method.name, method.signature))
    return scope


def _front_file(files: list[GoReader], package: str) -> Outline:
    """The file that stands for its package."""

    def rank(outline: Outline) -> tuple[bool, bool, int]:
        name = posixpath.basename(outline.path)
        return name.endswith("_test.go"), name not in {f"{package}.go", "doc.go"}, -len(outline.definitions)

    return min((file.outline for file in files), key=rank)


def _match_interfaces(method_sets: dict[Definition, MethodSet]) -> None:
    having: dict[tuple[str, str], list[Definition]] = defaultdict(list)
    for holder, methods in method_sets.items():
        for method in methods if holder.kind != "interface" else ():
            having[method].append(holder)
    for interface, wanted in method_sets.items():
        # One that embeds others asks for more methods than are listed here.
        if interface.kind == "interface" and not interface.bases:
            for holder in min((having[method] for method in wanted), key=len):
                if wanted <= method_sets[holder]:
                    holder.file.references.append(Reference(holder, "implements", interface, holder.lines[0]))
