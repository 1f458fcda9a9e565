"""What part a message's speaker plays in a chat with a model."""

from typing import Literal

Role = Literal["user", "assistant", "system", "tool"]

_PARTICIPANTS: dict[str, Role] = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant"}
_AS_APIS_SPELL_THEM: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
    "model": "assistant",
}


def role_of(speaker: str | None, role: str | None = None) -> Role | None:
    """A message's `role` is stored only where it differs from its speaker. A person's name gives None."""
    named = role or speaker or ""
    # In a transcript of a meeting, "Developer" is a person.
    return _AS_APIS_SPELL_THEM.get(named) or _PARTICIPANTS.get(named.casefold())
