"""What a file holds and a brain does not get unless it is asked for: secrets, and an export's private chats."""

from dataclasses import dataclass, field

from recallq.wire.files import LeftOut
from recallq.wire.sources import Source
from recallq_shared.sources.secrets import secret_of, secret_said
from recallq_shared.sources.uploads import UploadOptions
from recallq_workers.readers.file import ExportedChat

_NAMED = 5


@dataclass(slots=True)
class Screened:
    sources: list[Source] = field(default_factory=list)
    left_out: dict[LeftOut, str] = field(default_factory=dict)
    """For each cause, what the uploader is told. It follows the file's name."""


def screened(name: str, sources: list[Source], terms: UploadOptions) -> Screened:
    """A secret costs its message or its document, and not just its own characters: its other half may stand nearby."""
    result, private, secrets = Screened(), [], []
    for source in sources:
        if not terms.include_private and (terms.private or (isinstance(source, ExportedChat) and source.private)):
            # Not by its title, which may be as private as the chat.
            private.append((source.id or "").removeprefix(f"{name}#"))
        elif terms.allow_secrets or not (secret := secret_of(source)):
            result.sources.append(source)
        else:
            rest = _without_secret_messages(source)
            place = "" if source.id == name else f" in {(source.id or '').removeprefix(name)}"
            if rest is None:
                secrets.append(secret + place)
            else:
                result.sources.append(rest)
                count = len(source.messages or ()) - len(rest.messages or ())
                secrets.append(f"{secret}{place} ({count:,} {'message' if count == 1 else 'messages'})")
    if private:
        result.left_out["private"] = f"holds chats that are marked as private: {_some(private)}"
    if secrets:
        result.left_out["secrets"] = f"seems to hold {_some(secrets)}"
    return result


def _without_secret_messages(source: Source) -> Source | None:
    rest = source.model_copy(update={"messages": [said for said in source.messages or () if not secret_said(said)]})
    return rest if rest.messages and not secret_of(rest) else None


def _some(things: list[str]) -> str:
    return ", ".join(things[:_NAMED]) + (f", and {len(things) - _NAMED:,} more" if len(things) > _NAMED else "")
