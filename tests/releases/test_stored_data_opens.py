"""A home folder, an archive and a backup that a release wrote open whole with today's code."""

import subprocess
from functools import partial

import psycopg
import pytest

from recallq import Client
from recallq_shared.access.scopes import SINGLE
from recallq_shared.text import ANALYSER_VERSION, CUTTER_VERSION
from tests.releases.conftest import ERASED, RELEASES, ROOT, UNFINISHED, database_url
from tests.service import Brain, Service, cited, ok
from tests.stack import wait_for

pytestmark = pytest.mark.timeout(900)

STORED = ("versions", "revisions", "snapshots", "manifests", "evidence", "retention", "users", "standing")
IN_NO_ARCHIVE = ("tasks", "extraction")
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
    if held.get("retention"):
        assert [any(word in text for text in held["standing"]) for word in ("Welsh", "birch")] == [True, True]
    assert (held["followed_up"], held["call_edges"], held["command_line"]) == (True, 1, "results")


def cut_to(value, shape):
    """`value` without the fields that `shape` lacks, which a later release is free to add."""
    if isinstance(value, dict) and isinstance(shape, dict):
        return {name: cut_to(value[name], shape[name]) for name in shape if name in value}
    if isinstance(value, list) and isinstance(shape, list) and len(value) == len(shape):
        return list(map(cut_to, value, shape))
    return value


def without_nulls(value):
    """Today's replies leave out the dimensions that a scope does not have."""
    if isinstance(value, dict):
        return {name: without_nulls(inner) for name, inner in value.items() if inner is not None or name not in SINGLE}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def assert_holds(upgrade, service, brain, parts):
    held = upgrade.today.run("program.py", service, "read", brain, "--upgraded")
    expected = without_nulls({part: upgrade.held[part] for part in parts if part in upgrade.held})
    assert cut_to(held, expected) == expected
    assert_answers(held)


def wait_until_upgraded(service, home, brain):
    with psycopg.connect(database_url(home), autocommit=True) as database:
        current = "SELECT FROM brains WHERE name = %s AND analyser = %s AND cutter = %s"
        versions = [brain, ANALYSER_VERSION, CUTTER_VERSION]
        wait_for(lambda: database.execute(current, versions).rowcount, "today's analyser and cutter", 120, 0.2)

    def jobs():
        """The index that was replaced is kept for two minutes, for recalls in flight. Nothing waits for that."""
        return ok(service.get(f"/v1/brains/{brain}/status"))["background"].keys() - {"drop_generations"}

    wait_for(lambda: not jobs(), "its jobs", 120, 0.2)


def test_a_released_home_answers_at_once_and_holds_everything_after_its_upgrade(upgrade):
    assert_answers(upgrade.held)
    assert "runbook" in cited(Brain(upgrade.service, "old").recall("who approves vault changes?"))
    profile = partial(Brain(upgrade.service, "old").recall, profile=True, scope={"user_id": "ana"})
    assert "m1" in cited(early := profile()) or early["coverage"]["reasons"] == ["profile_rebuilding"]
    wait_until_upgraded(upgrade.service, upgrade.folder / "home", "old")
    assert_holds(upgrade, upgrade.service, "old", STORED + IN_NO_ARCHIVE)
    assert "m1" in cited(profile())


def test_a_released_backup_is_restored_whole(upgrade):
    backup, home = upgrade.folder / "old.backup", upgrade.folder / "restored"
    if "recallq backup" not in upgrade.surface["accepts"]:
        pytest.skip("This release makes no backups.")
    upgrade.today.command("restore", backup, "--home", home)
    with upgrade.today.up(home) as service:
        wait_until_upgraded(service, home, "old")
        assert_holds(upgrade, service, "old", STORED + IN_NO_ARCHIVE)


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
    assert cited(brain.recall("night ferry", limit=1, scope=UNFINISHED["scope"])) == [UNFINISHED["id"]]
    assert cited(brain.recall("high tide", limit=1)) == ["tides.md"]


def test_an_erasure_that_a_release_began_is_finished(upgrade, database):
    wait_for(
        lambda: not ok(Brain(upgrade.service, "interrupted").get("status"))["background"].get("purge"), "the purge"
    )
    left = "SELECT FROM versions WHERE text = %(text)s UNION ALL SELECT FROM items WHERE text = %(text)s"
    assert database.execute(left, {"text": ERASED}).rowcount == 0


def test_a_released_archive_imports_whole_and_takes_new_writes(upgrade):
    url, token = str(upgrade.service.base_url), upgrade.service.headers["Authorization"].split()[1]
    with Client(url, token, brain="imported") as client, (upgrade.folder / "old.recallq").open("rb") as archive:
        client.import_archive(archive)
        wait_until_upgraded(upgrade.service, upgrade.folder / "home", "imported")
        assert_holds(upgrade, upgrade.service, "imported", STORED)
        more = [{"id": "m3", "text": "The leeks are in."}]
        assert client.append("chat-ana", more, scope={"user_id": "ana"}).version == 3
        assert client.recall("leeks", limit=1, scope={"user_id": "ana"}).context.items[0].source.message_id == "m3"


def test_no_released_migration_has_been_edited():
    for release in RELEASES:
        command = ["git", "diff", "--name-only", "--diff-filter=MDR", release, "--", "*/migrations/*.sql"]
        assert subprocess.check_output(command, cwd=ROOT, text=True) == ""
