import pytest

from tests.integration.code.shop import RUNBOOK, SHOP, graphs, names, publish
from tests.service import ok, problem
from tests.stack import wait_for

BRAIN = "(SELECT id FROM brains WHERE name = %s)"
SNAPSHOT = f"(SELECT id FROM snapshots WHERE brain_id = {BRAIN})"


def states(report):
    return {graph["kind"]: graph["state"] for graph in report["graphs"]}


@pytest.fixture
def filled(brain):
    brain.add(RUNBOOK)
    publish(brain, "shop", SHOP)
    return brain


@pytest.mark.parametrize(
    ("harm", "kind", "state"),
    [
        (f"UPDATE code_edges SET target = start WHERE line = 6 AND snapshot_id = {SNAPSHOT}", "repository", "damaged"),
        (f"DELETE FROM code_names WHERE snapshot_id = {SNAPSHOT}", "repository", "missing"),
        (f"DELETE FROM postings WHERE term = '@orla quennell' AND brain_id = {BRAIN}", "knowledge", "damaged"),
    ],
)
def test_damage_is_found_refuses_recalls_and_is_mended_by_a_rebuild(filled, database, harm, kind, state):
    before = filled.recall("what calls charge_card?")["context"]
    assert set(states(graphs(filled, "verifications")).values()) == {"ready"}
    assert database.execute(harm, [filled.name]).rowcount
    sound = {"knowledge": "ready", "repository": "ready", "combined": "ready"}
    assert states(graphs(filled, "verifications")) == sound | {kind: state, "combined": state}
    # Refused at the submit, so no stage has run and no embedding is paid for.
    refusal = filled.submit("what calls charge_card?")
    assert problem(refusal)[:2] == (409, "graph_unavailable") and "recallq graph rebuild" in refusal.text
    assert names(filled.recall("antarctica", channels=["lexical"])) == ["deploy.yaml"]
    rebuilt = graphs(filled, "rebuilds")
    assert states(rebuilt) == states(graphs(filled, "verifications")) == sound
    assert [graph["generation"] for graph in rebuilt["graphs"]] == [2, 2, 3]
    assert filled.recall("what calls charge_card?")["context"] == before


def test_a_stale_graph_still_serves(filled, database):
    database.execute(f"UPDATE code_graphs SET analyser = 0 WHERE snapshot_id = {SNAPSHOT}", [filled.name])
    assert states(ok(filled.get("graphs", repository="shop"))) == {"repository": "stale"}
    assert "checkout" in names(filled.recall("what calls charge_card?"))


def test_the_old_generation_serves_until_the_swap_and_writes_go_on(filled, database):
    with database.transaction():
        # What keeps two builds of one graph apart holds this one up.
        database.execute(f"SELECT pg_advisory_xact_lock(1668244581, {SNAPSHOT}::integer)", [filled.name])
        job = ok(filled.post("graphs/rebuilds", {}))
        report = ok(filled.get("graphs"))["graphs"]
        assert {(graph["state"], graph["usable"], graph["generation"]) for graph in report} == {("building", True, 1)}
        assert "checkout" in names(filled.recall("what calls charge_card?"))
        added = ok(filled.post("sources", {"sources": [{"id": "late", "text": "Orla Quennell keeps bees."}]}))
    assert [filled.service.ended(each)["status"] for each in (job, added)] == ["succeeded"] * 2
    assert names(filled.recall("bees", channels=["lexical"])) == ["late"]
    assert states(graphs(filled, "verifications", kind="knowledge")) == {"knowledge": "ready"}


def test_a_new_language_is_a_new_generation_and_the_old_one_is_dropped(brain, database):
    brain.add({"id": "a", "text": "Les chevaux mangeaient."})
    assert names(brain.recall("cheval", channels=["lexical"])) == []
    ok(brain.service.patch(brain.path, json={"language": "french"}))
    wait_for(lambda: ok(brain.service.get(brain.path))["language"] == "french", "the rebuild")
    assert names(brain.recall("cheval", channels=["lexical"])) == ["a"]

    def dropped():
        due = """payload = payload || '{"at": "2001-01-01T00:00:00Z"}', due_at = now()"""
        database.execute(f"UPDATE jobs SET {due} WHERE kind = 'drop_generations' AND brain_id = {BRAIN}", [brain.name])
        held = database.execute(f"SELECT DISTINCT generation FROM descriptions WHERE brain_id = {BRAIN}", [brain.name])
        return held.fetchall() == [(2,)]

    wait_for(dropped, "the old generation to go", interval=0.5)


def test_only_an_admin_rebuilds(brain):
    assert problem(brain.as_token("writer").post("graphs/rebuilds", {}))[0] == 403
