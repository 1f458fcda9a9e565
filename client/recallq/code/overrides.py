"""The methods that a call may reach because its object may be of a subclass, or implement an interface."""

from collections import defaultdict
from collections.abc import Iterable

from recallq.code.outline import Definition, Expression, Member, Outline, Super
from recallq.code.resolve import Object, Resolver

MAX_OVERRIDES = 50
"""A call that may reach more methods than this is linked to none of them, and counts as unresolved."""


class Overrides:
    def __init__(self, outlines: Iterable[Outline], resolver: Resolver) -> None:
        self._resolver = resolver
        self._subtypes: dict[Definition, list[Definition]] = defaultdict(list)
        self._known: dict[tuple[Definition, str], list[Definition]] = {}
        for reference in (reference for outline in outlines for reference in outline.references):
            # The uncertain ones are Go's embedded fields, whose methods the outer type does not override.
            if reference.relation == "implements" and reference.certain and reference.owner:
                base = resolver.callee(reference.target)
                if isinstance(base, Definition):
                    self._subtypes[base].append(reference.owner)

    def of(self, called: Expression) -> list[Definition]:
        """What a call may reach besides the method of its object's declared type."""
        if not isinstance(called, Member) or isinstance(called.of, Super):
            return []
        match self._resolver.value(called.of):
            case Object(Definition() as declared, exact=False) if declared in self._subtypes:
                if (declared, called.name) not in self._known:
                    self._known[declared, called.name] = self._search(declared, called.name)
                return self._known[declared, called.name]
            case _:
                return []

    def _search(self, declared: Definition, name: str) -> list[Definition]:
        family, seen = [declared], {declared}
        for each in family:
            family += [subtype for subtype in self._subtypes.get(each, ()) if subtype not in seen]
            seen.update(self._subtypes.get(each, ()))
        own = self._resolver.member(Object(declared), name)
        found = (self._resolver.member(Object(each), name) for each in family if each.kind != "interface")
        methods = (method for method in found if isinstance(method, Definition) and method.kind == "method")
        return list(dict.fromkeys(method for method in methods if method is not own and not method.local))
