"""Where a JavaScript or TypeScript import leads."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

import tree_sitter_javascript
import tree_sitter_typescript

from recallq.code.languages.javascript.reader import JavaScriptReader
from recallq.code.outline import BUILT_IN, External, Module, Modules, Outline, Repository

_GRAMMARS = {
    **dict.fromkeys((".ts", ".mts", ".cts"), tree_sitter_typescript.language_typescript),
    ".tsx": tree_sitter_typescript.language_tsx,
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), tree_sitter_javascript.language),
}
_ENDINGS = (*_GRAMMARS, ".d.ts")
_NOT_JSON = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)
_BUILD_FOLDER = re.compile(r"^(\./)?(dist|lib|build|out)/")


class JavaScriptModules(Modules):
    def __init__(self, repository: Repository) -> None:
        self._texts = repository.texts
        self.outlines = [
            JavaScriptReader(path).read(text, grammar).outline
            for path, text in repository.texts.items()
            if (grammar := _GRAMMARS.get(posixpath.splitext(path)[1]))
        ]
        self._modules = {outline.path: Module(outline.exports, [outline]) for outline in self.outlines}
        self._settings = {
            path: _settings(text)
            for path, text in repository.texts.items()
            if re.fullmatch(r"package\.json|[tj]sconfig.*\.json", posixpath.basename(path))
        }
        self._packages = {
            str(settings["name"]): posixpath.dirname(path)
            for path, settings in sorted(self._settings.items(), key=lambda entry: -len(entry[0]))
            if posixpath.basename(path) == "package.json" and settings.get("name")
        }

    def locate(self, importer: Outline, specifier: str) -> Module | External | None:
        folder = posixpath.dirname(importer.path)
        if specifier.startswith("."):
            path = _joined(folder, specifier)
            return self._file(path) or self._entry(path) or (BUILT_IN if path in self._texts else None)
        if aliased := next(filter(None, map(self._file, self._aliases(folder, specifier))), None):
            return aliased
        package = "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
        if package in self._packages:
            root, inner = self._packages[package], specifier[len(package) + 1 :]
            if not inner:
                return self._entry(root)
            return self._file(_joined(root, inner)) or self._file(_joined(root, "src", inner))
        return BUILT_IN if specifier.startswith("node:") else External(f"js:{specifier}")

    def published(self) -> Iterator[tuple[str, Module]]:
        return ((f"js:{name}", entry) for name, root in self._packages.items() if (entry := self._entry(root)))

    def _file(self, path: str) -> Module | None:
        stem, ending = posixpath.splitext(path)
        # TypeScript imports a `.ts` file by the name that it will have once compiled.
        stems = (stem if ending in _GRAMMARS else path, _joined(path, "index"))
        paths = (path, *(stem + ending for stem in stems for ending in _ENDINGS))
        return next((self._modules[path] for path in paths if path in self._modules), None)

    def _entry(self, root: str) -> Module | None:
        """A package's main file: its source, where the manifest names what is built from it."""
        if (settings := self._settings.get(_joined(root, "package.json"))) is None:
            return None
        exported = settings.get("exports")
        while isinstance(exported, dict):
            exported = next((exported[key] for key in (".", "import", "default", "require") if key in exported), None)
        named = [path for path in (exported, settings.get("module"), settings.get("main")) if isinstance(path, str)]
        paths = (*(_BUILD_FOLDER.sub("src/", path) for path in named), "src/index", *named, "index")
        return next((module for path in paths if (module := self._file(_joined(root, path)))), None)

    def _aliases(self, folder: str, specifier: str) -> Iterator[str]:
        """The paths that the nearest `tsconfig.json`, or one that it extends, maps the specifier to."""
        while not (paths := [p for n in "tj" if (p := _joined(folder, f"{n}sconfig.json")) in self._settings]):
            if not folder:
                return
            folder = posixpath.dirname(folder)
        for path in paths:
            folder, settings = posixpath.dirname(path), self._settings[path]
            options = _table(settings.get("compilerOptions"))
            base = _joined(folder, str(options.get("baseUrl", "")))
            for pattern, targets in _table(options.get("paths")).items():
                before, star, after = pattern.partition("*")
                if specifier.startswith(before) and specifier.endswith(after) if star else specifier == pattern:
                    matched = specifier[len(before) : len(specifier) - len(after)]
                    for target in targets if isinstance(targets, list) else ():
                        yield _joined(base, str(target).replace("*", matched))
            if "baseUrl" in options:
                yield _joined(base, specifier)
            extended = _joined(folder, str(settings.get("extends")).removesuffix(".json") + ".json")
            if extended in self._settings and extended not in paths:
                paths.append(extended)


def _joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _settings(text: str) -> dict[str, Any]:
    """JSON that may have comments and trailing commas."""
    try:
        return _table(json.loads(_NOT_JSON.sub(r"\1", _NOT_JSON.sub(r"\1", text.removeprefix("\ufeff")))))
    except (ValueError, RecursionError):
        return {}
