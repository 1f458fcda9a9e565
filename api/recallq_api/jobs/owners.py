"""Who may see a job."""

from fastapi import Request

from recallq_api.auth import Caller, identify
from recallq_shared.problems import not_found


async def viewer(request: Request, brain_id: int, submitter: str | None) -> Caller:
    """Authenticate again. Raises unless the job is the caller's, or the caller is an unpinned admin of its brain."""
    caller = await identify(request, brain_id)
    oversees = caller.role == "admin" and not caller.pin
    if not (oversees or (caller.role and caller.token_id == submitter)):
        raise not_found("job")
    return caller
