"""Follows names across files. Where the code leaves room for doubt, the answer is None."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from recallq.code.outline import (
    BUILT_IN,
    Call,
    Definition,
    Either,
    Expression,
    External,
    Import,
    Instance,
    Member,
    Module,
    Modules,
    Name,
    Scope,
    Super,
)

_MAX_DEPTH = 60


@dataclass(frozen=True, slots=True)
class Object:
    """An instance of a type of the repository, or of one outside it."""

    of: Definition | External
    exact: bool = field(default=False, compare=False)
    """It is known not to be of a subclass."""


Value: TypeAlias = Definition | Module | External | Object | None


class Resolver:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._known: dict[Hashable, Value] = {}
        self._ancestors: dict[Definition, list[Definition | External | None]] = {}
        self._depth = 0

    def value(self, expression: Expression) -> Value:
        match expression:
            case Name(scope, name):
                return self._look_up(scope, name)
            case Member(Super(definition), name):
                return self._inherited(self._lineage(definition)[1:], name)
            case Member(of, name):
                return self.member(self.value(of), name)
            case Call(Member(Super(definition)) as method):
                return self._result(self.callee(method), Object(definition))
            case Call(Member(of, name)):
                receiver = self.value(of)
                return self._result(self._callable(self.member(receiver, name)), receiver)
            case Call(of):
                return self._result(self.callee(of))
            case Instance(of, exact):
                return self._instance(self.value(of), exact=exact)
            case Super(definition):
                return next(iter(self._lineage(definition)[1:]), BUILT_IN)
            case Import(importer, specifier):
                return self._once(expression, lambda: self._modules.locate(importer, specifier))
            case Either(options):
                return next(filter(None, map(self.value, options)), None)
            case _:
                return expression

    def callee(self, expression: Expression) -> Value:
        return self._callable(self.value(expression))

    def constant(self, expression: Expression) -> Definition | None:
        """The constant that an expression names, through any imports and re-exports."""
        match expression:
            case Name(scope, name):
                return self.constant_in(scope.holder(name) or scope, name)
            case Member(of, name) if isinstance(module := self.value(of), Module):
                return self.constant_in(module.scope, name)
            case Either(options):
                return next(filter(None, map(self.constant, options)), None)
            case _:
                return None

    def constant_in(self, scope: Scope, name: str) -> Definition | None:
        def search() -> Definition | None:
            if scope.holds(name):
                found = {self.constant(expression) for expression in scope.bindings.get(name, ())}
            else:
                found = {self.constant(Member(wildcard, name)) for wildcard in scope.wildcards} - {None}
                if not found and scope.parent:
                    return self.constant_in(scope.parent, name)
            return found.pop() if len(found) == 1 else None

        known = scope.constants.get(name) or self._once((scope, name, "constant"), search)
        return known if isinstance(known, Definition) else None

    def member(self, value: Value, name: str) -> Value:
        match value:
            case Module(scope, _, children):
                return self._held(scope, name) or children.get(name) or self._brought_in(scope, name)
            case Object(Definition() as definition):
                found = self._inherited(self._lineage(definition), name)
                return self._result(found, value) if isinstance(found, Definition) and found.is_property else found
            case Definition():
                return self._inherited(self._lineage(value), name) or self._brought_in(value.members, name)
            case External(outer) | Object(External(outer)):
                return External(f"{outer}.{name}") if outer else BUILT_IN
            case _:
                return None

    def names(self, module: Module) -> Iterator[str]:
        """All that a module may offer, through its wildcards too."""
        pending, seen = [module], {module}
        while pending:
            scope = pending.pop().scope
            yield from scope.bindings | scope.constants
            for wildcard in map(self.value, scope.wildcards):
                if isinstance(wildcard, Module) and wildcard not in seen:
                    seen.add(wildcard)
                    pending.append(wildcard)

    def _look_up(self, scope: Scope | None, name: str) -> Value:
        while scope:
            if scope.holds(name):
                return self._held(scope, name)
            if found := self._brought_in(scope, name):
                return found
            scope = scope.parent
        return None

    def _held(self, scope: Scope, name: str) -> Value:
        if name in scope.declared:
            return self._once((scope, name), lambda: self.value(scope.declared[name]))
        return self._once((scope, name), lambda: self._agreed(scope.bindings[name])) if name in scope.bindings else None

    def _brought_in(self, scope: Scope, name: str) -> Value:
        def search() -> Value:
            # A wildcard from outside may or may not hold the name, so it cannot answer for it.
            inside = (value for value in map(self.value, scope.wildcards) if not _is_outside(value))
            found = {member for value in inside if (member := self.member(value, name))}
            return found.pop() if len(found) == 1 else None

        return self._once((scope, name, "*"), search) if scope.wildcards else None

    def _agreed(self, expressions: Iterable[Expression]) -> Value:
        values = [self.value(expression) for expression in expressions]
        if len(set(values)) != 1:
            return None
        return next((value for value in values if isinstance(value, Object) and not value.exact), values[0])

    def _callable(self, value: Value) -> Value:
        if isinstance(value, Module):
            return self.member(value, "default")
        return None if isinstance(value, Object) else value

    def _result(self, callee: Value, receiver: Value = None) -> Value:
        if isinstance(callee, Definition) and not callee.is_type:
            if callee.returns_self and isinstance(receiver, Object | Definition):
                return receiver if isinstance(receiver, Object) else Object(receiver)
            return self._once(callee, lambda: self._agreed(callee.returns))
        # A function from outside could return one of our own types. A class gives the name that its methods have.
        return None if callee == BUILT_IN else self._instance(callee, exact=True)

    def _instance(self, of: Value, *, exact: bool) -> Value:
        if isinstance(of, Module):
            of = self.member(of, "default")
        return Object(of, exact) if isinstance(of, Definition | External) else None

    def _inherited(self, lineage: list[Definition | External | None], name: str) -> Value:
        unseen: list[External | None] = []
        for ancestor in lineage:
            if not isinstance(ancestor, Definition):
                unseen.append(ancestor)
            elif ancestor.members.holds(name):
                # An earlier base that we cannot see into may define it too.
                return self._held(ancestor.members, name) if set(unseen) <= {BUILT_IN} else None
        named = [ancestor for ancestor in unseen if ancestor != BUILT_IN]
        return self.member(named[0], name) if len(named) == 1 else None

    def _lineage(self, definition: Definition) -> list[Definition | External | None]:
        """A type and its bases, in method resolution order: a shared base comes after all the types that derive from
        it.
        """
        if definition not in self._ancestors:
            self._ancestors[definition] = [definition]
            order: list[Definition | External | None] = []
            for base in map(self.callee, definition.bases):
                if isinstance(base, Definition):
                    order += self._lineage(base)
                else:
                    order.append(base if isinstance(base, External) else None)
            self._ancestors[definition] = [definition, *reversed(dict.fromkeys(reversed(order)))]
        return self._ancestors[definition]

    def _once(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        if key not in self._known:
            if self._depth >= _MAX_DEPTH:
                return None
            self._known[key] = None  # What a cycle will find.
            self._depth += 1
            try:
                self._known[key] = work_out()
            finally:
                self._depth -= 1
        return self._known[key]


def _is_outside(value: Value) -> bool:
    return isinstance(value.of if isinstance(value, Object) else value, External)
