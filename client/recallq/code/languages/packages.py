"""Package manifests: which package a repository is, and which ones it needs."""

import ast
import configparser
import json
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from recallq.code.outline import External, Modules, Outline, Reference, Repository

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[<>=!~;@(#\\])")
_WORD = re.compile(r"[\w@][\w@./-]*")


@dataclass(frozen=True, slots=True)
class _Package:
    registry: str
    name: str | None
    needs: Iterable[str]

    def global_name(self, name: str) -> str:
        return f"{self.registry}:{re.sub(r'[-_.]+', '-', name).lower() if self.registry == 'pypi' else name}"


def _python(name: str | None, requirements: Iterable[str]) -> _Package:
    return _Package("pypi", name, [named[1] for line in requirements if (named := _REQUIREMENT.match(line))])


def _pyproject(text: str) -> _Package:
    settings = tomllib.loads(text)
    project, poetry = settings.get("project", {}), settings.get("tool", {}).get("poetry", {})
    extras = (needed for extra in project.get("optional-dependencies", {}).values() for needed in extra)
    needs = [*project.get("dependencies", ()), *extras, *(n for n in poetry.get("dependencies", ()) if n != "python")]
    return _python(project.get("name") or poetry.get("name"), needs)


def _setup_cfg(text: str) -> _Package:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    settings.read_string(text)
    needs = settings.get("options", "install_requires", fallback="")
    return _python(settings.get("metadata", "name", fallback=None), needs.splitlines())


def _setup_py(text: str) -> _Package:
    """Only what is spelled out in the call of `setup`: the script is not run."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        calls = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)]
    given: dict[str | None, list[str]] = {
        keyword.arg: [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]
        for call in calls
        if "setup" in {getattr(call.func, "id", None), getattr(call.func, "attr", None)}
        for keyword in call.keywords
        for parts in [getattr(keyword.value, "elts", [keyword.value])]
    }
    return _python(next(iter(given.get("name", ())), None), given.get("install_requires", ()))


def _requirements(text: str) -> _Package:
    return _python(None, text.splitlines())


def _package_json(text: str) -> _Package:
    settings = json.loads(text)
    return _Package("npm", settings.get("name"), _keys(settings, "dependencies", "devDependencies", "peerDependencies"))


def _cargo(text: str) -> _Package:
    settings = tomllib.loads(text)
    return _Package("cargo", settings.get("package", {}).get("name"), _keys(settings, "dependencies"))


def _go_mod(text: str) -> _Package:
    named = re.search(r'^module\s+"?([^\s"]+)', text, re.MULTILINE)
    needs = re.findall(r"^(?:require)?[ \t]+(\S+)[ \t]+v\d\S*[ \t\r]*$", text, re.MULTILINE)
    return _Package("gomod", named[1] if named else None, needs)


def _keys(settings: dict[str, Any], *tables: str) -> list[str]:
    return [str(name) for table in tables for name in settings.get(table) or ()]


_FORMATS: dict[str, Callable[[str], _Package]] = {
    r"pyproject\.toml": _pyproject,
    r"setup\.cfg": _setup_cfg,
    r"setup\.py": _setup_py,
    r"requirements[^/]*(/[^/]*)?\.(txt|in)": _requirements,
    r"package\.json": _package_json,
    r"Cargo\.toml": _cargo,
    r"go\.mod": _go_mod,
}


class PackageManifests(Modules):
    def __init__(self, repository: Repository) -> None:
        self.outlines = [
            _outline(path, text.removeprefix("\ufeff"), read)
            for pattern, read in _FORMATS.items()
            for path, text in repository.texts.items()
            if re.search(rf"(^|/){pattern}$", path)
        ]


def _outline(path: str, text: str, read: Callable[[str], _Package]) -> Outline:
    outline = Outline(path)
    try:
        package = read(text)
    except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError, MemoryError, configparser.Error):
        outline.problem = "not a valid package manifest"
        return outline
    lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        for word in _WORD.findall(line):
            lines.setdefault(word, number)
    if isinstance(package.name, str):
        outline.provides.append(package.global_name(package.name))
    outline.references += [
        Reference(None, "depends_on", External(package.global_name(name)), lines.get(name, 1))
        for name in package.needs
        if name != package.name
    ]
    return outline
