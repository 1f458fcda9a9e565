"""From a caller's claims to their rights."""

from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from pydantic import ValidationError

from recallq.wire.access import NewToken, Role
from recallq.wire.scope import Scope
from recallq_api.oidc.provider import Claims, refused
from recallq_shared.access.oidc import Grant
from recallq_shared.problems import forbidden

_TERMS = {"fleet_admin", "trusted", "history", "requests_per_minute"}
_NAMES = ("preferred_username", "email", "name", "sub")


def rights_of(claims: Claims, grants: Sequence[Grant]) -> NewToken:
    """The first grant that matches decides the pin and the other terms, which hold on all of a token's brains.

    So a later grant adds its roles only if its terms are the same. Otherwise its brains would get wider ones.
    """
    matching = [grant for grant in grants if all(_holds(claims, *condition) for condition in grant.when.items())]
    if not matching:
        raise forbidden("The identity provider knows you, but no grant in RECALLQ_OIDC matches your claims.")
    first, terms = matching[0], matching[0].model_dump(include=_TERMS)
    alike = [g for g in matching if (g.user_id_claim, g.model_dump(include=_TERMS)) == (first.user_id_claim, terms)]
    lowest_first = sorted((held for g in alike for held in g.roles.items()), key=lambda h: get_args(Role).index(h[1]))
    return NewToken(name=_name(claims), roles=dict(lowest_first), scope=_pin(claims, first.user_id_claim), **terms)


def _claim(claims: Claims, name: str) -> object:
    """A name is looked up whole, as URLs have dots, and then as a path such as `realm_access.roles`."""
    # At many providers, anybody can enter another person's address.
    if name == "email" and claims.get("email_verified") is not True:
        return None
    if name in claims:
        return claims[name]
    found: object = claims
    for part in name.split("."):
        found = found.get(part) if isinstance(found, dict) else None
    return found


def _holds(claims: Claims, name: str, wanted: str | bool) -> bool:
    found = _claim(claims, name)
    if name in ("scope", "scp") and isinstance(found, str):
        found = found.split()
    return wanted in (found if isinstance(found, list) else [found])


def _pin(claims: Claims, name: str | None) -> Scope | None:
    try:
        return Scope.model_validate({"user_id": _claim(claims, name)}) if name else None
    except ValidationError:
        needed = "an `email` with `email_verified`" if name == "email" else f"a user ID in the claim `{name}`"
        raise refused(f"it must have {needed}") from None


def _name(claims: Claims) -> str:
    """Only for people to read."""
    for name in _NAMES:
        with suppress(ValidationError):
            return NewToken.model_validate({"name": claims.get(name)}).name
    return "unnamed"
