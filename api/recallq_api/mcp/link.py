"""The connection that a tool is called on. It decides whose memory the tool reaches, and the model never does."""

from dataclasses import dataclass
from typing import cast

from recallq import AsyncClient
from recallq.arguments import Narrowing
from recallq.wire.base import Request
from recallq_api.auth import Caller
from recallq_api.mcp.address import Address
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.problems import ProblemError, forbidden


@dataclass(frozen=True, slots=True)
class Link:
    client: AsyncClient
    address: Address
    caller: Caller

    async def scope(self, arguments: Request) -> NamedScope:
        """The scope of the connection, its operation and its token, narrowed by the arguments."""
        held = scopes.named(self.address)
        if getattr(arguments, "all_projects", False):
            held.pop("project", None)
        if self.address.operation:
            operation = await self.client.operation(self.address.operation)
            if operation.actor != self.caller.token_id:
                raise forbidden("This connection's operation was begun by another token.")
            held = scopes.narrow(scopes.named(operation.scope), held, by="operation")
        held = scopes.narrow(self.caller.pin, held)
        # Before the arguments are added, so that a model cannot meet the requirement with a value of its own.
        if self.caller.brain and self.caller.role:
            scopes.require(self.caller.brain.require_scope, held, self.address.for_all)
        asked = {name: value for name in scopes.SINGLE + scopes.LISTS if (value := getattr(arguments, name, None))}
        return scopes.narrow(held, asked, by="connection")

    def reading(self, scope: NamedScope) -> Narrowing:
        """For a read by ID, which then reaches what a recall on this connection would."""
        return {**self.changing(scope), "unowned": "user_id" not in self.address.for_all}

    def changing(self, scope: NamedScope) -> Narrowing:
        """For a change or an erasure by ID."""
        return {**self.storing(scope), "for_all": self.address.for_all}

    def storing(self, scope: NamedScope) -> Narrowing:
        """For a write, whose body has the `for_all`. With no user in the scope, it reaches no user's things."""
        return cast(Narrowing, {**scope, "unowned": True})

    def check_standing(self, scope: NamedScope) -> None:
        """A standing fact with no user enters every context, also those of users whom the brain has yet to meet."""
        if "user_id" not in scope and "user_id" not in self.address.for_all:
            raise ProblemError(422, "scope_required", "A standing fact needs a user.", field="user_id")
