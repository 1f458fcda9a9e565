import json
import stat

import pytest

from recallq.connection import Connection
from tests.stack import free_port


def test_ask_shows_each_items_source_lines_channels_and_path(recallq, bridged):
    out = recallq("ask who leads the owner of the billing service --channels exact,graph").out
    assert ". billing  Billing service · line 1  [exact" in out
    assert "│ The Kestrel Team is led by Imogen Achebe." in out
    assert 'path: billing -[mentions "' in out


def test_ask_json_prints_the_result_as_the_service_sent_it(recallq, bridged):
    bridged.recall("who owns billing", reference_time="2026-01-01")
    sent = bridged.recall("who owns billing", reference_time="2026-01-01")
    printed = recallq("ask - --json --reference-time 2026-01-01", stdin="who owns billing\n").json()
    assert printed["context"] == sent["context"]
    assert printed.keys() == sent.keys()


def test_the_filters_of_ask_reach_the_service(recallq, brain):
    labels = {"text": "The launch date.", "occurred_at": "2026-03-02", "metadata": {"tier": 1, "team": "7"}}
    brain.add(
        {**labels, "id": "wanted", "scope": {"project": "atlas", "areas": ["web"]}},
        {**labels, "id": "project", "scope": {"project": "borei"}},
        {**labels, "id": "area", "scope": {"areas": ["ops"]}},
        {**labels, "id": "date", "occurred_at": "2025-03-02"},
        {**labels, "id": "tier", "metadata": {"tier": "1", "team": "7"}},
    )
    filters = "--project atlas --area web --occurred-from 2026-01-01 --metadata tier:=1 --metadata team=7"
    [item] = recallq(f"ask launch {filters} --include-metadata team --json").json()["context"]["items"]
    assert (item["source"]["id"], item["source"]["metadata"]) == ("wanted", {"team": "7"})


def test_explain_lists_the_candidates(recallq, bridged):
    assert "SCORE" in recallq("ask billing --explain").out


def test_the_printed_follow_up_command_runs(recallq, bridged):
    first = recallq("ask 'who owns billing' --channels lexical -n 1 --iterative").out
    command = first.rpartition("To go on: recallq ")[2].replace('"QUERY"...', "'Kestrel Team led'")
    assert "1. kestrel" in recallq(command).out


@pytest.mark.parametrize(
    "command", ["ask alarm", "ask alarm --json", "ask alarm --explain", "source list", "source show a"]
)
def test_stored_text_cannot_act_on_the_terminal(recallq, brain, command):
    hostile = "alarm \x1b]0;title\x07 \x9b2J \r \u202e [bold]x[/nope] :smile:"
    brain.add({"id": "a", "title": hostile, "text": hostile})
    ran = recallq(command)
    assert ran.code == 0
    assert not set(ran.out) & set("\x1b\x07\x9b\r\u202e")
    assert "[bold]x[/nope] :smile:" in ran.out


@pytest.mark.parametrize(
    ("command", "code", "says"),
    [
        ("ask", 2, "`query` is required"),
        ("ask x --limit 0", 2, "`limit`"),
        ("ask x --channels graph", 2, "needs another channel"),
        ("ask x --user-id ''", 2, "user_id: must not be blank"),
        ("ask x --metadata team", 2, "KEY=TEXT"),
        ("ask x --exact runbook", 2, "source:ID"),
        ("ask x --knowledge-at yesterday", 2, "`knowledge_at`"),
        ("ask x --brain absent", 5, "recallq brain list"),
        ("ask x --deadline-seconds 0.001", 1, "deadline"),
        ("brain create 'Not A Name'", 2, "`brain`"),
        ("source show absent", 5, "no such source"),
        ("source show ''", 2, "must not be empty"),
        ("token create bot --role x=owner", 2, "BRAIN=reader"),
        ("token create bot --role reader --expires 30", 2, "30d"),
    ],
)
def test_a_failure_says_why_and_has_its_exit_code(recallq, command, code, says):
    ran = recallq(command)
    assert (ran.code, ran.out) == (code, "")
    assert says in ran.err


def test_a_service_that_is_not_running_is_told_apart_from_a_wrong_token(recallq, monkeypatch):
    monkeypatch.setenv("RECALLQ_TOKEN", "wrong")
    assert recallq("ask x").code == 4
    monkeypatch.setenv("RECALLQ_URL", f"http://127.0.0.1:{free_port()}")
    ran = recallq("ask x")
    assert ran.code == 3
    assert "recallq up" in ran.err


def test_a_conversation_is_appended_to_shown_and_retired(recallq):
    append = "source append chat/1 - --speaker Ana --message-id m1 --user-id ana"
    assert recallq(append, stdin="My parcel is late.").out == "chat/1: created, version 1.\n"
    assert "unchanged" in recallq(append, stdin="My parcel is late.").out
    recallq("source append chat/1 'It left today.' --user-id ana")
    assert "Ana\n    My parcel is late." in recallq("source show chat/1").out
    assert [version["version"] for version in recallq("source versions chat/1 --json").json()] == [2, 1]
    assert recallq("source list --user-id ben --json").json() == []
    recallq("source retire chat/1")
    assert "chat/1  conversation  2        retired" in recallq("source list --state retired").out


def test_a_brain_is_created_changed_and_counted(recallq, brain):
    name = f"{brain.name}-b"
    assert recallq(f"brain create {name} --require-scope user_id --json").json()["require_scope"] == ["user_id"]
    assert "scope_required" in recallq(f"ask x -b {name}").err
    assert recallq(f"ask x -b {name} --for-all user-id").out.startswith("Nothing matches.")
    assert recallq(f"brain set {name} --require-scope none --json").json()["require_scope"] == []
    assert "brain set" in recallq(f"brain create {name} --require-scope user_id").err
    assert recallq(f"brain status {name} --json").json()["sources"] == 0
    assert name in recallq("brain list").out


def test_a_token_is_printed_alone_and_ends_when_revoked(recallq, brain, monkeypatch):
    secret = recallq(f"token create bot --role {brain.name}=writer --user-id ana --expires 2h").out.strip()
    monkeypatch.setenv("RECALLQ_TOKEN", secret)
    token = recallq("whoami --json").json()
    assert (token["roles"], token["scope"]["user_id"]) == ({brain.name: "writer"}, "ana")
    assert token["expires_at"]
    assert recallq("token list").code == 4
    assert recallq(f"token revoke {token['id']}").code == 0
    assert recallq("whoami").code == 4


def test_an_operation_keeps_the_scope_that_its_task_had(recallq, brain):
    brain.add(*({"id": name, "text": "The launch date.", "scope": {"project": name}} for name in ("atlas", "borei")))
    recallq("task set launch --project atlas")
    operation = recallq("operation begin launch").out.strip()
    recallq("task set launch --project borei")
    assert "project=borei" in recallq("task list").out
    assert "project=atlas" in recallq(f"operation show {operation}").out
    [item] = recallq(f"ask launch --operation {operation} --json").json()["context"]["items"]
    assert item["source"]["id"] == "atlas"


def test_a_login_is_checked_kept_privately_and_forgotten(recallq, stack, monkeypatch, tmp_path):
    monkeypatch.delenv("RECALLQ_URL")
    monkeypatch.delenv("RECALLQ_TOKEN")
    saved = tmp_path / "home" / "login.json"
    assert recallq(f"login {stack.url}", stdin="wrong\n").code == 4
    assert not saved.exists()
    assert recallq(f"login {stack.url}/", stdin=f"{stack.token}\r\n").code == 0
    assert json.loads(saved.read_text()) == {"url": stack.url, "token": stack.token}
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert stack.url in recallq("whoami").out
    recallq("logout")
    assert recallq("whoami").code == 3
    Connection(stack.url, stack.token).write(tmp_path / "other" / "connection.json")
    assert recallq(f"whoami --home {tmp_path / 'other'}").code == 0
