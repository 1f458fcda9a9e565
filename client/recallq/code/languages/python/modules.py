"""Where a Python import leads."""

import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

import tree_sitter_python

from recallq.code.languages.python.reader import PythonReader
from recallq.code.outline import BUILT_IN, External, Module, Modules, Outline, Repository, Scope

Parts = tuple[str, ...]


class PythonModules(Modules):
    def __init__(self, repository: Repository) -> None:
        self.outlines = [
            PythonReader(path).read(text, tree_sitter_python.language).outline
            for path, text in repository.texts.items()
            if path.endswith(".py")
        ]
        self._above: Parts = (repository.folder,) if "__init__.py" in repository.texts else ()
        self._root = Module(Scope())
        self._packages = {self._folder(o) for o in self.outlines if PurePosixPath(o.path).stem == "__init__"}
        # A package's own file comes last, so that it wins over a module of the same name, as it does in Python.
        for outline in sorted(self.outlines, key=lambda outline: outline.path.endswith("__init__.py")):
            module = self._root
            for part in self._parts(outline):
                module = module.children.setdefault(part, Module(Scope()))
            module.scope, module.files = outline.exports, [outline]
        self._import_roots = sorted({(), ("src",), *map(self._import_root, self._packages)})

    def locate(self, importer: Outline, specifier: str) -> Module | External | None:
        name = specifier.lstrip(".")
        parts, folder = tuple(name.split(".")) if name else (), self._folder(importer)
        if (up := len(specifier) - len(name) - 1) >= 0:
            return self._at(folder[: len(folder) - up] + parts) if up <= len(folder) else None
        if not parts or parts[0] in sys.stdlib_module_names:
            return BUILT_IN
        for roots in ([self._import_root(folder)], self._import_roots):
            if holding := [root for root in roots if self._at(root + parts[:1])]:
                found = [module for root in holding if (module := self._at(root + parts))]
                with_code = [module for module in found if module.files] or found
                if len(with_code) == 1:
                    return with_code[0]
                # A plain folder that happens to share a dependency's name does not hide the dependency.
                if found or any(root + parts[:1] in self._packages for root in holding):
                    return None
        return External(f"python:{name}")

    def published(self) -> Iterator[tuple[str, Module]]:
        for outline in self.outlines:
            parts, folder = self._parts(outline), self._folder(outline)
            name = parts[1:] if parts[:1] == ("src",) else parts[len(self._import_root(folder)) :]
            importable = folder in self._packages or folder[:1] in {(), ("src",)}
            if name and importable and name[0] not in {"test", "tests"} and (module := self._at(parts)):
                yield f"python:{'.'.join(name)}", module

    def _folder(self, outline: Outline) -> Parts:
        return self._above + PurePosixPath(outline.path).parent.parts

    def _parts(self, outline: Outline) -> Parts:
        stem = PurePosixPath(outline.path).stem
        return self._folder(outline) + (() if stem == "__init__" else (stem,))

    def _import_root(self, folder: Parts) -> Parts:
        """The folder above the outermost package that this one is in."""
        outermost = next((size for size in range(1, len(folder) + 1) if folder[:size] in self._packages), None)
        return folder if outermost is None else folder[: outermost - 1]

    def _at(self, parts: Parts) -> Module | None:
        module = self._root
        for part in parts:
            if part not in module.children:
                return None
            module = module.children[part]
        return module
