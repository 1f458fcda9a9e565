"""Loading what brains in other languages than English need, so that no recall has to wait for it."""

from collections.abc import Sequence

from recallq_shared.jobs.queues import SPECS
from recallq_shared.models import MULTILINGUAL
from recallq_shared.storage.database import named_queries, one, primary
from recallq_shared.text import frequencies
from recallq_workers import embedding

SQL = named_queries(__file__)


def warm_languages(queues: Sequence[str]) -> None:
    languages, has_model = one(primary().execute(SQL["in_use"]))
    for language in languages:
        frequencies.warm(language)
    # Last, because it fails while there is no network.
    if has_model and any(SPECS[queue].uses_model for queue in queues):
        embedding.warm(MULTILINGUAL.name)
