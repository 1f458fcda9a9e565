"""Adding coding agents' transcripts. They are read on this machine, which knows their projects."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from recallq.client import Client
from recallq.errors import ProblemError
from recallq.hooks.hosts import HOSTS, Host
from recallq.hooks.transcripts import SESSION_KEY, Transcript, host_of
from recallq.wire.sources import Labels


class Transcripts:
    """Those among a folder's files."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.hosts = {path: host for path in paths if (host := host_of(path))}
        self._folders = {path.with_suffix("") for path in self.hosts}
        self._folders |= {host.folder.resolve() for host in HOSTS.values()} if self.hosts else set()

    def is_beside(self, path: Path) -> bool:
        """Whether a host keeps this file with them. It may be a tool's output, and nothing says its project."""
        return path not in self.hosts and not self._folders.isdisjoint(path.parents)


@dataclass
class Appended:
    outcomes: list[str] = field(default_factory=list)
    """Of each append: what the service says of a source, or `erased`."""
    secrets: set[str] = field(default_factory=set)
    damaged: int = 0
    warnings: list[str] = field(default_factory=list)


def append(client: Client, host: Host, path: Path, labels: Labels, home: Path, allow_secrets: bool) -> Appended:
    appended = Appended()
    transcript = Transcript.open(host, path, home, labels.scope.project)
    while transcript:
        batch = transcript.read(allow_secrets=allow_secrets)
        appended.secrets |= batch.secrets
        appended.damaged += batch.damaged
        given = labels.model_dump(mode="json", exclude_defaults=True)
        given["scope"] = given.get("scope", {}) | {"project": transcript.project}
        given["metadata"] = labels.metadata | {SESSION_KEY: transcript.session}
        try:
            if batch.messages:
                with warnings.catch_warnings(record=True) as told:
                    warnings.simplefilter("always", UserWarning)
                    appended.outcomes.append(client.append(transcript.id, batch.messages.values(), **given).outcome)
                # A reply that the hook took from an event has the event's time.
                appended.warnings += [str(each.message) for each in told if ".occurred_at`" not in str(each.message)]
        except ProblemError as error:
            if error.code != "erased":
                raise
            appended.outcomes.append(error.code)
        if batch.is_last:
            break
    return appended
