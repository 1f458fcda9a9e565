"""Tokens, the audit log, tasks and operations."""

from collections.abc import Mapping

from typing_extensions import Unpack

from recallq.arguments import Dimensions, Fields, Narrowing, TokenArguments
from recallq.binding import Pages, call, listing
from recallq.calls.base import Base
from recallq.exchange import Steps, segment
from recallq.wire.access import AuditEntry, IssuedToken, Operation, Role, Task, Token
from recallq.wire.scope import Scope


class AccessCalls(Base):
    @call
    def whoami(self) -> Steps[Token]:
        """Read what this client's token may do."""
        return (yield from self._exchange.call("GET", "/v1/me", Token))

    @call
    def create_token(
        self, name: str, roles: Mapping[str, Role] | None = None, **options: Unpack[TokenArguments]
    ) -> Steps[IssuedToken]:
        """Issue a token with a role on each brain in `roles`. Its secret is shown this once."""
        body = {"name": name, "roles": roles or {}, **options}
        return (yield from self._exchange.call("POST", "/v1/tokens", IssuedToken, body=body))

    @call
    def revoke_token(self, id: str) -> Steps[None]:
        """End a token at once."""
        yield from self._exchange.send("DELETE", f"/v1/tokens/{segment(id)}")

    @listing
    def tokens(self) -> Pages[Token]:
        """Go through the tokens that this one may manage."""
        return self._pages("/v1/tokens", Token)

    @listing
    def audit(self, *, brain: str | None = None) -> Pages[AuditEntry]:
        """Go through the changes of access, of one brain or of all."""
        return self._pages("/v1/audit", AuditEntry, brain=brain)

    @call
    def set_task(self, id: str, scope: Scope | Fields | None = None, **dimensions: Unpack[Dimensions]) -> Steps[Task]:
        """Create a task, or replace its scope. Operations that have begun keep theirs."""
        if scope is None:
            raise TypeError("Give the task's scope, as in `set_task(id, project=...)`.")
        return (yield from self._exchange.call("PUT", self._path("tasks", id), Task, body={"scope": scope}))

    @call
    def task(self, id: str, **within: Unpack[Narrowing]) -> Steps[Task]:
        """Read a task."""
        return (yield from self._exchange.call("GET", self._path("tasks", id), Task, params=within))

    @listing
    def tasks(self, **within: Unpack[Narrowing]) -> Pages[Task]:
        """Go through the brain's tasks."""
        return self._pages(self._path("tasks"), Task, **within)

    @call
    def delete_task(self, id: str, **within: Unpack[Narrowing]) -> Steps[None]:
        """Delete a task."""
        yield from self._exchange.send("DELETE", self._path("tasks", id), params=within)

    @call
    def begin_operation(self, task: str) -> Steps[Operation]:
        """Freeze this token and the task's scope under an ID, for `recall(..., operation=ID)`."""
        return (yield from self._exchange.call("POST", self._path("operations"), Operation, body={"task": task}))

    @call
    def operation(self, id: str) -> Steps[Operation]:
        """Read an operation."""
        return (yield from self._exchange.call("GET", self._path("operations", id), Operation))
