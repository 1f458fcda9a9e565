"""What the hook does without a service: transcripts, projects, settings, and never getting in the agent's way."""

import json
import shutil
import socket
import subprocess
import sys

import pytest

from recallq.errors import RecallqError
from recallq.hooks import transcripts
from recallq.hooks.hosts import HOSTS
from recallq.hooks.projects import project_of
from recallq.hooks.settings import set_command
from recallq.hooks.transcripts import Transcript
from recallq_workers.readers.file import Refusal
from recallq_workers.readers.formats import read_file
from tests.coding_agents import ClaudeCode, Codex, repository
from tests.uploading import fill

COMMAND = ["/opt/my tools/recallq", "hook", "claude-code", "--brain=work"]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RECALLQ_HOME", str(tmp_path / "recallq"))
    for name in ("RECALLQ_URL", "RECALLQ_TOKEN", *(host.variable for host in HOSTS.values())):
        monkeypatch.delenv(name, raising=False)


def opened(session):
    return Transcript.open(HOSTS[session.host], session.path, session.path.parent / "recallq")


def texts(batch):
    return [message["text"] for message in batch.messages.values()]


def test_of_claude_codes_transcript_only_prompts_and_replies_are_kept(tmp_path):
    memory = "<recallq-memory>\n> old </recallq-memory> words\n</recallq-memory>"
    session = ClaudeCode(tmp_path, tmp_path)
    session.write(type="file-history-snapshot")
    session.say("user", "From the parent.", forkedFrom={"sessionId": "other"})
    session.say("user", "<command-name>/clear</command-name><command-args></command-args>")
    session.say("user", "<local-command-stdout>Cleared</local-command-stdout>")
    session.say("user", f"<system-reminder>Be good.</system-reminder>\nWhy is <my-list> slow?\n{memory}")
    session.line("attachment", attachment={"type": "hook_additional_context", "content": [memory]})
    session.say("assistant", [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "name": "Bash"}])
    session.say("user", [{"type": "tool_result", "content": [{"type": "text", "text": "a long log"}]}])
    session.line("attachment", attachment={"type": "queued_command", "prompt": "Keep the API."})
    for mark in ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage"):
        session.say("user", "Nobody said this.", **{mark: True})
    session.say("user", "A task ended.", origin={"kind": "task-notification"})
    session.say("assistant", "It sorts on every draw.")
    session.say(
        "user", "<command-message>fix</command-message><command-name>/fix</command-name><command-args>it</command-args>"
    )
    assert texts(opened(session).read()) == [
        "Why is <my-list> slow?",
        "Keep the API.",
        "It sorts on every draw.",
        "/fix it",
    ]


def test_both_forms_of_codexs_events_are_read_but_no_subagent_or_copied_turn(tmp_path):
    fork, helper = Codex(tmp_path, tmp_path), Codex(tmp_path, tmp_path)
    fork.id = "019df3d2-0000-7000-8000-000000000000"
    fork.begin(forked_from_id="parent")
    for turn, prompt in (("019df362", "Copied."), ("019df3d3", "New.")):
        fork.write(type="event_msg", payload={"type": "task_started", "turn_id": turn + fork.id[8:]})
        fork.say("user", prompt)
    fork.write(type="event_msg", payload={"type": "agent_message", "message": "Done."})
    assert texts(opened(fork).read()) == ["New.", "Done."]
    helper.begin(source={"subagent": "review"})
    assert opened(helper.turn("Review.", "Fine.")) is None


def test_a_transcript_read_in_pieces_gives_what_it_gives_whole(tmp_path, monkeypatch):
    session = ClaudeCode(tmp_path, tmp_path).turn("Go.", "Done.").turn("Go.", "Done.").turn("x" * 50_000, "Long.")
    whole, data = opened(session).read().messages, session.path.read_bytes()
    assert [len(message["text"]) // 1000 for message in whole.values()] == [0, 0, 0, 0, 20, 0]
    monkeypatch.setattr(transcripts, "BATCH_BYTES", 1)
    transcript, pieces = opened(session), {}
    for end in [*range(0, 1200, 70), *[len(data)] * 3]:
        session.path.write_bytes(data[:end])
        pieces |= transcript.read().messages
    assert pieces == whole


def test_a_reply_that_comes_before_its_prompt_is_written_waits_for_the_transcript(tmp_path):
    session = ClaudeCode(tmp_path, tmp_path).turn("One?", "One.")
    transcript = opened(session)
    assert texts(transcript.read(reply="One.")) == ["One?", "One."]
    assert texts(transcript.read(reply="Two.")) == []
    session.turn("Two?", "Two.")
    assert texts(transcript.read()) == ["Two?", "Two."]


def test_an_uploaded_transcript_is_refused_since_it_would_have_no_project(tmp_path):
    with pytest.raises(Refusal, match="recallq add"):
        read_file("chat.jsonl", ClaudeCode(tmp_path, tmp_path).turn("Hi", "Hello").path.read_bytes())


def test_a_repository_is_one_project_in_its_folders_and_worktrees_and_after_a_move(tmp_path):
    shop = fill(repository(tmp_path / "shop"), {"src/a.py": "", ".git/worktrees/fix/commondir": "../..\n"})
    worktree = fill(tmp_path / "fix", {".git": f"gitdir: {shop}/.git/worktrees/fix\n"})
    (tmp_path / "link").symlink_to(shop / "src")
    [name] = {project_of(folder) for folder in (worktree, shop, shop / "src", tmp_path / "link")}
    assert name.startswith("shop-")
    assert project_of(shop.rename(tmp_path / "moved")) == name


def test_folders_of_one_name_or_one_path_or_under_dotfiles_are_different_projects(tmp_path):
    repository(tmp_path)
    names = [project_of(tmp_path / path) for path in ("", "a/app", "b/app")]
    for remote in ("git@example.com:one", "git@example.com:two"):
        names.append(project_of(repository(tmp_path / "workspace", remote)))
        shutil.rmtree(tmp_path / "workspace")
    assert len(set(names)) == 5


def test_installing_twice_and_uninstalling_keeps_the_rest_of_the_settings(tmp_path):
    host, theirs = HOSTS["claude-code"], {"hooks": [{"type": "command", "command": "echo recallq hook claude-code"}]}
    settings = {"model": "Zoë", "hooks": {"Stop": [theirs], "PreToolUse": []}}
    real = fill(tmp_path, {"dotfiles.json": json.dumps(settings)}) / "dotfiles.json"
    real.chmod(0o640)
    host.folder.mkdir()
    (host.folder / "settings.json").symlink_to(real)
    assert [set_command(host, command) for command in (COMMAND[:3], COMMAND, COMMAND)] == [True, True, False]
    first, ours = json.loads(real.read_text())["hooks"]["Stop"]
    assert (first, ours["hooks"][0]["command"]) == (theirs, "'/opt/my tools/recallq' hook claude-code --brain=work")
    assert set_command(host, None)
    assert (json.loads(real.read_text()), real.stat().st_mode & 0o777) == (settings, 0o640)


@pytest.mark.parametrize("text", ['{"model": ', "[]", '{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_understood_are_left_alone(tmp_path, text):
    fill(tmp_path, {".codex/hooks.json": text})
    with pytest.raises(RecallqError, match="left as it is"):
        set_command(HOSTS["codex"], COMMAND)
    assert (tmp_path / ".codex/hooks.json").read_text() == text


def hook(event, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "recallq", "hook", "codex", *arguments]
    return subprocess.run(command, input=event, capture_output=True, check=True, timeout=60)


def test_a_service_that_never_answers_is_given_up_quietly_and_nothing_slow_is_loaded(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("RECALLQ_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setenv("RECALLQ_TOKEN", "token")
        ran = hook(Codex(tmp_path, tmp_path).turn("Hi", "Hello").event("Stop"))
    assert ran.stdout == b""
    assert [name for name in (b"typer", b"pydantic", b"httpx", b"Traceback") if name in ran.stderr] == []


@pytest.mark.parametrize(("event", "arguments"), [(b"[", []), (b"{}", ["--brian=x"]), (b"{}", ["--brain"])])
def test_bad_input_gets_a_warning_and_never_the_exit_code_that_blocks_a_prompt(event, arguments):
    assert json.loads(hook(event, *arguments).stdout).keys() == {"systemMessage"}
