"""Storing what the hosts' transcripts have gained. A transcript is its own queue, so an outage loses nothing."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from recallq.hooks import saved
from recallq.hooks.hosts import HOSTS, Host
from recallq.hooks.service import RefusedError, Service
from recallq.hooks.transcripts import SESSION_KEY, Batch, Transcript

BATCHES_AT_ONCE = 3
"""The rest waits for the next event, so that a long backlog does not slow this one."""
IDLE_SECONDS = 3600
"""How long after its last event a transcript is still watched. A turn that is interrupted ends with no event."""


class Backlog:
    """Of one user in one brain."""

    def __init__(self, home: Path, brain: str, user_id: str | None) -> None:
        self._home = home
        folder = home / saved.FOLDER / saved.digest(brain, user_id)
        self._watched, self._places = folder / "watched", folder / "places"

    def watch(self, host: Host, path: Path) -> None:
        saved.save(self._watched / saved.digest(str(path)), [time.time(), host.name, str(path)])

    def transcript(self, host: Host, path: Path) -> Transcript | None:
        """At the place up to which it is stored."""
        try:
            place = saved.load(self._places / saved.digest(str(path)))
            if place and place["offset"] <= path.stat().st_size:
                return Transcript(**place)
            return Transcript.open(host, path, self._home)
        except FileNotFoundError:
            return None

    def send(self, service: Service, current: Path | None, reply: str) -> Iterator[str]:
        """The current transcript goes first, then those that have waited longest. Yields what the user should know."""
        watched = [entry for record in self._watched.glob("[!.]*") if (entry := saved.load(record))]
        batches = 0
        for seen_at, host, name in sorted(watched, key=lambda entry: (entry[2] != str(current), entry)):
            path, key = Path(name), saved.digest(name)
            unwritten, is_done = reply if path == current else "", time.time() - seen_at > IDLE_SECONDS
            try:
                transcript = self.transcript(HOSTS[host], path)
                while transcript:
                    if batches == BATCHES_AT_ONCE:
                        return
                    before, batch = asdict(transcript), transcript.read(reply=unwritten)
                    batches += bool(batch.messages or not batch.is_last)
                    _append(service, transcript, batch)
                    if asdict(transcript) != before:
                        saved.save(self._places / key, asdict(transcript))
                    for secret in sorted(batch.secrets):
                        yield f"A message was not stored, since it seems to hold {secret}."
                    if batch.is_last:
                        break
            except (RefusedError, OSError) as error:
                if isinstance(error, RefusedError) and error.status in (401, 404):
                    raise
                # It must not hold up the others. Its own next event tries again, from the same place.
                is_done = True
                yield f"{name} was not stored: {error}"
            if is_done:
                with suppress(FileNotFoundError):
                    (self._watched / key).unlink()


def _append(service: Service, transcript: Transcript, batch: Batch) -> None:
    if not batch.messages:
        return
    body = {"messages": list(batch.messages.values()), "metadata": {SESSION_KEY: transcript.session}}
    try:
        service.post(transcript.project, f"sources/{transcript.id}/messages", dict(body))
    except RefusedError as refusal:
        if refusal.code != "erased":
            raise
