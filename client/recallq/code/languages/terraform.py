"""Terraform: a folder is a module, and a block depends on those that it names."""

import posixpath
import re
from collections.abc import Iterator

import tree_sitter_hcl
from tree_sitter import Node

from recallq.code.outline import Definition, External, Import, Member, Module, Modules, Name, Outline, Repository, Scope
from recallq.code.syntax import Place, Reader, Visitor, first_part, parts_of, parts_typed
from recallq.code.syntax import text_of as text

_PREFIXES = {"resource": "", "data": "data.", "module": "module.", "variable": "var.", "output": "output."}
_REGISTRY = re.compile(r"(?:[\w.-]+\.\w+/)?[\w-]+/([\w-]+)/(\w+)")


class TerraformReader(Reader):
    def visitors(self) -> dict[str, Visitor]:
        return {"block": self._block, "variable_expr": self._reference}

    def _block(self, node: Node, place: Place) -> None:
        kind, *labels = (text(part).strip('"') for part in parts_typed(node, "identifier", "string_lit"))
        attributes = {text(first_part(a)): a for a in parts_typed(next(parts_typed(node, "body"), None), "attribute")}
        if place.owner or kind not in {*_PREFIXES, "locals"}:
            self.descend(node, place)
        elif kind == "locals":
            for name, attribute in attributes.items():
                self._define(f"local.{name}", "local", attribute)
        else:
            definition = self._define(_PREFIXES[kind] + ".".join(labels), kind, node)
            if kind == "module" and (source := attributes.get("source")):
                module = Import(self.outline, text(parts_of(source)[-1]).strip('"'))
                definition.members.wildcards.append(module)
                self.refer(definition, "depends_on", module, source)

    def _define(self, name: str, kind: str, node: Node) -> Definition:
        definition = self.define(name, kind, node, self.top)
        self.outline.exports.bind(name, definition)
        self.descend(node, self.inside(definition, self.top, self.outline.scope))
        return definition

    def _reference(self, node: Node, place: Place) -> None:
        names, step = [text(node)], node.next_named_sibling
        while step and step.type in {"get_attr", "index"}:
            names += [text(first_part(step))] if step.type == "get_attr" else []
            step = step.next_named_sibling
        block = Name(place.scope, ".".join(names[: 3 if names[0] == "data" else 2]))
        # A resource's address looks like a loop variable's attribute.
        self.refer(place.owner, "depends_on", block, node, certain=names[0] in {"var", "local", "module", "data"})
        if names[0] == "module" and len(names) > 2:
            self.refer(place.owner, "depends_on", Member(block, f"output.{names[2]}"), node, certain=False)


class TerraformModules(Modules):
    def __init__(self, repository: Repository) -> None:
        self._repository = repository.name
        self.outlines = [
            TerraformReader(path).read(text, tree_sitter_hcl.language).outline
            for path, text in repository.texts.items()
            if path.endswith((".tf", ".tofu"))
        ]
        self._modules: dict[str, Module] = {}
        for outline in self.outlines:
            module = self._modules.setdefault(posixpath.dirname(outline.path) or ".", Module(Scope()))
            module.files.append(outline)
            outline.scope.parent = module.scope
            for name, values in outline.exports.bindings.items():
                module.scope.bindings.setdefault(name, []).extend(values)

    def locate(self, importer: Outline, specifier: str) -> Module | External | None:
        if specifier.startswith(("./", "../")):
            return self._modules.get(posixpath.normpath(posixpath.join(posixpath.dirname(importer.path), specifier)))
        address, _, folder = specifier.partition("?")[0].rpartition("://")[2].partition("//")
        registered = None if address.startswith(("github.com/", "bitbucket.org/")) else _REGISTRY.fullmatch(address)
        if registered and "::" not in specifier:
            return External(_global_name(f"terraform-{registered[2]}-{registered[1]}", folder))
        return External(_global_name(posixpath.basename(address).removesuffix(".git"), folder))

    def published(self) -> Iterator[tuple[str, Module]]:
        return ((_global_name(self._repository, folder), module) for folder, module in self._modules.items())


def _global_name(repository: str, folder: str) -> str:
    return f"terraform:{repository}//{'' if folder == '.' else folder.strip('/')}".removesuffix("//")
