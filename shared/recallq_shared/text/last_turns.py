"""What ranking keeps of the messages that came before a question."""

from collections.abc import Sequence
from typing import NamedTuple

from recallq_shared.text.long_messages import telling_parts

MAX_CHARS = 500
"""Of each side. An answer names its subject early, so its beginning is kept."""
BRIEF_CHARS = 60
"""A message this short ("and in Europe?") leans on the one before it in turn."""
_READ_CHARS = 2048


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
    said = [(role, text) for role, text in messages if text.strip()]
    asked = [text for role, text in said if role in ("user", None)]
    answered = [text for role, text in said if role == "assistant"]
    kept = asked[-2:] if asked and len(asked[-1].strip()) < BRIEF_CHARS else asked[-1:]
    return LastTurns(
        " ".join(word for text in kept for word in _shortened(text, MAX_CHARS // len(kept)).split()),
        " ".join(answered[-1][: 2 * MAX_CHARS].split())[:MAX_CHARS] if answered else "",
    )


def _shortened(text: str, chars: int) -> str:
    """The API waits for this, so it reads only the two ends of a very long message."""
    if len(text) > 2 * _READ_CHARS:
        text = f"{text[:_READ_CHARS]}\n\n{text[-_READ_CHARS:]}"
    return text if len(text) <= chars else telling_parts(text, chars)
