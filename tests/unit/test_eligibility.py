from datetime import UTC, datetime

from recallq_shared.access.eligibility import ItemFilters, View, eligible


def test_a_brain_with_no_claims_pays_for_none_of_their_rules():
    def sql(has_claims):
        return eligible(View(1, 1, 1, 1, datetime.now(UTC), None, has_claims, ItemFilters(scope={"user_id": "u1"}))).sql

    assert "claim" in sql(has_claims=True)
    assert "claim" not in sql(has_claims=False)
