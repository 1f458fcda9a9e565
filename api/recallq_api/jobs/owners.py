"""Who may see a job."""

from fastapi import Request

from recallq.wire.access import Role
from recallq_api.auth import Caller, identify
from recallq_shared.access.scopes import NamedScope
from recallq_shared.problems import not_found


async def viewer(request: Request, brain_id: int, submitter: str | None) -> Caller:
    """Authenticate again, and raise unless the caller may see the job."""
    caller = await identify(request, brain_id)
    require_viewer(caller.token_id, caller.role, caller.pin, submitter)
    return caller


def require_viewer(token_id: str, role: Role | None, pin: NamedScope, submitter: str | None) -> None:
    """The job must be the caller's, or the caller an unpinned admin of its brain."""
    oversees = role == "admin" and not pin
    if not (oversees or (role and token_id == submitter)):
        raise not_found("job")
