"""What ranking keeps of the messages that came before a question."""

from collections.abc import Sequence
from typing import NamedTuple

MAX_CHARS = 500
"""Of each side. A message names its subject early, so the beginning is kept."""
BRIEF_CHARS = 60
"""A message this short ("and in Europe?") leans on the one before it in turn."""


class LastTurns(NamedTuple):
    asked: str = ""
    """What the user said last."""
    answered: str = ""
    """What the assistant said last."""


NO_TURNS = LastTurns()


def last_turns(messages: Sequence[tuple[str | None, str]], query: str) -> LastTurns:
    """From each message's role and text, oldest first. System prompts and tool traffic are passed over.

    Callers often pass their whole list of messages, so a last one that is the query itself is passed over too.
    """
    if messages and messages[-1][1].strip() == query.strip():
        messages = messages[:-1]
    said = [(role, " ".join(text[: 2 * MAX_CHARS].split())) for role, text in messages if text.strip()]
    asked = [text for role, text in said if role in ("user", None)]
    answered = [text for role, text in said if role == "assistant"]
    kept = asked[-2:] if asked and len(asked[-1]) < BRIEF_CHARS else asked[-1:]
    return LastTurns(
        " ".join(text[: MAX_CHARS // len(kept)] for text in kept), answered[-1][:MAX_CHARS] if answered else ""
    )
