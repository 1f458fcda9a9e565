from tests.service import cited, ok


def test_a_scopes_own_items_are_listed_before_newer_shared_ones(brain):
    brain.add(
        {"id": "own", "text": "Ana likes tea.", "occurred_at": "2020-01-01", "scope": {"user_id": "ana"}},
        {"id": "shared", "text": "How to reset a password."},
    )
    assert cited(brain.recall(scope={"user_id": "ana"})) == ["own", "shared"]


def test_what_a_project_or_an_agent_shares_does_not_crowd_out_a_users_items(brain):
    scopes = {"user": {"user_id": "ana"}, "agent": {"agent_id": "bot"}, "project": {"project": "shop"}, "all": {}}
    brain.add(
        *(
            {"id": id, "text": f"A note for {id}.", "occurred_at": f"{year}-01-01", "scope": scope}
            for year, (id, scope) in enumerate(scopes.items(), start=2020)
        )
    )
    scope = {"project": "shop", "agent_id": "bot", "user_id": "ana"}
    assert cited(brain.recall(scope=scope)) == ["user", "agent", "project", "all"]
    assert cited(brain.recall(scope=scope, limit=1)) == ["user"]


def test_sources_are_found_by_a_part_of_their_title_and_without_the_shared_ones(brain):
    brain.add(
        {"id": "a", "title": "Übersicht (Q1) 100%", "text": "One.", "scope": {"project": "atlas"}},
        {"id": "notes/Q1.md", "text": "Two."},
    )

    def listed(**filters):
        return [source["id"] for source in ok(brain.get("sources", **filters))["items"]]

    assert listed(search="üBERSICHT (q1") == listed(search="%") == ["a"]
    assert (listed(search="q1"), listed(search=".*")) == (["a", "notes/Q1.md"], [])
    assert (listed(project="atlas", shared=False), listed(project="Atlas", shared=False)) == (["a"], [])
