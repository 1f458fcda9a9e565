from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.memory import change, claims_in, erase, items, now, propose, purged, review, span
from tests.service import ALL_USERS, cited, ok, problem
from tests.stack import wait_for

RUNBOOK = {
    "id": "runbook",
    "title": "Runbook",
    "text": "# Ports\n\nVault listens on port 8200.\n\n# People\n\nAna signs off on every change.",
}
PORT = span(RUNBOOK, "Vault listens on port 8200.")
STRICT = {"mode": "strict_accepted"}


@pytest.fixture
def claim(brain):
    brain.add(RUNBOOK)
    return ok(propose(brain, "Vault|listens on|port 8200", PORT))


def test_a_claim_is_recalled_by_every_channel_and_cites_its_first_support(brain, claim):
    for channel in ("lexical", "semantic"):
        [item] = items(brain.recall("which port does Vault listen on?", channels=[channel]), "claim")
        assert item["text"] == "Vault listens on port 8200"
        assert item["source"] == {
            "id": "runbook",
            "version": 1,
            "bytes": PORT["bytes"],
            "lines": [3, 3],
            "title": "Runbook",
        }
    assert claims_in(brain.recall(exact={"kind": "claim", "id": claim["id"]}))[claim["id"]] == {
        "id": claim["id"],
        "revision": 1,
        "review": "proposed",
        "lifecycle": "active",
        "freshness": "current",
        "operational": "declared",
    }
    assert claim["supports"][0]["excerpt"] == "Vault listens on port 8200."


def test_a_claim_waits_for_its_source_and_a_retry_stores_nothing_twice(brain):
    ok(brain.post("sources", {"sources": [RUNBOOK]}))
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: propose(brain, "Vault|port|8200", "runbook"), range(3)))
    assert [reply.status_code for reply in replies] == [201] * 3
    assert [claim["id"] for claim in ok(brain.get("claims"))["items"]] == [replies[0].json()["id"]]


@pytest.mark.parametrize(
    ("support", "refusal"),
    [
        ({"source_id": "nothing"}, ("support_not_found", "supports[0].source_id")),
        ({"source_id": "runbook", "version": 2}, ("support_not_found", "supports[0].source_id")),
        ({"source_id": "runbook", "message_id": "m1"}, ("support_not_found", "supports[0].message_id")),
        ({"source_id": "runbook", "bytes": [0, 999]}, ("invalid", "supports[0].bytes")),
        ({"source_id": "runbook", "bytes": [7, 9]}, ("invalid", "supports[0]")),
        ({"code": "a:b.py", "bytes": [0, 1]}, ("invalid", "supports[0].bytes")),
        ({"code": "a:b.py"}, ("support_not_found", "supports[0].code")),
    ],
)
def test_a_support_that_cites_nothing_is_refused(brain, support, refusal):
    brain.add(RUNBOOK)
    assert problem(propose(brain, "Vault|port|8200", support)) == (422, *refusal)


def test_review_needs_an_admin_and_the_newest_revision_and_can_be_taken_back(brain, claim):
    withheld = brain.recall("Vault port", **STRICT)
    assert (withheld["status"], withheld["coverage"]["withheld"]) == ("insufficient_support", 2)
    assert change(brain.as_token("writer"), claim, "review", decision="accepted").status_code == 403

    accepted = review(brain, claim)

    assert problem(change(brain, claim, "review", decision="rejected")) == (409, "revision_conflict", "revision")
    assert [item["kind"] for item in brain.recall("Vault port", **STRICT)["context"]["items"]] == ["claim"]
    assert cited(brain.recall("Vault port", trusted_only=True)) == ["runbook"]
    review(brain, accepted, "proposed")
    assert not claims_in(brain.recall("Vault port", **STRICT))
    assert [r["review"] for r in ok(brain.get(f"claims/{claim['id']}/revisions"))["items"]] == [
        "proposed",
        "accepted",
        "proposed",
    ]


def test_a_rejection_stands_and_withholds_the_span_in_later_versions_too(brain, claim):
    before = now()
    rejected = review(brain, claim, "rejected")

    assert problem(propose(brain, "vault |Listens on|PORT 8200", "runbook"))[:2] == (409, "claim_rejected")
    assert problem(change(brain, rejected, "revise", value="port 1"))[:2] == (409, "claim_rejected")
    assert erase(brain.as_token("writer"), "claims", claim["id"]).status_code == 403
    brain.add(RUNBOOK | {"text": "# News\n\nNone.\n\n" + RUNBOOK["text"]})
    assert "8200" not in str(brain.recall("Vault port 8200 Ana")["context"])
    assert claims_in(brain.recall("Vault port", mode="history"))[claim["id"]]["review"] == "rejected"
    assert items(brain.recall("port 8200", knowledge_at=before, channels=["lexical"]), "fragment")
    review(brain, rejected, "proposed")
    assert items(brain.recall("port 8200", channels=["lexical"]), "fragment")


@pytest.mark.parametrize(
    ("support", "withhold", "left"), [("runbook", None, 2), ("runbook", True, 0), (PORT, None, 1), (PORT, False, 2)]
)
def test_a_whole_source_is_withheld_only_if_the_review_says_so(brain, support, withhold, left):
    brain.add(RUNBOOK)
    review(brain, ok(propose(brain, "Vault|port|8200", support)), "rejected", withhold_evidence=withhold)
    assert len(cited(brain.recall("Vault port Ana"))) == left


def test_freshness_follows_the_cited_text_and_not_its_place(brain, claim):
    accepted = review(brain, claim)

    def freshness():
        return claims_in(brain.recall("Vault port"))[claim["id"]]["freshness"], len(
            cited(brain.recall("Vault", **STRICT))
        )

    brain.add(RUNBOOK | {"text": "A preface.\n\n" + RUNBOOK["text"]})
    assert freshness() == ("current", 1)
    brain.add(edited := RUNBOOK | {"text": RUNBOOK["text"].replace("8200", "9200")})
    assert freshness() == ("needs_verification", 0)
    assert [c["id"] for c in ok(brain.get("claims", freshness="needs_verification"))["items"]] == [claim["id"]]
    review(brain, ok(change(brain, accepted, "revise", value="port 9200", supports=[span(edited, "port 9200")])))
    assert freshness() == ("current", 1)
    history = items(brain.recall("Vault port", mode="history"), "claim")
    assert {(item["text"][-4:], item["claim"]["freshness"]) for item in history} == {
        ("8200", "superseded"),
        ("9200", "current"),
    }
    ok(brain.post("sources/runbook/retire", {}))
    assert freshness() == ("needs_verification", 0)


def test_a_conflict_shows_on_each_claim_until_one_is_superseded(brain, claim):
    claim = review(brain, claim)
    rival = review(brain, ok(propose(brain, "Vault|listens on|port 9200", "runbook")))

    shown = claims_in(brain.recall("Vault port"))
    assert (shown[claim["id"]]["conflicts"], shown[rival["id"]]["conflicts"]) == ([rival["id"]], [claim["id"]])
    assert len(ok(brain.get("claims", conflicted=True))["items"]) == 2
    assert not claims_in(brain.recall("Vault port", **STRICT))
    ok(change(brain, claim, "supersede", by=rival["id"]))
    assert problem(change(brain, rival, "supersede", by=claim["id"])) == (422, "invalid", "by")
    assert list(claims_in(brain.recall("Vault port", **STRICT))) == [rival["id"]]


def test_a_hidden_source_supplies_no_claim_conflict_or_count(brain, claim):
    review(brain, claim)
    brain.add({"id": "diary", "text": "Vault listens on port 1.", "scope": {"user_id": "u1"}})
    private = ok(propose(brain, "Vault|listens on|port 1", "runbook", "diary"))
    other = brain.as_token("writer", scope={"user_id": "u2"})

    assert private["scope"]["user_id"] == "u1"
    assert list(claims_in(other.recall("Vault port", **STRICT))) == [claim["id"]]
    assert other.recall("Vault port")["coverage"]["withheld"] == 0
    assert other.get(f"claims/{private['id']}").status_code == 404
    assert problem(propose(other, "a|b|c", "diary"))[1] == "support_not_found"
    assert problem(change(brain, claim | {"revision": 2}, "supersede", by=private["id"]))[2] == "by"
    assert problem(change(brain, claim | {"revision": 2}, "revise", supports=[{"source_id": "diary"}]))[2] == "supports"
    assert change(other, claim, "withdraw").status_code == 403
    brain.add(RUNBOOK | ALL_USERS | {"scope": {"project": "secret"}})
    assert brain.recall("Vault port", scope={"project": "other", "user_id": "u2"})["status"] == "no_match"


def test_strict_operational_needs_verification_in_the_selected_environment(brain, claim):
    claim = review(brain, claim)
    assert problem(change(brain, claim, "operational", state="verified")) == (422, "invalid", "environments")
    ok(change(brain, claim, "operational", state="verified", environments=["prod"]))
    for environment, count in (("prod", 1), ("staging", 0)):
        asked = {"mode": "strict_operational", "scope": {"environment": environment}, "channels": ["lexical"]}
        assert len(claims_in(brain.recall("Vault port", **asked))) == count


def test_fact_at_asks_what_held_and_the_cache_ends_when_a_claim_stops_holding(brain):
    brain.add(RUNBOOK, {"id": "memo", "text": "Bo leads the team now.", "occurred_at": "2024-01-01"})
    old = ok(propose(brain, "Team|is led by|Ana", "runbook", valid_from="2020-01-01", valid_until="2024-01-01"))
    then = brain.recall("who leads the team", fact_at="2022-06-01", channels=["lexical"])
    assert [item["text"] for item in then["context"]["items"]] == ["Team is led by Ana"]
    assert "conflicts" not in claims_in(then)[old["id"]]

    end = datetime.now(UTC) + timedelta(seconds=3)
    ok(propose(brain, "Team|is led by|Bo", "memo", valid_from="2024-01-01", valid_until=end.isoformat()))
    result = brain.recall("who leads the team")
    assert not claims_in(result) or datetime.fromisoformat(result["expires_at"]) <= end
    wait_for(lambda: datetime.now(UTC) > end)
    assert not claims_in(brain.recall("who leads the team"))


def test_both_phases_of_a_recall_keep_its_mode_and_knowledge_time(brain, claim):
    review(brain, claim)
    signer = review(brain, ok(propose(brain, "Ana|signs off on|changes", "runbook")))
    first = brain.recall("Vault port", limit=1, iterative={}, **STRICT)
    ok(change(brain, signer, "withdraw"))

    followup = {"continuation": first["iterative"]["continuation"], "followups": ["who signs off"]}
    second = brain.service.result(brain.post("followups?wait=30", followup))

    assert [item["claim"]["id"] for item in second["context"]["items"]] == [signer["id"]]


def test_a_claim_outlives_one_erased_support_and_goes_with_the_last(brain):
    brain.add(RUNBOOK, {"id": "chat", "messages": [{"id": "m1", "speaker": "Bo", "text": "It is 8200."}]})
    claim = ok(propose(brain, "Vault|port|8200", PORT, {"source_id": "chat", "message_id": "m1"}))
    before = now()

    ok(erase(brain, "sources", "runbook"))

    for when in (None, before):
        [item] = items(brain.recall("Vault port", knowledge_at=when), "claim")
        assert item["source"] == {
            "id": "chat",
            "version": 1,
            "message_id": "m1",
            "bytes": [0, 11],
            "lines": [1, 1],
            "speaker": "Bo",
        }
    ok(erase(brain, "messages", "m1", source_id="chat"))
    assert brain.get(f"claims/{claim['id']}").status_code == 404
    assert brain.recall("Vault port", mode="history", knowledge_at=before)["status"] == "no_match"
    purged(brain)


def test_a_conversation_cited_whole_survives_an_append_but_not_an_erased_message(brain):
    brain.append("chat", {"id": "m1", "text": "Tea?"}, {"id": "m2", "text": "Always."})
    claim = ok(propose(brain, "Ana|likes|tea", "chat"))
    brain.append("chat", {"id": "m3", "text": "Noted."})
    ok(erase(brain, "messages", "m3", source_id="chat"))
    assert ok(brain.get(f"claims/{claim['id']}"))["freshness"] == "current"
    ok(erase(brain, "messages", "m2", source_id="chat"))
    assert claims_in(brain.recall("tea"))[claim["id"]]["freshness"] == "needs_verification"


def test_a_claim_that_cites_code_follows_the_newest_snapshot(brain):
    def publish(revision, preface, port):
        first = preface.count("\n") + 1
        symbols = [{"name": "port", "kind": "function", "lines": [first, first + 1]}]
        files = [{"path": "vault.py", "text": f"{preface}def port():\n    return {port}\n", "symbols": symbols}]
        brain.service.result(brain.post("repositories/vault/snapshots?wait=30", {"revision": revision, "files": files}))
        return [claim["freshness"] for claim in claims_in(brain.recall("Vault port")).values()]

    publish("r1", "", 8200)
    claim = ok(propose(brain, "Vault|listens on|8200", {"code": "vault:vault.py#port"}))
    [item] = items(brain.recall("Vault listens"), "claim")
    assert [item["source"][name] for name in ("id", "symbol", "revision", "lines")] == [
        "vault:vault.py",
        "port",
        "r1",
        [1, 2],
    ]
    assert publish("r2", "import os\n", 8200) == ["current"]
    assert publish("r3", "", 9200) == ["needs_verification"]
    ok(erase(brain, "repositories", "vault"))
    assert brain.get(f"claims/{claim['id']}").status_code == 404


@pytest.mark.parametrize(
    ("query", "found", "relation"), [("gateway", "fragment", "supported_by"), ("listens", "claim", "contributed_to")]
)
def test_the_graph_joins_a_claim_and_the_fragment_that_it_cites_in_history_too(brain, query, found, relation):
    brain.add(RUNBOOK)
    ok(propose(brain, "gateway|uses|tcp", PORT))
    before = now()
    ok(brain.post("sources/runbook/retire", {}))

    for options in ({"knowledge_at": before}, {"mode": "history"}):
        [item] = items(brain.recall(query, channels=["lexical", "graph"], graph={"hops": 1}, **options), found)
        assert item["witness"]["path"] == [
            {"relation": relation, "family": "provenance", "direction": "out", "evidence": "cited"}
        ]
