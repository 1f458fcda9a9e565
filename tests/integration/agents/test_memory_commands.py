import stat

import pytest

from tests.integration.agents.test_mcp import connected
from tests.service import cited, ok


def test_a_claim_is_proposed_reviewed_revised_and_erased_from_the_command_line(recallq, brain):
    brain.add({"id": "runbook", "text": "Café notes.\nVault listens on\nport 8200."})
    assert recallq("claim propose Vault port 8200").code == 2
    assert "does not hold" in recallq("claim propose Vault port 8200 -s runbook -q 'port 9'").err

    claim = recallq("claim propose Vault port 8200 -s runbook -q 'on port 8200' --valid-from 2020-01-01 --json").json()
    id = claim["id"]

    assert claim["supports"][0]["excerpt"] == "on\nport 8200"
    assert "revision 2: accepted" in recallq(f"claim review {id} accepted").out
    assert "newest revision is 2" in recallq(f"claim withdraw {id} --revision 1").err
    assert "verified" in recallq(f"claim operational {id} verified --environment prod").out
    revised = recallq(f"claim revise {id} --value 9200 --valid-from '' --json").json()
    assert (revised["value"], revised["valid_from"], revised["review"]) == ("9200", None, "proposed")
    assert "on port 8200" in recallq(f"claim show {id}").out
    assert len(recallq(f"claim history {id}").out.splitlines()) == 5
    assert id in recallq("claim list --review proposed --source runbook").out
    assert "--yes" in recallq(f"erase claim {id}").err
    assert recallq(f"erase claim {id} --yes --wait").code == 0
    assert recallq("claim list --json").json() == []


def test_a_brain_is_exported_erased_and_imported_from_the_command_line(recallq, brain, tmp_path):
    brain.add({"id": "a", "text": "The vault is blue."})
    file = tmp_path / "brain.jsonl.gz"

    assert recallq(f"export {file}").code == 0

    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "--force" in recallq(f"export {file}").err
    assert recallq(f"export {tmp_path}/none.gz --brain none").code != 0
    assert [path.name for path in tmp_path.iterdir()] == [file.name]
    assert "erase this one first" in recallq(f"import {file}").err
    assert recallq(f"erase brain {brain.name} --yes").code == 0
    assert recallq(f"import {file} --json").json()["sources"] == 1
    assert cited(brain.recall("vault")) == ["a"]
    assert recallq("erase source a --yes --wait").code == 0
    assert "purge" not in ok(brain.get("status"))["background"]


@pytest.mark.anyio
async def test_a_model_proposes_a_claim_on_a_hit_and_recalls_by_mode(brain):
    brain.add(
        {"id": "mine", "text": "Vault listens on 8200."}, {"id": "theirs", "text": "x", "scope": {"user_id": "u2"}}
    )
    statement = {"subject": "Vault", "predicate": "listens on", "value": "8200"}
    async with connected(brain, user_id="u1") as model:
        [hit] = (await model.call("recall", query="Vault"))["hits"]
        assert "Store it first" in await model.refused("propose_claim", **statement, supports=[{"source_id": "theirs"}])

        claim = await model.call(
            "propose_claim", **statement, supports=[{"source_id": "mine", "bytes": hit["source"]["bytes"]}]
        )

        assert (await model.call("recall", query="Vault", mode="strict_accepted"))["status"] == "insufficient_support"
        assert (
            ok(brain.post(f"claims/{claim['id']}/review", {"decision": "accepted", "revision": 1}))["scope"]["user_id"]
            == "u1"
        )
        [hit] = (await model.call("recall", query="Vault", mode="strict_accepted"))["hits"]
        assert hit["claim"]["review"] == "accepted"
