"""The hook against the real service, with events and transcripts that these tests write."""

import io
import json
import shutil
import subprocess

import pytest

from recallq.hooks import events
from recallq.hooks.hosts import HOSTS
from recallq.hooks.projects import project_of
from tests.coding_agents import ClaudeCode, Codex, repository
from tests.service import ok
from tests.uploading import fill, stored

DECISION = "Which queue do we use for invoices?", "We use RabbitMQ for the invoices queue, because Kafka lost messages."
QUESTION = "Which queue do we use for invoices, and why?"


@pytest.fixture
def hook(environment, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    for host in HOSTS.values():
        monkeypatch.delenv(host.variable, raising=False)
    monkeypatch.setattr(events, "PATIENCE_SECONDS", 30)

    def run(session, name, *arguments, **fields):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(session.event(name, **fields))))
        events.main(session.host, list(arguments))
        return json.loads(capsys.readouterr().out or "{}")

    return run


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "work/shop")


@pytest.fixture
def logs(tmp_path):
    return tmp_path / ".claude/projects"


def context(answer):
    assert "systemMessage" not in answer
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def conversations(brain):
    """Once every write is searchable."""
    for job in ok(brain.service.get("/v1/fleet/jobs", params={"brain": brain.name}))["items"]:
        brain.service.ended(job)
    return [stored(brain, source["id"]) for source in ok(brain.get("sources"))["items"] if source["kind"] != "document"]


def said(brain):
    return sorted([message["text"] for message in source["messages"]] for source in conversations(brain))


@pytest.mark.parametrize("Host", [ClaudeCode, Codex])
def test_a_turn_is_recalled_in_later_conversations_when_it_is_relevant(brain, hook, shop, logs, Host):
    first, later = Host(logs, shop).turn(*DECISION), Host(logs, shop / "src")
    assert hook(later, "SessionStart") == {}
    assert hook(first, "Stop", last_assistant_message=DECISION[1]) == {}
    assert said(brain) == [list(DECISION)]
    brain.add({"text": "Never push on Fridays.", "standing": True, "scope": {"project": project_of(shop)}})
    opening = context(hook(later, "SessionStart"))
    assert "> Never push on Fridays." in opening and "RabbitMQ" in opening
    recalled = context(hook(later, "UserPromptSubmit", prompt=QUESTION))
    assert "RabbitMQ" in recalled and "Fridays" not in recalled
    assert hook(later, "UserPromptSubmit", prompt="Make the footer's logo blue.") == {}
    assert hook(first, "UserPromptSubmit", prompt=QUESTION) == {}
    later.turn(f"{recalled}\nThanks.", "Welcome.")
    hook(later, "Stop")
    assert said(brain) == [["Thanks.", "Welcome."], list(DECISION)]


def test_a_project_sees_its_own_code_and_nothing_of_another_or_of_none(brain, hook, recallq, shop, logs, tmp_path):
    twin = fill(tmp_path / "other/shop", {"pay.py": 'def refund_order(order):\n    """Refund an order by card."""\n'})
    hook(ClaudeCode(logs, shop).turn(*DECISION), "Stop")
    brain.add({"text": "Another team uses Pulsar for the invoices queue.", "standing": True})
    assert recallq(f"repo add {twin} --name unscoped").code == 0
    session, about_code = ClaudeCode(logs, twin), "How does refund_order refund an order?"
    assert hook(session, "SessionStart") == {}
    assert [hook(session, "UserPromptSubmit", prompt=prompt) for prompt in (QUESTION, about_code)] == [{}, {}]
    assert recallq(f"repo add {twin} --project {recallq(f'hook project {twin}').out}").code == 0
    assert "def refund_order" in context(hook(session, "UserPromptSubmit", prompt=about_code))
    assert hook(session, "SessionStart") == {}
    session.turn("Look at the other shop.", "I am there.")
    assert hook(session, "UserPromptSubmit", prompt=QUESTION, cwd=str(shop)) == {}


def test_turns_from_an_outage_are_stored_at_any_later_event(brain, hook, shop, logs, monkeypatch, tmp_path):
    session = ClaudeCode(logs, shop)
    with monkeypatch.context() as down:
        down.delenv("RECALLQ_URL")
        down.delenv("RECALLQ_TOKEN")
        for number in "12":
            assert hook(session.turn(f"Step {number}", "Done."), "Stop", last_assistant_message="Done.") == {}
    assert hook(Codex(logs, tmp_path / "elsewhere"), "SessionStart") == {}
    assert said(brain) == [["Step 1", "Done.", "Step 2", "Done."]]
    assert conversations(brain)[0]["scope"]["project"] == project_of(shop)


def test_a_late_reply_a_copy_and_add_double_nothing_and_bring_back_nothing_erased(brain, hook, recallq, shop, logs):
    session = ClaudeCode(logs, shop / "src")
    session.say("user", "My salary is 90.\ud800\0")
    assert hook(session, "Stop", last_assistant_message="Noted.") == {}
    assert said(brain) == [["My salary is 90.\ufffd\ufffd", "Noted."]]
    session.say("assistant", "Noted.")
    shutil.copy(session.path, logs / "copy.jsonl")
    assert recallq(f"add {logs}").out == "2 unchanged.\n"
    [source] = conversations(brain)
    ok(brain.service.delete(brain.url("messages", source["messages"][0]["id"]), params={"source_id": source["id"]}))
    assert "1 of its messages were erased earlier" in recallq(f"add {logs}").err
    assert said(brain) == [["Noted."]]
    ok(brain.service.delete(brain.url("sources", source["id"])))
    shutil.rmtree(shop)
    assert "erased earlier" in recallq(f"add {logs}").out
    assert hook(session, "Stop", transcript_path=str(logs / "copy.jsonl")) == {}
    assert said(brain) == []
    assert recallq(f"add {session.path} --revive").out == "1 added.\n"


def test_add_gives_each_transcript_its_project_and_leaves_out_the_hosts_other_files(brain, hook, recallq, shop, logs):
    one, two = ClaudeCode(logs, shop).turn(*DECISION), Codex(logs, shop.parent).turn("Hi", "Hello")
    ClaudeCode(logs / one.id / "subagents", shop).say("user", "Search.", isSidechain=True)
    fill(logs, {f"{one.id}/tool-results/1.txt": "a long log", "memory/MEMORY.md": "Of one project."})
    assert recallq(f"add {logs} --sync").out.endswith("2 added, 3 skipped.\n")
    projects = {source["metadata"]["agent_session"]: source["scope"]["project"] for source in conversations(brain)}
    assert projects == {one.id: project_of(shop), two.id: project_of(shop.parent)}
    assert hook(one.turn("And then?", "Tests."), "Stop") == {}
    assert said(brain) == [["Hi", "Hello"], [*DECISION, "And then?", "Tests."]]


def test_a_message_with_a_secret_is_left_out_and_the_user_is_told(brain, hook, recallq, shop, logs):
    session = ClaudeCode(logs, shop).turn("Use ghp_" + "aB3" * 12, "Do not paste tokens.")
    assert "a GitHub token" in hook(session, "Stop")["systemMessage"]
    assert "a GitHub token" in recallq(f"add {logs}").err
    assert said(brain) == [["Do not paste tokens."]]


def test_in_a_brain_with_users_the_hook_needs_one_and_sees_no_other(brain, hook, recallq, shop, logs):
    session = ClaudeCode(logs, shop).turn(*DECISION)
    assert hook(session, "Stop", "--user-id=ana") == {}
    assert said(brain) == [list(DECISION)]
    openings = [context(hook(ClaudeCode(logs, shop), "SessionStart", f"--user-id={user}")) for user in ("ana", "ben")]
    assert ["RabbitMQ" in opening for opening in openings] == [True, False]
    assert "user_id" in hook(ClaudeCode(logs, shop).turn("Hi", "Hello"), "Stop")["systemMessage"]
    assert "--user-id" in recallq("hook install codex").err
    ok(brain.service.delete(brain.url("users", "ana")))
    assert "erased earlier" in recallq(f"add {session.path} --user-id ana").out
    assert hook(session.turn("Back.", "Welcome."), "Stop", "--user-id=ana") == {}
    assert said(brain) == [["Back.", "Welcome."]]


def test_a_transcript_that_is_refused_is_named_once_and_holds_up_no_other(brain, hook, client, shop, logs, monkeypatch):
    pinned = client.create_token("shop", {brain.name: "writer"}, scope={"project": project_of(shop)})
    monkeypatch.setenv("RECALLQ_TOKEN", pinned.token)
    outside = Codex(logs, shop.parent).turn("Hi", "Hello")
    assert f"{outside.path} was not stored" in hook(outside, "Stop")["systemMessage"]
    assert hook(Codex(logs, shop).turn(*DECISION), "Stop") == {}
    assert said(brain) == [list(DECISION)]


def test_the_installed_hook_acts_with_a_pinned_writers_token_until_it_is_uninstalled(
    client, hook, recallq, shop, logs, tmp_path
):
    def live():
        return [token for token in client.tokens() if client.brain in token.roles and not token.revoked_at]

    assert recallq("hook install codex").code == 0
    session, settings = Codex(logs, shop), tmp_path / ".codex/hooks.json"
    command = json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert (
        subprocess.run(command, shell=True, input=session.event("Stop"), capture_output=True, check=True).stdout == b""
    )
    for _ in range(2):
        hook(session.turn("Hi", "Hello"), "Stop")
    [token] = live()
    assert (token.roles, token.scope.project, token.fleet_admin) == ({client.brain: "writer"}, project_of(shop), False)
    client.revoke_token(token.id)
    assert hook(session.turn("Hi", "Hello"), "Stop") == {}
    assert len(live()) == 1
    assert recallq("hook uninstall codex").code == 0
    assert (live(), json.loads(settings.read_text())) == ([], {})
