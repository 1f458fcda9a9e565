"""Bringing a brain in step with some files. The service says what it has, so an interrupted run just goes on."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from recallq.calls.files import form
from recallq.client import Client
from recallq.errors import ProblemError
from recallq.folders.roots import Root
from recallq.folders.secrets import secret_in
from recallq.folders.slack import with_names
from recallq.folders.walking import Found, Skipped, SkipReason
from recallq.wire.files import MAX_FILE_BYTES, MAX_FILES, RetiredFiles, StoredFile, UploadResult, file_digest
from recallq.wire.jobs import Job
from recallq.wire.sources import Labels

BATCH_FILES = 200
BATCH_BYTES = 4 * 1024 * 1024
JOBS_AT_ONCE = 4
"""Enough to keep several workers busy, and little to send again after an interruption."""
_MAX_ID_BYTES = 512
_NOTHING_TO_READ = ("empty_file", "unsupported_format")

State = Literal["added", "updated", "unchanged", "retired", "skipped", "failed"]
_STATES: dict[str, State] = {"created": "added", "updated": "updated", "unchanged": "unchanged"}


class Outcome(BaseModel):
    name: str
    state: State
    reason: str | None = None
    warnings: list[str] = []
    moved: bool = False
    """It has replaced a source of another scope."""


class WouldMove(Outcome):
    """A file that was not stored, because it would replace a source of another scope."""


@dataclass(frozen=True, slots=True)
class _File:
    name: str
    path: Path
    named: bool
    """The user named it, and so expects it to go in."""


@dataclass(slots=True)
class Sender:
    client: Client
    labels: Labels
    sync: bool = False
    force: bool = False
    include: Sequence[str] = ()
    _files: dict[str, _File] = field(default_factory=dict)
    _seen: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    """The size and times of each file that an earlier run of this sender has dealt with."""

    def run(self, roots: Sequence[Root], progress: Callable[[int, int], object]) -> Iterator[Outcome]:
        """`progress` is told how many files are done, and of how many."""
        stored: dict[str, StoredFile] = {}
        files: dict[str, _File] = {}
        exposed: set[str] = set()
        unlabelled = not self.labels.model_dump(include={"scope", "for_all"}, exclude_defaults=True)
        for root in roots:
            held = self._stored(root)
            stored |= held
            entries = list(root.entries())
            yield from self._choose(root, entries, files)
            if unlabelled and held and all(file.scoped for file in held.values()) and not self.client.whoami().scope:
                exposed |= {root.id_of(entry.relative) for entry in entries}
            # Retire first, so that a file that was moved can take over its sources' IDs.
            yield from self._retire(root, entries, held)
        stamps = {name: _stamp(file.path) for name, file in files.items()}
        due = [file for name, file in files.items() if self._seen.get(name) != stamps[name]]
        for outcome in self._send(due, stored, lambda done: progress(done, len(due)), on_move="refuse"):
            if outcome.state == "added" and outcome.name in exposed:
                outcome.warnings.append("has no scope, unlike the folder's other files, so every reader can see it")
            yield outcome
        self._seen, self._files = stamps, files

    def move(self, names: Collection[str]) -> Iterator[Outcome]:
        """Send again these files of the last run, and let them replace sources of another scope."""
        for outcome in self._send([self._files[name] for name in names], {}, lambda _: None, on_move="allow"):
            yield outcome.model_copy(update={"moved": outcome.state == "updated"})

    def _narrowing(self) -> dict[str, str]:
        return self.labels.scope.model_dump(include={"project", "user_id", "agent_id", "session_id"}, exclude_none=True)

    def _stored(self, root: Root) -> dict[str, StoredFile]:
        path, prefix = self.client._path("files"), root.prefix
        pages = self.client._pages(path, StoredFile, prefix=prefix[:_MAX_ID_BYTES], limit=1000, **self._narrowing())
        return {file.name: file for file in self.client._iterate(pages) if root.is_folder or file.name == prefix}

    def _choose(self, root: Root, entries: list[Found | Skipped], files: dict[str, _File]) -> Iterator[Outcome]:
        for entry in entries:
            name = root.id_of(entry.relative)
            if isinstance(entry, Skipped):
                failed = entry.why is SkipReason.UNREADABLE or not root.is_folder
                reason = f"{entry.why}: {entry.detail}" if entry.detail else entry.why.value
                yield Outcome(name=name, state="failed" if failed else "skipped", reason=reason)
            elif not root.wants(entry, self.include):
                yield Outcome(name=name, state="skipped", reason="not a format that is read")
            elif len(name.encode()) > _MAX_ID_BYTES:
                yield _failed(name, f"its path is over the limit of {_MAX_ID_BYTES} bytes for an ID; shorten it")
            elif entry.size > MAX_FILE_BYTES:
                yield _failed(name, f"is over the limit of {MAX_FILE_BYTES >> 20} MiB; split it")
            elif name in files and not files[name].path.samefile(entry.path):
                yield _failed(name, f"{entry.path} would have the ID of {files[name].path}; rename one")
            else:
                files[name] = _File(name, entry.path, named=not root.is_folder)

    def _retire(self, root: Root, entries: list[Found | Skipped], held: Collection[str]) -> Iterator[Outcome]:
        if not self.sync:
            return
        present = {root.id_of(entry.relative) for entry in entries if isinstance(entry, Found)}
        # A file that cannot be read may still be there, so it is not retired.
        unseen = tuple(
            root.id_of(entry.relative).removesuffix("/") + "/"
            for entry in entries
            if isinstance(entry, Skipped) and entry.why is SkipReason.UNREADABLE
        )
        gone = [name for name in held if name not in present and not f"{name}/".startswith(unseen)]
        for start in range(0, len(gone), MAX_FILES):
            body, path = {"names": gone[start : start + MAX_FILES]}, self.client._path("files", "retire")
            retired = self.client._call("POST", path, RetiredFiles, body=body, params=self._narrowing())
            yield from (Outcome(name=name, state="retired") for name in retired.names)

    def _send(
        self, files: list[_File], stored: dict[str, StoredFile], show: Callable[[int], object], *, on_move: str
    ) -> Iterator[Outcome]:
        named = {file.name for file in files if file.named}
        running: deque[tuple[Job[UploadResult], list[str]]] = deque()
        batch: dict[str, bytes] = {}
        done = 0

        def finish_oldest() -> Iterator[Outcome]:
            nonlocal done
            job, names = running.popleft()
            yield from self._finish(job, names, named, lambda more: show(done + more))
            done += len(names)

        def submit() -> Iterator[Outcome]:
            if len(running) == JOBS_AT_ONCE:
                yield from finish_oldest()
            job = self.client._submit(
                self.client._path("files"), UploadResult, **form(batch, self.labels) | {"params": {"on_move": on_move}}
            )
            running.append((job, list(batch)))
            batch.clear()

        for file in files:
            show(done)
            data = self._content(file, stored.get(file.name))
            if isinstance(data, Outcome):
                done += 1
                yield data
                continue
            if batch and (len(batch) == BATCH_FILES or sum(map(len, batch.values())) + len(data) > BATCH_BYTES):
                yield from submit()
            batch[file.name] = data
        if batch:
            yield from submit()
        while running:
            yield from finish_oldest()

    def _content(self, file: _File, stored: StoredFile | None) -> bytes | Outcome:
        """The bytes to send, or why there are none."""
        try:
            with file.path.open("rb") as stream:
                data = with_names(file.path, stream.read(MAX_FILE_BYTES))
        except OSError as error:
            return _failed(file.name, f"{SkipReason.UNREADABLE}: {error.strerror}")
        if not self.force and stored and stored.digest == file_digest(data, self.labels):
            return Outcome(name=file.name, state="unchanged")
        if secret := secret_in(data):
            return Outcome(
                name=file.name,
                state="failed" if file.named else "skipped",
                reason=f"{SkipReason.SECRET}: holds {secret}",
            )
        return data

    def _finish(
        self, job: Job[UploadResult], names: list[str], named: set[str], show: Callable[[int], object]
    ) -> Iterator[Outcome]:
        try:
            result = self.client._finish(job, lambda seen: show(seen.progress.done if seen.progress else 0))
        except ProblemError as error:
            if error.status in (401, 403, 404):
                raise
            yield from (_failed(name, str(error)) for name in names)
            return
        for report in result.files:
            if state := _STATES.get(report.outcome):
                yield Outcome(name=report.name, state=state, warnings=report.warnings)
            elif report.code == "would_move":
                yield WouldMove(name=report.name, state="failed", reason=report.detail)
            elif report.outcome == "refused" and (report.code not in _NOTHING_TO_READ or report.name in named):
                yield _failed(report.name, report.detail)
            else:
                yield Outcome(name=report.name, state="skipped", reason=report.detail or "a later upload came first")


def _failed(name: str, reason: str | None) -> Outcome:
    return Outcome(name=name, state="failed", reason=reason)


def _stamp(path: Path) -> tuple[int, int, int]:
    try:
        status = path.stat()
    except OSError:
        return -1, -1, -1
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
