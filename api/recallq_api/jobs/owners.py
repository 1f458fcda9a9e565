"""Who may see a job."""

from datetime import datetime
from typing import NamedTuple

from fastapi import Request

from recallq.wire.access import Role
from recallq_api import auth
from recallq_shared.access.scopes import NamedScope
from recallq_shared.problems import not_found
from recallq_shared.storage.database import async_primary, named_queries

SQL = named_queries(__file__)
_VIEWER = {
    credential: SQL["viewer"].format(
        caller=auth.SQL["caller"].format(credential=auth.SQL[credential], brain=auth.SQL["brain_by_id"])
    )
    for credential in auth.CREDENTIALS
}


class Epochs(NamedTuple):
    """As much of a `BrainState` as tells whether a result may be delivered."""

    epoch: int
    stamp: datetime
    erased_epoch: int


async def authorise_viewer(request: Request, brain_id: int, submitter: str | None) -> Epochs | None:
    """Authenticate again, and raise unless the caller may see the job. Returns None if the brain has been erased."""
    credential, digest = await auth.credential_of(request)
    rows = await async_primary().rows(_VIEWER[credential], {"digest": digest, "brain": brain_id}, prepare=True)
    if not rows:
        raise auth.unauthorized()
    token_id, role, pin, epoch, stamp, erased_epoch = rows[0]
    require_viewer(token_id, role, pin, submitter)
    return None if epoch is None else Epochs(epoch, stamp, erased_epoch)


def require_viewer(token_id: str, role: Role | None, pin: NamedScope, submitter: str | None) -> None:
    """The job must be the caller's, or the caller an unpinned admin of its brain."""
    oversees = role == "admin" and not pin
    if not (oversees or (role and token_id == submitter)):
        raise not_found("job")
