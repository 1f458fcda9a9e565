import pytest

from tests.integration.code.shop import SHOP_LATER, first_steps, graphs, names, publish, texts_of
from tests.service import ok, problem

WORDS = ["exact", "lexical", "graph"]
PRODUCTION = {"environment": "production"}


def test_what_calls_this_and_which_runbook_covers_it_in_production(shop):
    result = shop.recall("what calls charge_card, and which runbook covers it?", scope=PRODUCTION)
    steps = first_steps(result, "charge_card")
    assert (steps["checkout"], steps["runbook"]) == (("calls", "in"), ("mentions", "in"))
    assert (result["graph"]["kind"], result["graph"]["state"]) == ("combined", "available")
    caller = next(item for item in result["context"]["items"] if item["source"].get("symbol") == "checkout")
    edge = {"relation": "calls", "family": "structural", "direction": "in", "evidence": "shop/web.py:5"}
    assert (caller["witness"]["path"], caller["source"]["revision"]) == ([edge], "v1")


def test_two_manifests_with_different_revisions_give_different_paths(shop):
    asked = {"channels": WORDS, "graph": {"direction": "in", "relations": ["calls"], "hops": 1}}
    for manifest, caller in ((shop.production, "checkout"), ("head", "renew"), (None, "renew")):
        result = shop.recall("customer's money", manifest=manifest, **asked)
        assert first_steps(result, "charge_card") == {caller: ("calls", "in")}


@pytest.mark.parametrize(
    ("graph", "reached"),
    [
        ({"direction": "out"}, {"validate", "post_entry"}),
        ({"direction": "in"}, {"renew", "shop/pay.py", "runbook"}),
        ({"relations": ["calls"]}, {"validate", "post_entry", "renew"}),
        ({"relations": ["mentions"]}, {"runbook"}),
        ({"kind": "repository"}, {"validate", "renew", "shop/pay.py"}),
    ],
)
def test_direction_relations_and_kind_choose_the_neighbours(shop, graph, reached):
    scope = {"repositories": ["shop"]} if "kind" in graph else {}
    result = shop.recall("customer's money", channels=WORDS, graph={"hops": 1, **graph}, scope=scope)
    assert set(first_steps(result, "charge_card")) == reached


def test_a_document_leads_to_code_and_on_to_its_callers(shop):
    result = shop.recall("when payments fail", channels=WORDS, limit=20)
    paths = {i["source"].get("symbol"): i["witness"]["path"] for i in result["context"]["items"] if "witness" in i}
    assert [(step["relation"], step["direction"]) for step in paths["renew"]] == [("mentions", "out"), ("calls", "in")]
    assert "people" in names(result)
    assert names(shop.recall("when payments fail", channels=WORDS, graph={"kind": "knowledge"})) == [
        "runbook",
        "people",
    ]


def test_the_three_states_of_the_graph(shop):
    def state(query):
        graph, scope = {"kind": "repository"}, {"repositories": ["shop"]}
        return shop.recall(query, channels=WORDS, graph=graph, scope=scope)["graph"]["state"]

    assert [state("validate"), state("antarctica"), state("Dmitri")] == [
        "available",
        "no_neighbors",
        "no_eligible_anchors",
    ]


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ({"query": "charge_card", "channels": ["exact"]}, "charge_card"),
        ({"query": "shop/web.py", "channels": ["exact"], "limit": 1}, "shop:shop/web.py"),
        ({"query": "antarctica", "channels": ["lexical"]}, "deploy.yaml"),
        ({"query": "tables and chairs for a coffee house", "channels": ["semantic"]}, "README.md"),
        ({"exact": {"kind": "code", "id": "shop:shop/pay.py#validate"}}, "validate"),
    ],
)
def test_every_channel_finds_code_and_quotes_its_file(shop, asked, found):
    item = shop.recall(**asked)["context"]["items"][0]
    source = item["source"]
    text = texts_of(SHOP_LATER)[source["path"]]
    assert found in (source.get("symbol"), source["path"], source["id"])
    assert text.encode()[slice(*source["bytes"])].decode() == item["text"]
    assert "\n".join(text.split("\n")[source["lines"][0] - 1 : source["lines"][1]]) == item["text"]
    cited = {"source_id": source["id"], "revision": source["revision"], "bytes": source["bytes"]}
    evidence = ok(shop.post("evidence", cited))
    assert evidence["before"] + item["text"] + evidence["after"] == text


@pytest.mark.parametrize(
    ("asked", "field"),
    [
        ({"graph": {"kind": "repository"}}, "scope.repositories"),
        ({"graph": {"kind": "repository"}, "scope": {"repositories": ["nope"]}}, "graph.kind"),
        ({"scope": {"environment": "staging"}, "graph": {"kind": "combined"}}, "scope.environment"),
        ({"scope": {"environment": "staging", "repositories": ["shop"]}}, "scope.environment"),
        ({"manifest": "nope"}, "manifest"),
        ({"graph": {"kind": "combined"}, "knowledge_at": "2001-01-01"}, "graph.kind"),
    ],
)
def test_a_combination_that_cannot_work_is_refused_at_the_submit(shop, asked, field):
    assert problem(shop.submit("charge_card", **asked)) == (422, "invalid", field)


def test_evidence_never_comes_from_another_snapshot_of_the_same_revision(brain):
    def cite(path, revision):
        return brain.post("evidence", {"source_id": f"app:{path}", "revision": revision, "bytes": [0, 3]})

    first = publish(brain, "app", [{"path": "a", "text": "old"}, {"path": "b", "text": "own"}], "main")
    publish(brain, "app", [{"path": "a", "text": "new"}], "main")
    assert problem(cite("a", "main")) == (422, "invalid", "revision")
    assert [ok(cite(*at))["text"] for at in (("a", first["id"]), ("a", None), ("b", "main"))] == ["old", "new", "own"]


def test_deploying_a_tag_says_where_the_revisions_are_listed(shop):
    refused = shop.post("environments/staging/manifests", {"snapshots": [{"repository": "shop", "snapshot": "rc"}]})
    assert refused.json()["detail"].endswith("as its commit, so give a revision from `recallq repo list shop`.")


def test_an_environment_sees_no_code_but_its_own(shop):
    staging = {"environment": "staging"}
    assert problem(shop.submit("charge_card", manifest=shop.production, scope=staging))[2] == "manifest"
    assert names(shop.recall("charge_card", channels=["lexical"], scope=staging)) == ["runbook"]


def test_an_environment_without_a_manifest_still_recalls_and_explores_its_notes(shop):
    staging = {"environment": "staging"}
    result = shop.recall("charge_card", channels=WORDS, scope=staging)
    assert (result["graph"]["kind"], names(result)) == ("knowledge", ["runbook", "people"])
    assert graphs(shop, "views", start=["runbook"], scope=staging)["kind"] == "knowledge"


def test_a_symbol_with_more_callers_than_are_read_gives_a_bounded_partial_recall(brain):
    calls = [{"relation": "calls", "line": 1, "path": "hub.py", "symbol": "log_event"}]
    hub = {
        "path": "hub.py",
        "text": "def log_event(): ...",
        "symbols": [{"name": "log_event", "kind": "function", "lines": [1, 1]}],
    }
    symbols = [{"name": f"f{n}", "kind": "function", "lines": [n, n], "relations": calls} for n in range(1, 801)]
    publish(brain, "big", [hub, {"path": "a", "text": "x\n" * 800, "symbols": symbols}])
    brain.add({"id": "runbook", "text": "Silence `log_event` during an incident."})
    result = brain.recall("what calls log_event?", channels=WORDS, graph={"hops": 3})
    assert result["graph"]["neighbors"] <= 100
    assert result["coverage"]["partial"] and "graph_edges_limit" in result["coverage"]["reasons"]
    assert "runbook" in names(result)
