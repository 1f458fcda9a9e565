"""A home folder and an archive that a release wrote open whole with today's code."""

import subprocess

import psycopg
import pytest

from recallq import Client
from recallq_deploy.home import Home
from recallq_deploy.postgres import Postgres
from recallq_shared.text import ANALYSER_VERSION, CUTTER_VERSION
from tests.releases.conftest import RELEASES, ROOT, UNFINISHED
from tests.service import Brain, Service, cited, ok
from tests.stack import wait_for

pytestmark = pytest.mark.timeout(900)

STORED = ("versions", "revisions", "snapshots", "manifests", "evidence")
FOUND = {
    "newest version": "Ingrid approves vault changes.",
    "earlier version": "Marek approves vault changes.",
    "by meaning": "I am allergic to peanuts.",
    "appended": "I got an allotment.",
    "file": "Parental leave lasts sixteen weeks.",
    "claim": "Ingrid",
    "code": "def add_vat(net):",
}


def assert_answers(held):
    """The ranking may change from one release to the next, so this asks only that the evidence is found."""
    answers = {name: "\n".join(texts) for name, texts in held["answers"].items()}
    assert [name for name, text in FOUND.items() if text not in answers[name]] == []
    assert "Marek" not in answers["newest version"]
    assert "wasps" not in answers["by meaning"]
    assert answers["erased"] == ""
    assert (held["followed_up"], held["call_edges"], held["command_line"]) == (True, 1, "results")


def cut_to(value, shape):
    """`value` without the fields that `shape` lacks, which a later release is free to add."""
    if isinstance(value, dict) and isinstance(shape, dict):
        return {name: cut_to(value[name], shape[name]) for name in shape if name in value}
    if isinstance(value, list) and isinstance(shape, list) and len(value) == len(shape):
        return list(map(cut_to, value, shape))
    return value


def assert_holds(upgrade, brain, parts):
    held = upgrade.today.run("program.py", upgrade.service, "read", brain)
    expected = {part: upgrade.held[part] for part in parts}
    assert cut_to(held, expected) == expected
    assert_answers(held)


def wait_until_upgraded(upgrade, brain):
    with psycopg.connect(Postgres(Home(upgrade.folder / "home").data).url(), autocommit=True) as database:
        current = "SELECT FROM brains WHERE name = %s AND analyser = %s AND cutter = %s"
        versions = [brain, ANALYSER_VERSION, CUTTER_VERSION]
        wait_for(lambda: database.execute(current, versions).rowcount, "today's analyser and cutter", 120, 0.2)

    def jobs():
        """The index that was replaced is kept for two minutes, for recalls in flight. Nothing waits for that."""
        return ok(upgrade.service.get(f"/v1/brains/{brain}/status"))["background"].keys() - {"drop_generations"}

    wait_for(lambda: not jobs(), "its jobs", 120, 0.2)


def test_a_released_home_answers_at_once_and_holds_everything_after_its_upgrade(upgrade):
    assert_answers(upgrade.held)
    assert "runbook" in cited(Brain(upgrade.service, "old").recall("who approves vault changes?"))
    wait_until_upgraded(upgrade, "old")
    assert_holds(upgrade, "old", (*STORED, "tasks"))


def test_released_tokens_keep_their_pins_and_their_revocations(upgrade):
    url = str(upgrade.service.base_url)
    with Service(url, upgrade.tokens["ana"]) as ana, Service(url, upgrade.tokens["bo"]) as revoked:
        found = {item["source"]["id"] for item in Brain(ana, "old").recall("allergic")["context"]["items"]}
        assert found & {"chat-ana", "chat-bo"} == {"chat-ana"}
        assert revoked.get("/v1/me").status_code == 401
    logged = ok(upgrade.service.get("/v1/audit?brain=old"))["items"]
    assert {"brain.create", "token.create", "token.revoke", "source.erase"} <= {entry["action"] for entry in logged}


def test_writes_that_a_release_acknowledged_and_did_not_finish_become_searchable(upgrade):
    assert [upgrade.service.ended(job)["status"] for job in upgrade.unfinished_jobs] == ["succeeded", "succeeded"]
    brain = Brain(upgrade.service, "interrupted")
    assert cited(brain.recall("night ferry", limit=1)) == [UNFINISHED["id"]]
    assert cited(brain.recall("high tide", limit=1)) == ["tides.md"]


def test_a_released_archive_imports_whole_and_takes_new_writes(upgrade):
    url, token = str(upgrade.service.base_url), upgrade.service.headers["Authorization"].split()[1]
    with Client(url, token, brain="imported") as client, (upgrade.folder / "old.recallq").open("rb") as archive:
        client.import_archive(archive)
        wait_until_upgraded(upgrade, "imported")
        assert_holds(upgrade, "imported", STORED)
        more = [{"id": "m3", "text": "The leeks are in."}]
        assert client.append("chat-ana", more, scope={"user_id": "ana"}).version == 3
        assert client.recall("leeks", limit=1).context.items[0].source.message_id == "m3"


def test_no_released_migration_has_been_edited():
    for release in RELEASES:
        command = ["git", "diff", "--name-only", "--diff-filter=MDR", release, "--", "*/migrations/*.sql"]
        assert subprocess.check_output(command, cwd=ROOT, text=True) == ""
