"""Recall with no ranking: the `exact` option, and a scope's listing."""

from recallq_shared.jobs.plans import Plan
from recallq_shared.storage.database import named_queries
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.index.eligible import eligibility_predicate
from recallq_workers.ranking.findings import LexicalMatches

SQL = named_queries(__file__)
OWNERS = ("user_id", "session_id", "agent_id", "areas", "repositories", "project", "environment")
"""The dimensions of a scope, from the most specific to the most widely shared."""


def pinned(corpus: StoredCorpus, plan: Plan, matches: LexicalMatches | None) -> list[int]:
    """The items that go first, in order."""
    limit = plan.options.limit
    if plan.exact is None:
        named = [name for name in OWNERS if name in plan.view.filters.scope]
        return [] if plan.queries else _select(corpus, plan, "newest", limit=limit, named=named)
    kind, key = plan.exact
    hits = _select(corpus, plan, kind, key=key)
    if not plan.queries:
        return hits[:limit]
    # A long source must leave room for what the query finds, so only its best parts are pinned.
    scores = matches.lexical if matches else {}
    return sorted(hits, key=lambda item: -scores.get(item, 0))[: (limit + 1) // 2]


def _select(corpus: StoredCorpus, plan: Plan, name: str, **params: object) -> list[int]:
    predicate = eligibility_predicate(corpus.reader, plan.view)
    query = SQL[name].format(eligible=predicate.sql)
    return [item for (item,) in corpus.reader.rows(query, predicate.params | params, replan=True)]
