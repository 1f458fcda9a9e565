"""Looking for secrets in a source as it would be stored, whatever file it was read from."""

import json
from collections.abc import Iterable

from recallq.folders.secrets import secret_in
from recallq.wire.sources import Message, Source
from recallq_shared.problems import ProblemError


def refuse_secrets(sources: Iterable[Source]) -> None:
    for position, source in enumerate(sources):
        if secret := secret_of(source):
            raise ProblemError(422, "holds_secret", f"It seems to hold {secret}.", field=f"sources[{position}]")


def secret_of(source: Source) -> str | None:
    """What kind of secret its text, labels or messages hold, such as "a private key"."""
    labels = json.dumps([source.title, source.origin, source.aliases, source.metadata], default=str)
    return _secret_in(labels, source.text or "", *map(_all_of, source.messages or ()))


def secret_said(message: Message) -> str | None:
    return _secret_in(_all_of(message))


def _all_of(message: Message) -> str:
    return f"{message.whole_text}.{message.metadata or ''}"


def _secret_in(*texts: str) -> str | None:
    # No pattern matches across a full stop, so none matches across two texts.
    return secret_in(".".join(texts).encode(errors="replace"))
