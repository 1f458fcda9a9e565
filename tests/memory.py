"""Claims and erasure over plain HTTP."""

from datetime import UTC, datetime

from tests.service import ok
from tests.stack import wait_for


def propose(brain, statement, *supports, **options):
    """`statement` is "subject|predicate|value". A support is a source's ID, or the whole of what is sent."""
    subject, predicate, value = statement.split("|")
    cited = [{"source_id": support} if isinstance(support, str) else support for support in supports]
    return brain.post(
        "claims", {"subject": subject, "predicate": predicate, "value": value, "supports": cited, **options}
    )


def change(brain, claim, action, **body):
    return brain.post(f"claims/{claim['id']}/{action}", {"revision": claim["revision"], **body})


def review(brain, claim, decision="accepted", **body):
    return ok(change(brain, claim, "review", decision=decision, **body))


def span(source, quote):
    start = source["text"].encode().index(quote.encode())
    return {"source_id": source["id"], "bytes": [start, start + len(quote.encode())]}


def items(result, kind):
    return [item for item in result["context"]["items"] if item["kind"] == kind]


def claims_in(result):
    return {item["claim"]["id"]: item["claim"] for item in items(result, "claim")}


def erase(brain, collection, id, **params):
    return brain.service.delete(brain.url(collection, id), params=params)


def purged(brain):
    wait_for(lambda: "purge" not in ok(brain.get("status"))["background"], "the purge")


def now():
    return datetime.now(UTC).isoformat()
