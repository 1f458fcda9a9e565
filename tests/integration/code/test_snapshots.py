import pytest

from tests.integration.code.shop import LEDGER, SHOP, SHOP_LATER, deploy, facts_of, graphs, names, publish, send
from tests.service import ok, problem
from tests.stack import wait_for

OF_BRAIN = "(SELECT id FROM brains WHERE name = %s)"
VECTORS = f"SELECT count(*) FROM vectors WHERE space_id IN (SELECT id FROM spaces WHERE brain_id = {OF_BRAIN})"


def revisions(brain, query="checkout", **options):
    result = brain.recall(query, channels=["lexical"], **options)
    return {item["source"]["revision"] for item in result["context"]["items"]}


def test_a_second_snapshot_embeds_only_what_changed(brain, database):
    publish(brain, "shop", SHOP)
    (before,) = database.execute(VECTORS, [brain.name]).fetchone()
    publish(brain, "shop", SHOP_LATER, "v2")
    assert database.execute(VECTORS, [brain.name]).fetchone() == (before + 2,)


def test_the_same_snapshot_again_changes_nothing_unless_it_reverts(brain, database):
    first = publish(brain, "shop", SHOP)
    (then,) = database.execute("SELECT clock_timestamp()").fetchone()
    epoch = ok(brain.get("status"))["epoch"]
    assert (publish(brain, "shop", SHOP), ok(brain.get("status"))["epoch"]) == (first, epoch)
    publish(brain, "shop", SHOP_LATER, "v2")
    assert (revisions(brain), revisions(brain, knowledge_at=then.isoformat())) == ({"v2"}, {"v1"})
    assert publish(brain, "shop", SHOP)["id"] == first["id"]
    assert revisions(brain) == {"v1"}
    page = ok(brain.get("repositories/shop/snapshots", limit=1))
    rest = ok(brain.get("repositories/shop/snapshots", after=page["next"]))
    assert [snapshot["revision"] for snapshot in page["items"] + rest["items"]] == ["v1", "v2"]


def test_a_snapshot_sent_in_parts_is_the_same_snapshot(brain):
    files = facts_of("shop", SHOP)
    parts = [ok(brain.post("repositories/shop/parts", {"files": some}))["id"] for some in (files[4:], files[2:4])]
    assert publish(brain, "shop", files[:2], parts=parts) == publish(brain, "shop", files)
    assert problem(send(brain, "other", files[:2], parts=parts)) == (422, "invalid", "parts")


@pytest.mark.parametrize(
    "files",
    [
        [{"path": "../a", "text": "x"}],
        [{"path": "a", "text": "x"}, {"path": "a", "text": "y"}],
        [{"path": "a", "text": "x", "symbols": [{"name": "f", "kind": "function", "lines": [1, 2]}]}],
        [{"path": "a", "text": "x", "relations": [{"relation": "calls", "line": 1, "path": "b"}]}],
    ],
)
def test_facts_that_do_not_hold_together_are_refused_whole(brain, files):
    status, _, field = problem(send(brain, "bad", files))
    assert (status, field[:5], ok(brain.get("repositories"))["items"]) == (422, "files", [])


def test_pruning_keeps_the_newest_and_what_a_manifest_lists(brain):
    ids = [publish(brain, "ledger", LEDGER, f"v{number}")["id"] for number in range(3)]
    manifest = deploy(brain, "production", ledger="v0")
    assert deploy(brain, "production", ledger=ids[0][:8]) == manifest
    assert ok(brain.post("repositories/ledger/prune", {"dry_run": True})) == {"snapshots": [ids[1]]}
    assert ok(brain.post("repositories/ledger/prune", {})) == {"snapshots": [ids[1]]}
    assert revisions(brain, "post_entry", manifest=manifest["id"]) == {"v0"}
    ok(brain.service.delete(brain.url("manifests", manifest["id"])))
    assert ok(brain.post("repositories/ledger/prune", {})) == {"snapshots": [ids[0]]}


def test_an_erased_repository_leaves_nothing_and_its_manifest_goes_on(brain, database):
    job = ok(send(brain, "shop", SHOP))
    brain.service.ended(job)
    publish(brain, "ledger", LEDGER)
    deploy(brain, "production", shop="v1", ledger="v1")
    ok(brain.service.delete(brain.url("repositories", "shop")))
    result = brain.recall("charge_card post_entry", scope={"environment": "production"})
    assert {item["source"]["repository"] for item in result["context"]["items"]} == {"ledger"}
    assert brain.service.ended(ok(brain.service.get(f"/v1/jobs/{job['id']}")))["error"]["code"] == "result_erased"
    assert ok(brain.get("graphs", environment="production", kind="combined"))["graphs"][0]["left_out"] == [
        "1 erased snapshot"
    ]
    ok(brain.service.delete(brain.url("repositories", "ledger")))
    wait_for(lambda: not ok(brain.get("status"))["background"], "the purge")
    for table in ("items", "postings", "snapshots"):
        assert not database.execute(f"SELECT FROM {table} WHERE brain_id = {OF_BRAIN}", [brain.name]).rowcount
    assert database.execute(VECTORS, [brain.name]).fetchone() == (0,)
    for table in ("code_edges", "code_names"):
        assert not database.execute(f"SELECT FROM {table} WHERE snapshot_id NOT IN (SELECT id FROM snapshots)").rowcount


def test_a_pinned_token_neither_sees_nor_steps_on_nor_replaces_what_is_outside_its_scope(brain):
    publish(brain, "shop", SHOP)
    publish(brain, "ledger", LEDGER, scope={"project": "finance"})
    pinned = brain.as_token("writer", scope={"project": "web"})
    assert "post_entry" in names(brain.recall("customer's money"))
    assert "post_entry" not in names(pinned.recall("customer's money"))
    assert graphs(pinned, "paths", start="checkout", end="post_entry")["reasons"] == ["not_found: end"]
    assert [repository["name"] for repository in ok(pinned.get("repositories"))["items"]] == ["shop"]
    assert "ledger" not in pinned.get("graphs").text + pinned.get("manifests/head").text
    assert problem(send(pinned, "shop", SHOP_LATER))[0] == 403
    assert [pinned.service.delete(pinned.url("repositories", name)).status_code for name in ("shop", "ledger")] == [
        403,
        404,
    ]
    assert problem(pinned.post("environments/production/manifests", {"snapshots": [{"repository": "shop"}]}))[0] == 403


def test_snapshots_become_the_newest_in_the_order_of_their_submits(brain, database):
    publish(brain, "shop", SHOP, "v0")
    with database.transaction():
        # Holding the brain's turn keeps both jobs from starting until the quick one has been submitted too.
        database.execute(f"SELECT FROM turns WHERE brain_id = {OF_BRAIN} FOR UPDATE", [brain.name])
        large = [{"path": f"{n}.txt", "text": f"checkout {n}" + " " * 200_000} for n in range(8)]
        bodies = [{"revision": "v1", "files": large}, {"revision": "v2", "files": facts_of("shop", SHOP)}]
        jobs = [ok(brain.post("repositories/shop/snapshots", body)) for body in bodies]
    assert [brain.service.ended(job)["status"] for job in jobs] == ["succeeded"] * 2
    assert revisions(brain) == {"v2"}
