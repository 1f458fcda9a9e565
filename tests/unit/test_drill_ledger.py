"""A drill that finds nothing proves something only if its judge can see each kind of fault."""

import pytest

from bench.drill.ledger import Ledger, gauge_text


def item(name, revision, version=None):
    text = gauge_text(name, revision)
    return {"text": text, "source": {"version": version or revision, "bytes": [0, len(text.encode())]}}


@pytest.mark.parametrize(
    ("items", "violations"),
    [
        ([item("Kept", 2)], []),
        ([item("Kept", 3)], []),
        ([item("Kept", 1)], ["stale context"]),
        ([], ["stale context"]),
        ([item("Kept", 2), item("Gone", 1)], ["stale context"]),
        ([item("Kept", 2), item("Kept", 3)], ["source doubled"]),
        ([item("Kept", 2, version=3)], ["wrong context"]),
        ([item("Kept", 4)], ["wrong context"]),
    ],
)
def test_the_ledger_judges_a_context_by_what_had_succeeded_at_the_submit(items, violations):
    ledger = Ledger()
    for name in ("Kept", "Kept", "Kept", "Gone"):
        ledger.stored(name, ledger.sending(name))
    ledger.indexed("Kept", 2)
    ledger.erasing("Gone")
    ledger.erased("Gone")
    ledger.check("Kept", ledger.promises(), {"cached": False, "epoch": 1, "context": {"items": items}})
    assert list(ledger.violations) == violations
