"""Ignore files, read as Git reads them."""

import errno
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec
from typing_extensions import Self

from recallq.decoding import decode

IGNORE_FILES = (".gitignore", ".ignore", ".recallqignore")
"""Where they disagree, the later one wins."""


@dataclass(frozen=True, slots=True)
class _Rules:
    folder: Path
    spec: GitIgnoreSpec

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        return self.spec.check_file(path.relative_to(self.folder).as_posix() + "/" * is_folder).include


@dataclass(frozen=True, slots=True)
class Ignores:
    """The rules that hold in one folder, outermost first."""

    rules: tuple[_Rules, ...] = ()

    @classmethod
    def above(cls, root: Path) -> Self:
        """What the enclosing Git repository says about the files of `root`, an absolute path."""
        top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
        if top is None:
            return cls()
        files = [(top, top / ".git/info/exclude")]
        for folder in reversed(root.parents):
            if folder.is_relative_to(top):
                files += [(folder, folder / name) for name in IGNORE_FILES]
        found = (_Rules(folder, _parse(file)) for folder, file in files if file.is_file())
        # Whoever names an ignored folder wants what is in it.
        return cls(tuple(rules for rules in found if rules.folder == root or not rules.verdict(root, is_folder=True)))

    def entering(self, folder: Path) -> Self:
        files = (folder / name for name in IGNORE_FILES)
        return type(self)((*self.rules, *(_Rules(folder, _parse(file)) for file in files if file.is_file())))

    def cover(self, path: Path, is_folder: bool) -> bool:
        verdicts = (rules.verdict(path, is_folder) for rules in reversed(self.rules))
        return next((verdict for verdict in verdicts if verdict is not None), False)


def _parse(file: Path) -> GitIgnoreSpec:
    decoded = decode(file.read_bytes())
    if decoded is None:
        raise OSError(errno.EILSEQ, f"{file.name} is not text", str(file))
    lines = decoded.text.splitlines()
    return GitIgnoreSpec.from_lines(filter(_is_pattern, lines))


def _is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:  # Git passes over a malformed line too
        return False
    return True
