"""Putting the hook into a host's settings, and taking it out. Both hosts use one shape."""

import json
import shlex
from pathlib import Path
from typing import Any

from recallq.atomic_files import replace_file
from recallq.errors import RecallqError
from recallq.hooks.events import EVENTS
from recallq.hooks.hosts import Host

TIMEOUT_SECONDS = 5
"""After which the host ends a hook that hangs, as on a stalled disk."""


def set_command(host: Host, command: list[str] | None) -> bool:
    """Make this the host's one recallq hook, or leave it none. Returns whether the settings changed."""
    path = settings_path(host).resolve()  # dotfiles are often links
    settings = _read(path)
    before, hooks = json.dumps(settings), settings.get("hooks", {})
    for event in EVENTS:
        had = hooks.get(event, [])
        groups = [rest for group in had if (rest := _without_ours(group, host)) is not None]
        if command:
            groups.append({"hooks": [{"type": "command", "command": shlex.join(command), "timeout": TIMEOUT_SECONDS}]})
        if groups:
            hooks[event], settings["hooks"] = groups, hooks
        elif had:
            del hooks[event]
            if not hooks:
                del settings["hooks"]
    if json.dumps(settings) == before:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    replace_file(path, text.encode(errors="backslashreplace"), path.stat().st_mode & 0o777 if path.exists() else 0o600)
    return True


def settings_path(host: Host) -> Path:
    return host.folder / host.settings_name


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes().strip() or b"{}")
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise RecallqError(f"{path} is not valid JSON ({error}), so it was left as it is.") from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not (isinstance(hooks, dict) and all(isinstance(hooks.get(event, []), list) for event in EVENTS)):
        raise RecallqError(f"In {path}, `hooks` must be an object with a list for each event. It was left as it is.")
    return dict(settings)


def _without_ours(group: Any, host: Host) -> Any:
    """None if the group held nothing else."""
    if not (isinstance(group, dict) and isinstance(group.get("hooks"), list) and group["hooks"]):
        return group
    others = [hook for hook in group["hooks"] if not _is_ours(hook, host)]
    return group | {"hooks": others} if others else None


def _is_ours(hook: Any, host: Host) -> bool:
    try:
        program, *arguments = shlex.split(hook["command"] or "")
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
    return Path(program).name == "recallq" and arguments[:2] == ["hook", host.name]
