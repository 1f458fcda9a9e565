"""This worker's copy of the fleet's outages, which tells it the lanes that are not worth trying just now."""

import time

from recallq_shared.jobs import lanes, outages
from recallq_shared.jobs.outages import Outage, OutageError

PAUSE_SECONDS = 1
"""After one job has met an outage, before the next tries, unless the service asks for more."""

_known: dict[str, Outage] = {}


def begin(error: OutageError) -> None:
    if error.subject:
        _known[error.subject] = outages.report(error, error.retry_after or PAUSE_SECONDS)


def end(lane: str) -> None:
    """A step went well in this lane. One that began before the last failure proves nothing while the pause lasts."""
    subject = outages.model_subject(lanes.model_of(lane) or "")
    if (outage := _known.get(subject)) and outage.retry_at <= time.time():
        _known.pop(subject, None)
        outages.end([subject])


def refresh() -> None:
    """Take over what other workers have reported, and what an operator's retry has cleared."""
    global _known
    _known = outages.current()


def paused_lanes() -> list[str]:
    """A full disk pauses none but the bulk lane: a small write may still fit, and a purge makes room."""
    paused: list[str] = []
    for subject, outage in list(_known.items()):
        if outage.retry_at > time.time():
            model = subject.partition(":")[2]
            paused += [lanes.embedding(model, bulk=bulk) for bulk in (False, True)] if model else [lanes.BULK]
    return paused
