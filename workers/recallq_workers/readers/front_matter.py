"""The fields between two rules at the very start of a text, in YAML or TOML."""

import re
import tomllib
from collections.abc import Mapping
from typing import NamedTuple

import yaml

_FRONT_MATTER = re.compile(
    r"\s*+(?P<rule>---|\+\+\+)[ \t\r]*+\n(?P<text>.*?)^(?:(?P=rule)|\.\.\.)[ \t\r]*+$", re.DOTALL | re.MULTILINE
)
_KEY = re.compile(r"\w[\w .:-]{0,40}")
_FIELD = re.compile(r"(\w[\w -]{0,40}?)[ \t]*+[:=][ \t]*+(.*)")
_CONTINUATION = re.compile(r"$|[\s#\[\]}-]")


class FrontMatter(NamedTuple):
    end: int
    text: str
    fields: Mapping[str, object]


def find_front_matter(text: str, within: int) -> FrontMatter | None:
    """It must end `within` this many characters. Prose between two rules is not front matter."""
    found = _FRONT_MATTER.match(text, 0, within)
    if not found:
        return None
    fields = _parse(found["text"], is_toml=found["rule"] == "+++") if found["text"].strip() else {}
    if not isinstance(fields, dict) or (fields and not any(map(_KEY.fullmatch, fields))):
        return None
    return FrontMatter(found.end(), found["text"], fields)


def _parse(text: str, *, is_toml: bool) -> object:
    try:
        # The base loader leaves every value a string, where the others make `title: No` false.
        return tomllib.loads(text) if is_toml else yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):  # most often a colon in a title without quotes
        found = [_FIELD.match(line) for line in text.splitlines() if not _CONTINUATION.match(line)]
        return {each[1]: each[2].strip(" \"'") for each in found if each} if found and all(found) else None
