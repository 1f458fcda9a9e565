"""Which differences from a release break the promise: those in what its user docs show, with no upgrade step."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

FOR_CONTRIBUTORS = {"architecture.md", "glossary.md"}
MEANT = {
    "* > scope > {}: no longer takes null": "project user_id agent_id session_id environment",
    "* > {}: has a tighter maxItems": "channels content for_all provides relations require_scope symbols tool_calls",
    "* > {}: its default was False and is True": "excerpts --excerpts",
    "* > {}: its default was 8 and is 32": "hops --hops",
    "settings > {}: its default was 3000 and is 20000": "vector_index_from",
    "* > {}: is gone": "outdated vector_cache_mb",
    "{}: is gone": "RECALLQ_VECTOR_CACHE_MB",
    "MCP * > {}: is gone": "user_id support",
}
"""The breaks that are meant: a pattern of the test's report, and the names that it holds for. The changelog alone
cannot say, since it mentions such names as `scope` for many reasons."""
_CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
_NAME = re.compile(r"(?:--?)?\w[\w-]*")
_UNNAMED_STEP = re.compile(r"\*|\d{3}|argument \d+|\w+/[\w.+-]+|settings")
"""A list's entries, a status, a position or a media type: docs show these by showing what they belong to."""


def names_in(markdown):
    """Every name that stands in a code span or a code block."""
    return {name for code in _CODE.findall(markdown) for name in _NAME.findall(code)}


def names_of(key):
    """The name that each step of a key of `surface.py` is known by: a route's last word, a field, a flag, a method."""
    steps = [re.sub(r"\{\w+\}", "", step) for step in key.split(" > ") if not _UNNAMED_STEP.fullmatch(step)]
    names = [name for step in steps for name in _NAME.findall(step)[-1:]]
    return [f"RECALLQ_{name.upper()}" for name in names] if key.startswith("settings") else names


def breaking_entries(root):
    changelog = root / "CHANGELOG.md"
    text = changelog.read_text() if changelog.exists() else ""
    sections = re.findall(r"^### Breaking changes$(.*?)(?=^#{2,3} |\Z)", text, re.DOTALL | re.MULTILINE)
    return {entry for section in sections for entry in re.findall(r"^- .*(?:\n  .*)*", section, re.MULTILINE)}


@dataclass(frozen=True)
class Promise:
    shown: set[str]
    """The names that the release's user docs show."""
    let_go: set[str]
    """The names that the changelog has given an upgrade step for since."""
    meant: tuple[str, ...] = tuple(pattern.format(name) for pattern, names in MEANT.items() for name in names.split())

    @classmethod
    def between(cls, released: Path, today: Path):
        pages = [*released.glob("README.md"), *released.glob("*/README.md"), *released.glob("docs/*.md")]
        shown = names_in("\n".join(page.read_text() for page in pages if page.name not in FOR_CONTRIBUTORS))
        return cls(shown, names_in("\n".join(breaking_entries(today) - breaking_entries(released))))

    def holds(self, key, *, is_new=False):
        """No docs can show what is new, so that is held if its parent is."""
        *parents, name = names_of(key) or [""]
        return self.shown.issuperset(parents) and (is_new or name in self.shown)

    def excuses(self, found):
        """Whether a break is meant, and the changelog names it. A flag goes with the field of its name."""
        name = names_of(found.partition(": ")[0])[-1]
        is_named = not self.let_go.isdisjoint({name, name.lstrip("-").replace("-", "_")})
        return is_named and any(fnmatchcase(found, pattern) for pattern in self.meant)
