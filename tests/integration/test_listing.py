from tests.service import cited


def test_a_scopes_own_items_are_listed_before_newer_shared_ones(brain):
    brain.add(
        {"id": "own", "text": "Ana likes tea.", "occurred_at": "2020-01-01", "scope": {"user_id": "ana"}},
        {"id": "shared", "text": "How to reset a password."},
    )
    assert cited(brain.recall(scope={"user_id": "ana"})) == ["own", "shared"]
