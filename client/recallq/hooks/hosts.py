"""The hosts that run coding agents: where each keeps its files, and what the lines of its transcripts say."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

Entry = dict[str, Any]
"""One line of a transcript."""
Lines = Iterable[tuple[int, Entry]]
"""Entries, each with the offset at which its line starts."""

MEMORY_TAG = "recallq-memory"
"""Encloses what the hook gives an agent."""
_INJECTED = [
    # Stored text is quoted, so it cannot start a line with the closing tag.
    (f"<{MEMORY_TAG}>", f"\n</{MEMORY_TAG}>"),
    *((f"<{tag}>", f"</{tag}>") for tag in ("system-reminder", "ide_opened_file", "ide_selection")),
]
_NOT_A_PROMPT = (
    *("<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<task-notification>", "<teammate-message"),
    *("<session-start-hook>", "<user-prompt-submit-hook>", "<tick>", "<goal>", "[Request interrupted by user"),
)
_CODEX_ROLES = {
    "user_message": "user",
    "agent_message": "assistant",
    "UserMessage": "user",
    "AgentMessage": "assistant",
}


class Said(NamedTuple):
    role: str
    text: str


class Opening(NamedTuple):
    """Where a conversation's first message is, and what tells the conversation from all others."""

    offset: int
    session: str
    cwd: str
    identity: str


class Host(NamedTuple):
    name: str
    variable: str
    default_folder: str
    settings_name: str
    wrote: Callable[[Entry], bool]
    opening: Callable[[Lines], Opening | None]
    """None if nothing has been said yet, or the transcript is a subagent's."""
    said: Callable[[Entry], Said | None]
    """A prompt or a reply. Tool calls, their output and reasoning are neither."""

    @property
    def folder(self) -> Path:
        return Path(os.environ.get(self.variable) or Path.home() / self.default_folder).expanduser()


def own_words(role: str, text: str) -> Said | None:
    """A message without what the host or the hook put into it, if anything is left."""
    for opens, closes in _INJECTED:
        text = "".join(_outside(text, opens, closes))
    text = text.strip()
    if role == "user" and text.startswith(("<command-name>", "<command-message>")):
        name, arguments = (text.partition(f"<command-{tag}>")[2].partition("</command-")[0] for tag in ("name", "args"))
        text = f"{name} {arguments.strip()}" if arguments.strip() else ""
    return Said(role, text) if text and not (role == "user" and text.startswith(_NOT_A_PROMPT)) else None


def _outside(text: str, opens: str, closes: str) -> Iterator[str]:
    position = 0
    while (start := text.find(opens, position)) >= 0 and (end := text.find(closes, start)) >= 0:
        yield text[position:start]
        position = end + len(closes)
    yield text[position:]


def _object(value: object) -> Entry:
    return value if isinstance(value, dict) else {}


def _said(role: str, content: object) -> Said | None:
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    texts = [part.get("text") for part in map(_object, parts) if part.get("type") in ("text", "Text")]
    kept = [said.text for text in texts if isinstance(text, str) and (said := own_words(role, text))]
    return Said(role, "\n\n".join(kept)) if kept else None


def _claude_wrote(entry: Entry) -> bool:
    return entry.keys() >= {"type", "uuid", "sessionId", "cwd"}


def _claude_said(entry: Entry) -> Said | None:
    message, attached = _object(entry.get("message")), _object(entry.get("attachment"))
    # `forkedFrom` marks the copy of another conversation's message.
    if any(map(entry.get, ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "forkedFrom"))):
        return None
    if _object(entry.get("origin") or attached.get("origin")).get("kind", "human") != "human":
        return None
    if attached.get("type") == "queued_command":  # typed while the agent was at work
        return _said("user", attached.get("prompt"))
    if entry.get("type") in ("user", "assistant") and message.get("model") != "<synthetic>":
        return _said(entry["type"], message.get("content"))
    return None


def _claude_opening(lines: Lines) -> Opening | None:
    for offset, entry in lines:
        if _claude_wrote(entry) and _claude_said(entry):
            # Not the session's ID, which is new in a copy of the transcript that goes on with the same conversation.
            identity = f"{entry['uuid']} {entry.get('timestamp')}"
            return Opening(offset, str(entry["sessionId"]), str(entry["cwd"]), identity)
    return None


def _codex_wrote(entry: Entry) -> bool:
    return entry.get("type") == "session_meta" and _object(entry.get("payload")).keys() >= {"id", "cwd"}


def _codex_said(entry: Entry) -> Said | None:
    """From its events, which hold what the user saw. Its `response_item` lines mix that with instructions."""
    event = _object(entry.get("payload")) if entry.get("type") == "event_msg" else {}
    if event.get("type") == "item_completed":
        event = _object(event.get("item"))
    role = _CODEX_ROLES.get(str(event.get("type")))
    return _said(role, event.get("message") or event.get("content")) if role else None


def _codex_opening(lines: Lines) -> Opening | None:
    lines = iter(lines)
    session = next((entry["payload"] for _, entry in lines if _codex_wrote(entry)), None)
    if session is None or "subagent" in _object(session.get("source")):
        return None
    id, is_copy = str(session["id"]), bool(session.get("forked_from_id"))
    for offset, entry in lines:
        # A fork starts with its parent's turns. Their IDs, like its own, are UUIDs of version 7, which sort by time.
        turn = str(_object(entry.get("payload")).get("turn_id"))
        is_copy = is_copy and not (re.match(r"\w{8}-\w{4}-7", turn) and turn > id)
        if not is_copy and _codex_said(entry):
            return Opening(offset, id, str(session["cwd"]), id)
    return None


HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude-code", "CLAUDE_CONFIG_DIR", ".claude", "settings.json", _claude_wrote, _claude_opening, _claude_said
        ),
        Host("codex", "CODEX_HOME", ".codex", "hooks.json", _codex_wrote, _codex_opening, _codex_said),
    )
}


def author_of(entries: Iterable[object]) -> Host | None:
    return next((host for entry in entries for host in HOSTS.values() if host.wrote(_object(entry))), None)
