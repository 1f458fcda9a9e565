"""Claims. Each change names the revision that it replaces, so that two writers cannot overwrite each other."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias, TypedDict

from typing_extensions import Unpack

from recallq.arguments import Fields, Narrowing, ScopeArguments, Time
from recallq.binding import Pages, call, listing
from recallq.calls.base import Base
from recallq.exchange import Steps
from recallq.wire.claims import Claim, Freshness, Lifecycle, NewSupport, OperationalState, ReviewState

Value: TypeAlias = str | float | bool
Supports: TypeAlias = Iterable[str | NewSupport | Fields]
"""A string is the ID of a source that is cited whole."""


class Validity(TypedDict, total=False):
    valid_from: Time | None
    valid_until: Time | None
    note: str | None
    standing: bool


class ClaimArguments(Validity, ScopeArguments, total=False):
    multi_valued: bool


class RevisionArguments(Validity, Narrowing, total=False):
    pass


class ClaimFilters(Narrowing, total=False):
    review: ReviewState | None
    lifecycle: Lifecycle | None
    freshness: Freshness | None
    conflicted: bool | None
    subject: str | None
    source_id: str | None
    standing: bool | None
    shared: bool | None


def _cited(supports: Supports) -> list[NewSupport | Fields]:
    each = [supports] if isinstance(supports, str) else supports
    return [{"source_id": support} if isinstance(support, str) else support for support in each]


class ClaimCalls(Base):
    def _change(self, id: str, change: str, within: Fields, **body: object) -> Steps[Claim]:
        return self._exchange.call("POST", self._path("claims", id, change), Claim, body=body, params=within)

    @call
    def propose(
        self,
        subject: str,
        predicate: str,
        value: Value,
        supports: Supports,
        *,
        within: Narrowing | None = None,
        **fields: Unpack[ClaimArguments],
    ) -> Steps[Claim]:
        """State a claim with its evidence, and return once it can be recalled. `within` acts as a pin would."""
        body = {"subject": subject, "predicate": predicate, "value": value, "supports": _cited(supports), **fields}
        return (yield from self._exchange.call("POST", self._path("claims"), Claim, body=body, params=within or {}))

    @call
    def claim(self, id: str, **within: Unpack[Narrowing]) -> Steps[Claim]:
        """Read a claim's newest revision."""
        return (yield from self._exchange.call("GET", self._path("claims", id), Claim, params=within))

    @listing
    def claims(self, **filters: Unpack[ClaimFilters]) -> Pages[Claim]:
        """Go through the claims, in the order of their IDs."""
        return self._pages(self._path("claims"), Claim, **filters)

    @listing
    def revisions(self, id: str, **within: Unpack[Narrowing]) -> Pages[Claim]:
        """Go through a claim's revisions, newest first."""
        return self._pages(self._path("claims", id, "revisions"), Claim, **within)

    @call
    def review(
        self,
        id: str,
        decision: ReviewState,
        *,
        revision: int,
        withhold_evidence: bool | None = None,
        note: str | None = None,
        **within: Unpack[Narrowing],
    ) -> Steps[Claim]:
        """Accept or reject a claim, or take a decision back with `proposed`. It needs the admin role."""
        return self._change(
            id, "review", within, decision=decision, revision=revision, withhold_evidence=withhold_evidence, note=note
        )

    @call
    def revise(
        self,
        id: str,
        *,
        revision: int,
        value: Value | None = None,
        supports: Supports | None = None,
        within: Narrowing | None = None,
        **fields: Unpack[RevisionArguments],
    ) -> Steps[Claim]:
        """Change what is named; a time that is None is cleared. Any change but of `standing` needs a new review."""
        cited = None if supports is None else _cited(supports)
        body = {name: given for name, given in fields.items() if name in Validity.__optional_keys__}
        params = {**(within or {}), **{name: given for name, given in fields.items() if name not in body}}
        return self._change(id, "revise", params, revision=revision, value=value, supports=cited, **body)

    @call
    def withdraw(self, id: str, *, revision: int, note: str | None = None, **within: Unpack[Narrowing]) -> Steps[Claim]:
        """Take a claim out of recall, and keep its history."""
        return self._change(id, "withdraw", within, revision=revision, note=note)

    @call
    def supersede(
        self, id: str, *, by: str, revision: int, note: str | None = None, **within: Unpack[Narrowing]
    ) -> Steps[Claim]:
        """Record that another claim takes this one's place."""
        return self._change(id, "supersede", within, by=by, revision=revision, note=note)

    @call
    def set_operational(
        self,
        id: str,
        state: OperationalState,
        *,
        revision: int,
        environments: Sequence[str] = (),
        note: str | None = None,
        **within: Unpack[Narrowing],
    ) -> Steps[Claim]:
        """Record how far a claim has been put into effect, and where."""
        return self._change(
            id, "operational", within, state=state, revision=revision, environments=environments, note=note
        )
