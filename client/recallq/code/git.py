"""Reads a commit from Git's object store. Nothing is checked out, so no hook, filter or monitor has a chance to run."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path


class GitError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    time: datetime


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    mode: str
    object: str
    size: int

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


class Git:
    def __init__(self, folder: Path) -> None:
        self._command = ["git", "-C", str(folder), "--no-replace-objects", "-c", "core.fsmonitor=false"]
        # In a hook, these name the hook's repository, whichever folder was asked for.
        elsewhere = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}
        self._environment = {name: value for name, value in os.environ.items() if name not in elsewhere}
        # A partial clone fetches what it lacks, with a command that its own configuration names.
        self._environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}

    def commit(self, revision: str) -> Commit | None:
        found = self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", absent=1)
        if not found:
            return None
        name = found.decode().strip()
        header = self._run("cat-file", "commit", name).split(b"\n")
        committer = next(line for line in header if line.startswith(b"committer "))
        return Commit(name, datetime.fromtimestamp(int(committer.split()[-2]), timezone.utc))

    def entries(self, commit: Commit) -> list[Entry]:
        """Those under the folder, with paths from it."""
        entries = []
        for record in filter(None, self._run("ls-tree", "-r", "-z", "-l", commit.id).split(b"\0")):
            about, _, path = record.partition(b"\t")
            mode, _, name, size = about.decode().split()
            entries.append(Entry(os.fsdecode(path), mode, name, int(size) if size.isdigit() else 0))
        return entries

    def contents(self, entries: Iterable[Entry]) -> Iterator[tuple[Entry, bytes]]:
        command, pipe = [*self._command, "cat-file", "--batch"], subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=self._environment
        ) as git:
            assert git.stdin and git.stdout
            for entry in entries:
                git.stdin.write(f"{entry.object}\n".encode())
                git.stdin.flush()
                header = git.stdout.readline().split()
                if len(header) != 3:
                    raise GitError(f"this clone lacks the content of {entry.path!r}; fetch the revision in full")
                yield entry, git.stdout.read(int(header[2]) + 1)[:-1]

    def _run(self, *arguments: str, absent: int = 0) -> bytes:
        try:
            done = subprocess.run([*self._command, *arguments], capture_output=True, env=self._environment, check=False)
        except FileNotFoundError as error:
            raise GitError("Git is not installed") from error
        if done.returncode not in {0, absent}:
            raise GitError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
        return done.stdout
