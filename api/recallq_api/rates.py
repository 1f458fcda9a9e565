"""A token's rate limit, counted across the fleet."""

from recallq_shared.jobs.broker import Script
from recallq_shared.jobs.runs import counters
from recallq_shared.problems import ProblemError

_spend = Script(__file__, "rates")


async def spend(token_id: str, per_minute: int) -> None:
    if seconds := int(await _spend.run(token_id, per_minute)):
        await counters.add_one("rate_limited")
        detail = f"This token may make {per_minute} requests a minute. Wait {seconds} s."
        raise ProblemError(429, "rate_limited", detail, retry_after=seconds)
