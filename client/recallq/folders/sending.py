"""Bringing a brain in step with some files. The service says what it has, so an interrupted run just goes on."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from recallq.calls.files import form
from recallq.client import Client
from recallq.connection import default_home
from recallq.errors import ProblemError
from recallq.folders import transcripts
from recallq.folders.identity import Recognised, recognise
from recallq.folders.roots import Root
from recallq.folders.slack import private_files, with_names
from recallq.folders.walking import Found, Skipped, SkipReason
from recallq.hooks.hosts import Host
from recallq.wire.files import MAX_FILE_BYTES, MAX_FILES, RetiredFiles, StoredFile, UploadResult, file_digest
from recallq.wire.jobs import Job
from recallq.wire.sources import Labels

BATCH_FILES = 200
BATCH_BYTES = 4 * 1024 * 1024
JOBS_AT_ONCE = 4
"""Enough to keep several workers busy, and little to send again after an interruption."""
_MAX_ID_BYTES = 512
_SKIPPED_CODES = ("empty_file", "unsupported_format", "left_out")
_ADVICE = {
    "other_folder": "Give this one another --name, or add --take-over if it takes the other's place.",
    "scope_required": "Here that is a flag, such as --user-id ID or --for-all user_id.",
    "erased": "Here that is --revive.",
    "secrets": "--allow-secrets adds it.",
    "private": "--include-private adds them.",
}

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


class WouldRetire(Outcome):
    """A folder whose missing files were not retired, because they are most of it."""

    gone: list[str] = Field(exclude=True)


class _Origin(NamedTuple):
    """What an upload says of the folder that its files come from."""

    folder: str
    take_over: bool


@dataclass(frozen=True, slots=True)
class _File:
    name: str
    path: Path
    named: bool
    """The user named it, and so expects it to go in."""
    origin: _Origin
    host: Host | None = None
    """That wrote it, if it is a coding agent's transcript."""


@dataclass(slots=True)
class Sender:
    client: Client
    labels: Labels
    sync: bool = False
    force: bool = False
    include: Sequence[str] = ()
    allow_secrets: bool = False
    include_private: bool = False
    take_over: bool = False
    home: Path = field(default_factory=default_home)
    _files: dict[str, _File] = field(default_factory=dict)
    _seen: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    """The size and times of each file that an earlier run of this sender has dealt with."""

    def run(self, roots: Sequence[Root], progress: Callable[[int, int], object]) -> Iterator[Outcome]:
        """`progress` is told how many files are done, and of how many."""
        stored: dict[str, StoredFile] = {}
        files: dict[str, _File] = {}
        for root in self._placed(roots):
            held, entries = self._stored(root), list(root.entries())
            present = {root.id_of(entry.relative): entry.path for entry in entries if isinstance(entry, Found)}
            recognised = recognise(held, root.mark, present, self._digest)
            if recognised is Recognised.ANOTHER and root.is_folder and not self.take_over:
                yield _failed(root.name, f"the brain holds another folder of this name. {_ADVICE['other_folder']}")
                continue
            stored |= held
            origin = _Origin(root.mark, take_over=self.take_over or recognised is Recognised.MOVED)
            yield from self._choose(root, entries, files, origin)
            if self.sync:  # first, so that a file that was moved can take over its sources' IDs
                yield from self._sync(root, entries, held, present)
        yield from self._leave_out_private(files)
        stamps = {name: _stamp(file.path) for name, file in files.items()}
        due = [file for name, file in files.items() if self._seen.get(name) != stamps[name]]
        yield from self._send(due, stored, lambda done: progress(done, len(due)), on_move="refuse")
        self._seen, self._files = stamps, files

    def move(self, names: Collection[str]) -> Iterator[Outcome]:
        """Send again these files of the last run, and let them replace sources of another scope."""
        for outcome in self._send([self._files[name] for name in names], {}, lambda _: None, on_move="allow"):
            yield outcome.model_copy(update={"moved": outcome.state == "updated"})

    def retire(self, names: list[str]) -> Iterator[Outcome]:
        for start in range(0, len(names), MAX_FILES):
            body, path = {"names": names[start : start + MAX_FILES]}, self.client._path("files", "retire")
            retired = self.client._call("POST", path, RetiredFiles, body=body, params=self._narrowing())
            yield from (Outcome(name=name, state="retired") for name in retired.names)

    def _narrowing(self) -> dict[str, Any]:
        """Which files it lists and retires. `for_all` meets `require_scope` for the other dimensions given."""
        scope = self.labels.scope.model_dump(exclude_defaults=True)
        single = {name: scope[name] for name in ("project", "user_id", "agent_id", "session_id") if name in scope}
        return single | {"for_all": [*self.labels.for_all, *(scope.keys() - single.keys())]}

    def _listed(self, prefix: str, limit: int) -> Iterator[StoredFile]:
        asked = {"prefix": prefix[:_MAX_ID_BYTES], "limit": limit} | self._narrowing()
        return self.client._iterate(self.client._pages(self.client._path("files"), StoredFile, **asked))

    def _stored(self, root: Root) -> dict[str, StoredFile]:
        listed = self._listed(root.prefix, 1000)
        return {file.name: file for file in listed if root.is_folder or file.name == root.prefix}

    def _placed(self, roots: Sequence[Root]) -> Iterator[Root]:
        """Yield each root, as a part of an added folder if it lies in one. So it gets that folder's IDs and scope."""

        @cache
        def first_file(folder_id: str) -> StoredFile | None:
            return next(self._listed(folder_id, 1), None)

        def is_added(root: Root) -> bool:
            file = first_file(root.id_of("").partition("/")[0] + "/")
            return file is not None and (file.folder == root.mark or not (file.folder or root.top))

        return (next(filter(is_added, [root, *root.as_parts()]), root) for root in roots)

    def _digest(self, path: Path) -> str | None:
        try:
            return file_digest(_read(path), self.labels)
        except OSError:
            return None

    def _choose(
        self, root: Root, entries: list[Found | Skipped], files: dict[str, _File], origin: _Origin
    ) -> Iterator[Outcome]:
        agents = transcripts.Transcripts(entry.path for entry in entries if isinstance(entry, Found))
        for entry in entries:
            name = root.id_of(entry.relative)
            if isinstance(entry, Skipped):
                failed = entry.why is SkipReason.UNREADABLE or not root.is_folder
                reason = f"{entry.why}: {entry.detail}" if entry.detail else entry.why.value
                yield Outcome(name=name, state="failed" if failed else "skipped", reason=reason)
            elif agents.is_beside(entry.path):
                yield Outcome(name=name, state="skipped", reason="a coding agent's own file, and no transcript")
            elif not root.wants(entry, self.include):
                yield Outcome(name=name, state="skipped", reason="not a format that is read")
            elif len(name.encode()) > _MAX_ID_BYTES:
                yield _failed(name, f"its path is over the limit of {_MAX_ID_BYTES} bytes for an ID; shorten it")
            elif entry.size > MAX_FILE_BYTES and entry.path not in agents.hosts:
                yield _failed(name, f"is over the limit of {MAX_FILE_BYTES >> 20} MiB; split it")
            elif name in files and not files[name].path.samefile(entry.path):
                yield _failed(name, f"{entry.path} would have the ID of {files[name].path}; rename one")
            else:
                files[name] = _File(name, entry.path, not root.is_folder, origin, agents.hosts.get(entry.path))

    def _leave_out_private(self, files: dict[str, _File]) -> Iterator[Outcome]:
        """Here and not in the service, which is sent an export's lists apart from its days."""
        names = {} if self.include_private else {file.path.as_posix(): name for name, file in files.items()}
        private = private_files(names, lambda path: Path(path).read_bytes() if Path(path).is_file() else None)
        for path in sorted(private & names.keys()):
            yield Outcome(name=files.pop(names[path]).name, state="skipped", reason=SkipReason.PRIVATE.value)

    def _sync(
        self, root: Root, entries: list[Found | Skipped], held: dict[str, StoredFile], present: dict[str, Path]
    ) -> Iterator[Outcome]:
        # A file that cannot be read may still be there, so it is not retired.
        unseen = tuple(
            root.id_of(entry.relative).removesuffix("/") + "/"
            for entry in entries
            if isinstance(entry, Skipped) and entry.why is SkipReason.UNREADABLE
        )
        gone = []
        for name in (name for name in held if name not in present and not f"{name}/".startswith(unseen)):
            if self.take_over or held[name].folder in (None, root.mark):
                gone.append(name)
            else:
                yield Outcome(name=name, state="skipped", reason="not retired, since it came from another folder")
        if 2 * len(gone) > len(held):
            renamed = {self._digest(path) for name, path in present.items() if name not in held}
            if 2 * sum(held[name].sent_digest not in renamed for name in gone) > len(held):
                reason = f"{len(gone):,} of its {len(held):,} files are gone, and were not retired."
                yield WouldRetire(name=root.name, state="failed", reason=reason, gone=gone)
                return
        yield from self.retire(gone)

    def _send(
        self, files: list[_File], stored: dict[str, StoredFile], show: Callable[[int], object], *, on_move: str
    ) -> Iterator[Outcome]:
        named = {file.name for file in files if file.named}
        running: deque[tuple[Job[UploadResult], list[str]]] = deque()
        batch: dict[str, bytes] = {}
        done, origin = 0, _Origin("", take_over=False)

        def finish_oldest() -> Iterator[Outcome]:
            nonlocal done
            job, names = running.popleft()
            yield from self._finish(job, names, named, lambda more: show(done + more))
            done += len(names)

        def submit(origin: _Origin) -> Iterator[Outcome]:
            if len(running) == JOBS_AT_ONCE:
                yield from finish_oldest()
            asked = {"on_move": on_move, "allow_secrets": self.allow_secrets, "include_private": self.include_private}
            sending = form(batch, self.labels) | {"params": asked | origin._asdict()}
            job = self.client._submit(self.client._path("files"), UploadResult, **sending)
            running.append((job, list(batch)))
            batch.clear()

        for file in files:
            show(done)
            data = self._append(file, file.host) if file.host else self._content(file, stored.get(file.name))
            if isinstance(data, Outcome):
                done += 1
                yield data
                continue
            is_full = len(batch) == BATCH_FILES or sum(map(len, batch.values())) + len(data) > BATCH_BYTES
            if batch and (is_full or file.origin != origin):
                yield from submit(origin)
            batch[file.name], origin = data, file.origin
        if batch:
            yield from submit(origin)
        while running:
            yield from finish_oldest()

    def _append(self, file: _File, host: Host) -> Outcome:
        try:
            sent = transcripts.append(self.client, host, file.path, self.labels, self.home, self.allow_secrets)
        except OSError as error:
            return _failed(file.name, f"{SkipReason.UNREADABLE}: {error.strerror}")
        except ProblemError as error:
            if error.status in (401, 404):
                raise
            return _failed(file.name, _advised(str(error), error.code))
        warnings = [_advised(f"a message was left out, since it seems to hold {s}", "secrets") for s in sent.secrets]
        warnings += sent.warnings
        warnings += [f"lines that are not JSON were left out: {sent.damaged:,}"] if sent.damaged else []
        if state := next((state for outcome, state in _STATES.items() if outcome in sent.outcomes), None):
            return Outcome(name=file.name, state=state, warnings=warnings)
        reason = "erased earlier; --revive brings it back" if sent.outcomes else "no prompts or replies of its own"
        return Outcome(name=file.name, state="skipped", reason=reason, warnings=warnings)

    def _content(self, file: _File, stored: StoredFile | None) -> bytes | Outcome:
        """The bytes to send, or why there are none."""
        try:
            data = _read(file.path)
        except OSError as error:
            return _failed(file.name, f"{SkipReason.UNREADABLE}: {error.strerror}")
        if (
            not self.force
            and stored
            and (stored.folder, stored.digest) == (file.origin.folder, file_digest(data, self.labels))
        ):
            return Outcome(name=file.name, state="unchanged")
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
            reason = _advised(report.detail or "a later upload came first", report.code, *report.left_out)
            if state := _STATES.get(report.outcome):
                # The first warnings say what was left out.
                warnings = [_advised(*each) for each in zip_longest(report.warnings, report.left_out)]
                yield Outcome(name=report.name, state=state, warnings=warnings)
            elif report.code == "would_move":
                yield WouldMove(name=report.name, state="failed", reason=reason)
            elif (
                report.outcome == "refused"
                and report.code != "erased"
                and (report.code not in _SKIPPED_CODES or report.name in named)
            ):
                yield _failed(report.name, reason)
            else:
                yield Outcome(name=report.name, state="skipped", reason=reason)


def _read(path: Path) -> bytes:
    with path.open("rb") as stream:
        return with_names(path, stream.read(MAX_FILE_BYTES))


def _advised(remark: str, *causes: str | None) -> str:
    """The service's remark, and what to do about it on the command line."""
    advice = [_ADVICE[cause] for cause in causes if cause in _ADVICE]
    return " ".join([remark.removesuffix(".") + ".", *advice]) if advice else remark


def _failed(name: str, reason: str | None) -> Outcome:
    return Outcome(name=name, state="failed", reason=reason)


def _stamp(path: Path) -> tuple[int, int, int]:
    try:
        status = path.stat()
    except OSError:
        return -1, -1, -1
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
