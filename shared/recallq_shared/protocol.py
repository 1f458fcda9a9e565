"""The protocol number, which keeps the processes of different releases apart.

It is part of Redis's keys and queues, so processes of different numbers take no work from each other. The database
holds the number that last migrated it, and the SQL function `require_protocol()` refuses the sessions of any other.
So plans, results and the schema can change freely from one number to the next.
"""

import psycopg

PROTOCOL = 3
"""Each release raises it."""

SESSION_SETTING = {"recallq.protocol": str(PROTOCOL)}
_REFUSED = "57RQ1"
"""The SQLSTATE that `require_protocol()` raises. Its class makes psycopg treat it as an outage, so no job fails."""


def refusal_in(error: BaseException) -> str | None:
    """The database's reason, if this error is its refusal of this process's protocol."""
    return error.diag.message_primary if isinstance(error, psycopg.Error) and error.sqlstate == _REFUSED else None
