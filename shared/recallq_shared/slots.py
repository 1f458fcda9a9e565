"""Read slots: leases, counted across the fleet, that bound how hard a channel works the database."""

from dataclasses import dataclass

from recallq_shared.broker import Script, client

LEASE_SECONDS = 6.0
_take = Script(__file__, "slots")


@dataclass(frozen=True, slots=True)
class Slot:
    queue: str
    holder: str
    """The run, the stage, the attempt and the worker, with a space between each."""

    def take(self, limit: int) -> bool:
        return bool(_take("take", self.queue, self.holder, LEASE_SECONDS * 1000, limit))

    def extend(self, seconds: float = LEASE_SECONDS) -> bool:
        """Hold it for at least this much longer. False if the lease had already lapsed."""
        return bool(_take("extend", self.queue, self.holder, seconds * 1000))

    def release(self) -> None:
        _take("release", self.queue, self.holder)

    def wait(self, seconds: float) -> None:
        """Sleep until some slot of this queue is released, or for this long."""
        client().blpop([f"rq:slots:{self.queue}:released"], timeout=max(seconds, 0.01))
