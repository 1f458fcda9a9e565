"""Sources that are stored and that some channel cannot find yet, and why they wait."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from recallq_shared.access.eligibility import View, in_scope
from recallq_shared.jobs import outages
from recallq_shared.jobs.queues import INGEST_IS_PAUSED
from recallq_shared.problems import ProblemError
from recallq_shared.storage.database import named_queries

SQL = named_queries(__file__)
Problem = dict[str, Any]


class Survey(NamedTuple):
    sources: int = 0
    lag_seconds: float = 0
    """The age of the oldest that waits."""
    any_refused: bool = False
    any_waits: bool = False
    met_by_jobs: Sequence[Problem] = ()
    """What the brain's unfinished jobs last met."""
    is_paused: bool = False

    def causes(self, model: str, *, of_any_job: bool = False) -> list[Problem]:
        """One for each code."""
        found = list(self.met_by_jobs) if self.any_waits or of_any_job else []
        found += outages.affecting(outages.current(), model) if self.any_waits else []
        found += [outages.queue_paused().document()] if self.any_waits and self.is_paused else []
        found += [text_refused(model).document()] if self.any_refused else []
        return list({problem["code"]: problem for problem in found}.values())


def survey(view: View) -> tuple[str, dict[str, Any]]:
    """The query, and its parameters, for a `Survey` of the sources in the view's scope."""
    seen = in_scope(view.filters.scope, "v.scope")
    # A view of the past leaves later items out on purpose.
    last_item = view.last_item if view.epoch == view.latest_epoch else None
    params = {"brain": view.brain, "last_item": last_item, "now": view.now}
    return SQL["survey"].format(in_scope=seen.sql, ingest_is_paused=INGEST_IS_PAUSED), seen.params | params


def text_refused(model: str, field: str | None = None) -> ProblemError:
    detail = (
        f"The embedding service of `{model}` refused a text, and takes others. That text can be found by its words, but"
        " not by its meaning; the rest is searchable. Send its source again, changed or not, to try once more."
    )
    return ProblemError(424, "embedding_refused", detail, field=field)
