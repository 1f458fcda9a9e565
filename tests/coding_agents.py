"""Transcripts in the shapes that Claude Code and Codex write."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count

_SECONDS = count()


def repository(root, remote=None):
    (root / ".git").mkdir(parents=True)
    (root / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (root / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n' if remote else "")
    return root


class Session:
    def __init__(self, folder, cwd):
        self.id, self.cwd = str(uuid.uuid4()), str(cwd)
        self.path = folder / f"{self.id}.jsonl"
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, **entry):
        time = datetime(2026, 3, 2, tzinfo=UTC) + timedelta(seconds=next(_SECONDS))
        with self.path.open("a") as stream:
            print(json.dumps({"timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.000Z"), **entry}), file=stream)

    def turn(self, prompt, reply):
        self.say("user", prompt)
        self.say("assistant", reply)
        return self

    def event(self, name, **fields):
        own = {"session_id": self.id, "cwd": self.cwd, "transcript_path": str(self.path)}
        return json.dumps({"hook_event_name": name} | own | fields).encode()


class ClaudeCode(Session):
    host = "claude-code"

    def line(self, type, **fields):
        self.write(type=type, uuid=str(uuid.uuid4()), sessionId=self.id, cwd=self.cwd, **fields)

    def say(self, role, content, **fields):
        if role == "assistant" and isinstance(content, str):
            content = [{"type": "text", "text": content}]
        self.line(role, message={"role": role, "content": content}, **fields)


class Codex(Session):
    host = "codex"

    def begin(self, **fields):
        self.write(type="session_meta", payload={"id": self.id, "cwd": self.cwd, "source": "cli"} | fields)

    def say(self, role, text):
        if not self.path.exists():
            self.begin()
        self.write(type="response_item", payload={"type": "message", "role": role, "content": [{"text": text}]})
        kind, part = ("UserMessage", "text") if role == "user" else ("AgentMessage", "Text")
        item = {"type": kind, "content": [{"type": part, "text": text}]}
        self.write(type="event_msg", payload={"type": "item_completed", "item": item})
