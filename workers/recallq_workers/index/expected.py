"""Finding the sources and messages that a recall expects, and the filters that keep them out."""

from collections.abc import Collection
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from recallq_shared.access.eligibility import ItemFilters, View, in_scope, indexed
from recallq_shared.jobs.plans import Expectation
from recallq_shared.storage.database import named_queries
from recallq_workers.index.eligible import eligibility_predicate
from recallq_workers.index.reader import Reader

SQL = named_queries(__file__)
_NOT_FILTERS = ("snapshots", "knowledge_at", "include_withheld")


class Target(NamedTuple):
    """A source or a message that has one of the IDs."""

    id: str
    source: str
    retired: bool
    indexing: bool
    items: list[int]
    """Of all its versions."""


def targets(reader: Reader, view: View, expectation: Expectation) -> list[Target]:
    """An ID is a message's only if it is no source's that the caller may see."""
    seen = in_scope(expectation.within, "v.scope")
    parts = {
        "visible": SQL["visible"].format(in_scope=seen.sql),
        "items": SQL["items"].format(in_scope=in_scope(expectation.within, "i.scope").sql),
        "lacks_vectors": SQL["lacks_vectors"],
    }
    params = seen.params | asdict(view) | {"user": expectation.within.get("user_id")}
    found: list[Target] = []
    for query in ("sources", "messages"):
        if ids := sorted(set(expectation.ids) - {target.id for target in found}):
            found += (Target(*row) for row in reader.rows(SQL[query].format(**parts), params | {"ids": ids}))
    return found


def at_read_point(reader: Reader, view: View, items: Collection[int]) -> set[int]:
    return _passing(reader, *indexed(view), items)


def kept_out(reader: Reader, view: View, items: set[int]) -> dict[str, set[int]]:
    """For each filter of the view, the items that it keeps out by itself. One out of scope is tried on no other."""
    own = view.filters
    widest = ItemFilters(scope=own.scope, mode=own.mode, include_withheld=True)

    def failing(tried: set[int], **one: Any) -> set[int]:
        if not tried:
            return set()
        passes = eligibility_predicate(reader, replace(view, filters=replace(widest, **one)))
        return tried - _passing(reader, *passes, tried)

    by_scope = {f"scope.{name}": failing(items, scope={name: value}) for name, value in own.scope.items()}
    rest = items.difference(*by_scope.values())
    given = {n: value for n, value in asdict(own).items() if n not in _NOT_FILTERS and value != getattr(widest, n)}
    by_filter = {name: failing(rest, **{name: value}) for name, value in given.items()}
    return by_scope | by_filter | {"mode": failing(rest, include_withheld=False)}


def _passing(reader: Reader, passes: str, params: dict[str, object], items: Collection[int]) -> set[int]:
    rows = reader.rows(SQL["passing"].format(passes=passes), params | {"expected": list(items)}, replan=True)
    return {item for (item,) in rows}
