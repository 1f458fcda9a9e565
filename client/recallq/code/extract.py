"""From the texts of a repository to its facts, in the publishing format."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import itemgetter

from recallq.code.languages import LANGUAGES
from recallq.code.outline import Definition, External, Module, Modules, Reference, Repository
from recallq.code.overrides import MAX_OVERRIDES, Overrides
from recallq.code.resolve import Resolver
from recallq.wire.base import size_of
from recallq.wire.code import CodeFile, CodeRelation, CodeRelationName, LeftOut, Symbol

_MAX_GLOBAL_NAME_BYTES = 512

Fact = tuple[str, str | None]
"""A path, and a symbol unless it is the file."""


@dataclass(slots=True)
class Extracted:
    files: list[CodeFile] = field(default_factory=list)
    unparsed: list[LeftOut] = field(default_factory=list)
    references: Counter[str] = field(default_factory=Counter)
    """How many were `resolved`, `external` and `unresolved`."""


def extract(repository: Repository) -> Extracted:
    facts = _Facts()
    for language in LANGUAGES:
        facts.add(language(repository))
    return facts.finish(repository)


class _Facts:
    def __init__(self) -> None:
        self._result = Extracted()
        self._definitions: dict[str, list[Definition]] = defaultdict(list)
        self._edges: dict[Fact, dict[tuple[CodeRelationName, Fact | str], int]] = defaultdict(dict)
        """One edge for each relation and target, at the first line that makes it."""
        self._possible: dict[Fact, dict[Fact, int]] = defaultdict(dict)
        """The same for the calls that may reach an overriding method."""
        self._provides: dict[Fact, set[str]] = defaultdict(set)

    def add(self, modules: Modules) -> None:
        resolver = Resolver(modules)
        overrides = Overrides(modules.outlines, resolver)
        for outline in modules.outlines:
            if outline.problem:
                self._result.unparsed.append(LeftOut(path=outline.path, reason=outline.problem))
            self._definitions[outline.path] += outline.definitions
            self._provides[outline.path, None].update(outline.provides)
            for definition in outline.definitions:
                self._contain(definition)
            for reference in outline.references:
                start = (outline.path, reference.owner.name if reference.owner else None)
                if reference.relation == "uses":
                    self._use(start, reference, resolver)
                else:
                    self._follow(start, reference, resolver, overrides)
        for name, module in modules.published():
            for fact, global_name in _offered(name, module, resolver):
                self._provides[fact].add(global_name)

    def finish(self, repository: Repository) -> Extracted:
        providers: dict[str, list[Fact]] = defaultdict(list)
        for fact, names in self._provides.items():
            for name in names:
                providers[name].append(fact)

        def relations(fact: Fact) -> list[CodeRelation]:
            found = []
            for (relation, target), line in self._edges.get(fact, {}).items():
                # One package of a monorepo may depend on another.
                if isinstance(target, str) and len(providers.get(target, ())) == 1:
                    target = providers[target][0]
                if isinstance(target, str):
                    if _fits(target):
                        found.append(CodeRelation(relation=relation, line=line, external=target))
                elif repository.texts[target[0]]:
                    found.append(CodeRelation(relation=relation, line=line, path=target[0], symbol=target[1]))
            for (path, symbol), line in self._possible.get(fact, {}).items():
                if ("calls", (path, symbol)) not in self._edges.get(fact, {}):
                    found.append(CodeRelation(relation="calls", line=line, path=path, symbol=symbol, possible=True))
            return found

        def provides(fact: Fact) -> list[str]:
            return sorted(filter(_fits, self._provides.get(fact, ())))

        for path, text in filter(itemgetter(1), repository.texts.items()):
            symbols = [
                Symbol(name=d.name, kind=d.kind, lines=d.lines, relations=relations(fact), provides=provides(fact))
                for d in self._definitions.get(path, ())
                for fact in [_fact(d)]
            ]
            whole = (path, None)
            self._result.files.append(
                CodeFile(path=path, text=text, symbols=symbols, relations=relations(whole), provides=provides(whole))
            )
        return self._result

    def _contain(self, definition: Definition) -> None:
        if definition.kind != "method":
            self._link((definition.file.path, None), "declares", _fact(definition), definition.lines[0])
        for method in _methods(definition).values():
            if method.kind == "method":
                line = method.lines[0] if method.file is definition.file else definition.lines[0]
                self._link(_fact(definition), "has_method", _fact(method), line)

    def _use(self, start: Fact, reference: Reference, resolver: Resolver) -> None:
        if constant := resolver.constant(reference.target):
            self._link(start, "uses", _fact(constant), reference.line)
            self._result.references["resolved"] += 1
        elif isinstance(outside := resolver.value(reference.target), External):
            # Of another repository's names, only the capitals tell that one is a constant.
            name = outside.name or ""
            if name.rpartition(".")[2].isupper() and ("calls", name) not in self._edges[start]:
                self._link(start, "uses", name, reference.line)

    def _follow(self, start: Fact, reference: Reference, resolver: Resolver, overrides: Overrides) -> None:
        relation, outcome = reference.relation, "resolved"
        whole_modules = relation in {"imports", "depends_on"}
        match resolver.value(reference.target) if whole_modules else resolver.callee(reference.target):
            case Definition(local=True):
                pass
            case Definition() as target:
                relation = "instantiates" if relation == "calls" and target.is_type else relation
                self._link(start, relation, _fact(target), reference.line)
            case Module(_, files):
                for file in files:
                    self._link(start, relation, (file.path, None), reference.line)
            case External(name):
                outcome = "external"
                if name:
                    self._link(start, relation, name, reference.line)
            case _:
                outcome = "unresolved"
        possible = overrides.of(reference.target) if reference.relation == "calls" else []
        if len(possible) > MAX_OVERRIDES:
            outcome, possible = "unresolved", []
        for method in map(_fact, possible):
            if method != start:
                self._possible[start].setdefault(method, reference.line)
        if reference.certain or outcome == "resolved":
            self._result.references[outcome] += 1

    def _link(self, start: Fact, relation: CodeRelationName, end: Fact | str, line: int) -> None:
        if start != end:
            self._edges[start].setdefault((relation, end), line)


def _fact(definition: Definition) -> Fact:
    return definition.file.path, definition.name


def _fits(name: str) -> bool:
    return size_of(name) <= _MAX_GLOBAL_NAME_BYTES and name.isprintable()


def _methods(holder: Definition) -> dict[str, Definition]:
    return {
        name: value
        for name, values in holder.members.bindings.items()
        for value in values
        if isinstance(value, Definition) and not value.local
    }


def _offered(name: str, module: Module, resolver: Resolver) -> Iterator[tuple[Fact, str]]:
    """A module's facts, by the names that another repository's code would reach them under."""
    yield from (((file.path, None), name) for file in module.files)
    for member in resolver.names(module):
        value = resolver.constant_in(module.scope, member) or resolver.member(module, member)
        if isinstance(value, Definition) and not value.local:
            yield _fact(value), f"{name}.{member}"
            if member == "default":
                yield _fact(value), name
            yield from ((_fact(method), f"{name}.{member}.{inner}") for inner, method in _methods(value).items())
