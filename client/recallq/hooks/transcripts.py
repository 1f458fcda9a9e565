"""A host's transcript as messages to append.

The hook and `recallq add` both read it here, and so give a message the same ID and text. The service then stores it
only once, and keeps it out if it was erased.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timezone
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from recallq.folders.secrets import secret_in
from recallq.hooks import saved
from recallq.hooks.hosts import HOSTS, Entry, Host, Said, author_of, own_words
from recallq.hooks.projects import project_of

BATCH_BYTES = 4 * 1024 * 1024
"""How much of a transcript is read for one append."""
MAX_MESSAGE_CHARS = 20_000
"""A longer message is mostly a pasted log or file."""
SESSION_KEY = "agent_session"
"""In a conversation's metadata: the host's ID for it."""
_FIRST_LINES = 100
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:\d\d)")


@dataclass
class Batch:
    messages: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By ID, as the API takes them."""
    secrets: set[str] = field(default_factory=set)
    """The kinds of secret for which messages were left out."""
    damaged: int = 0
    """How many lines were not JSON."""
    is_last: bool = True


@dataclass
class Transcript:
    """A conversation, and how far it has been read."""

    host: str
    path: str
    id: str
    session: str
    project: str
    offset: int
    turn: str = ""
    """The time of the last prompt, which starts the ID of each message of its turn."""
    early_reply: str = ""
    """The ID of the last reply that was taken from an event."""

    @classmethod
    def open(cls, host: Host, path: Path, home: Path, project: str | None = None) -> "Transcript | None":
        with path.open("rb") as stream:
            opening = host.opening(_lines(stream, Batch()))
        if opening is None:
            return None
        key = saved.digest(opening.cwd, opening.identity)
        # Its folder may go. Under another project's name, what was erased from it would be accepted again.
        record = home / saved.FOLDER / "projects" / key
        if not (first := saved.load(record)):
            saved.save(record, first := project or project_of(Path(opening.cwd)))
        return cls(host.name, str(path), f"{host.name}/{key}", opening.session, project or first, opening.offset)

    def read(self, *, reply: str = "", allow_secrets: bool = False) -> Batch:
        """The next messages. `reply` has just ended the last turn, and the host may not have written it yet."""
        batch, start = Batch(), self.offset
        with Path(self.path).open("rb") as stream:
            stream.seek(start)
            for offset, entry in _lines(stream, batch):
                if offset - start > BATCH_BYTES:
                    stream.seek(offset)
                    batch.is_last = False
                    break
                if said := HOSTS[self.host].said(entry):
                    time = str(entry.get("timestamp"))[:40]
                    self.turn = time if said.role == "user" else self.turn
                    self._take(said, time, batch, allow_secrets)
            self.offset = stream.tell()
        # A turn that has had its reply is not this reply's: the prompt is still missing too.
        is_new_turn = batch.is_last and not self.early_reply.startswith(f"{self.turn}/")
        if is_new_turn and (said := own_words("assistant", reply)):
            last = next(reversed(batch.messages.values()), None)
            if not (last and last["role"] == said.role and said.text.endswith(last["text"])):
                self._take(said, datetime.now(timezone.utc).isoformat(), batch, allow_secrets)
            self.early_reply = self._id_of(said)
        return batch

    def _id_of(self, said: Said) -> str:
        return f"{self.turn}/{saved.digest(*said)[:8]}"

    def _take(self, said: Said, time: str, batch: Batch, allow_secrets: bool) -> None:
        id, (role, text) = self._id_of(said), said
        if id == self.early_reply:
            return
        if not allow_secrets and (secret := secret_in(text.encode(errors="replace"))):
            batch.secrets.add(secret)
            return
        if (excess := len(text) - MAX_MESSAGE_CHARS) > 0:
            half = MAX_MESSAGE_CHARS // 2
            text = f"{text[:half]}\n[{excess:,} characters left out]\n{text[-half:]}"
        dated = {"occurred_at": time} if _TIME.fullmatch(time) else {}
        batch.messages.setdefault(id, {"id": id, "role": role, "text": text, **dated})


def host_of(path: Path) -> Host | None:
    """The host that wrote this file, if it is a transcript."""
    if path.suffix != ".jsonl":
        return None
    try:
        with path.open("rb") as stream:
            return author_of(entry for _, entry in islice(_lines(stream, Batch()), _FIRST_LINES))
    except OSError:
        return None


def _lines(stream: BinaryIO, batch: Batch) -> Iterator[tuple[int, Entry]]:
    """It leaves the stream before a last line that the host is still writing."""
    while line := stream.readline():
        offset = stream.tell() - len(line)
        try:
            entry = json.loads(line.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            if not line.endswith(b"\n"):
                stream.seek(offset)
                return
            batch.damaged += bool(line.strip())
        else:
            if isinstance(entry, dict):
                yield offset, entry
