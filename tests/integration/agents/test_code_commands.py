import networkx as nx
import pytest

from recallq.wire.code import NewSnapshot
from tests.integration.agents.test_mcp import connected
from tests.integration.code.shop import LEDGER, SHOP, SHOP_LATER, deploy, publish, texts_of
from tests.unit.code.test_reading import commit, git


def committed(folder, files):
    for path in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    return commit(folder, **texts_of(files))


def test_from_git_to_a_path_through_what_is_deployed(recallq, tmp_path):
    shop, ledger = tmp_path / "the shop", tmp_path / "ledger"
    first = committed(shop, SHOP)
    committed(shop, SHOP_LATER | {".env": "KEY=1", "bad.py": "def ("})
    committed(ledger, LEDGER)
    assert "--name" in recallq(f"repo add '{shop}'").err
    assert recallq(f"repo add '{shop}' --name shop --revision HEAD~1 --json").json()["revision"] == first
    said = recallq(f"repo add '{shop}' --name shop").out
    assert ".env: looks like a secret" in said and "bad.py: syntax error on line 1" in said
    assert recallq(f"repo add {ledger}").code == 0

    assert recallq("repo deploy production shop@0000000").code == 2
    recallq(f"repo deploy production shop@{first[:7]}")
    manifest = recallq("repo deploy production ledger --state observed --json").json()
    assert [(entry["repository"], entry["state"]) for entry in manifest["snapshots"]] == [
        ("ledger", "observed"),
        ("shop", "desired"),
    ]
    assert manifest["id"] in recallq("repo manifests").out
    assert "checkout" in recallq("ask 'what calls charge_card?' --environment production").out
    route = recallq(f"graph path checkout post_entry --direction out --manifest {manifest['id']}").out
    assert [step.split()[1] for step in route.splitlines()] == [
        "shop:shop/web.py#checkout",
        "shop:shop/pay.py#charge_card",
        "ledger:ledger/book.py#post_entry",
    ]
    assert "#renew" in recallq(f"graph explore charge_card --graphml {tmp_path / 'view.graphml'}").out
    assert "code:shop:shop/web.py#renew" in nx.read_graphml(tmp_path / "view.graphml")
    assert recallq("graph explore no_such_thing").code == 5
    assert recallq("graph verify").out.count("ready") == 5
    assert f"production ({manifest['id']})" in recallq("graph status").out
    assert recallq("repo prune shop").out == "Every snapshot is in use.\n"
    assert recallq("repo erase shop --yes").code == 0
    assert [snapshot["repository"] for snapshot in recallq("repo list --json").json()] == ["ledger"]


def test_the_client_sends_a_large_snapshot_in_parts(client):
    # Padding that is not embedded makes each file fill a part.
    files = [{"path": f"{name}.txt", "text": name + " " * 2_500_000} for name in ("alpha", "beta")]
    assert client.publish("large", NewSnapshot(revision="v1", files=files)).files == 2
    assert [item.text for item in client.recall("alpha", channels=["lexical"]).context.items] == ["alpha"]


@pytest.mark.anyio
async def test_a_model_explores_within_its_connections_scope(brain):
    publish(brain, "shop", SHOP)
    publish(brain, "ledger", LEDGER)
    deploy(brain, "production", shop="v1", ledger="v1")
    publish(brain, "shop", SHOP_LATER, "v2")
    async with connected(brain, repositories="shop") as model:
        view = await model.call("explore_graph", start=["charge_card"], relations=["calls"], environment="production")
        assert {vertex["label"] for vertex in view["vertices"]} == {"charge_card", "validate", "checkout"}
        assert "- checkout -calls-> charge_card (" in model.read
        assert "\n> take(cart.total)\n" in model.read
        [path] = (await model.call("find_path", start="renew", end="validate", direction="out"))["paths"]
        assert [edge["relation"] for edge in path["edges"]] == ["calls", "calls"]
        assert path["edges"][0]["code"] == "take(plan.price)"
        assert "scope_conflict" in await model.refused("explore_graph", repositories=["ledger"])
