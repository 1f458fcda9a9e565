"""The XML parts of an Office document, and the relationships that lead from one to another."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from lxml.etree import _Element as Element

from recallq_shared.lazy import lazy
from recallq_workers.readers.draft import property_title
from recallq_workers.readers.file import File
from recallq_workers.readers.package import local_name, open_package, parse_xml

RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")


@dataclass(frozen=True, slots=True)
class Relationship:
    kind: str
    """The last word of its type, such as `styles` or `chart`."""
    target: str
    is_external: bool


class Package:
    def __init__(self, file: File) -> None:
        self.file = file
        self._archive = open_package(file)
        # Names are not case-sensitive, and some programs write them with backslashes.
        self._members = {name.replace("\\", "/").lstrip("/").lower(): name for name in self._archive.namelist()}
        self._root = Part(self, "")

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        return self._archive.read(self._members[name.lower()])

    def main(self, tag: str) -> "Part":
        """Raises `ValueError` if the document is of another kind."""
        [part] = self._root.related("officeDocument")
        if local_name(part.root) != tag:
            raise ValueError(tag)
        return part

    @lazy
    def _properties(self) -> dict[str, str]:
        return {
            local_name(each): each.text or "" for part in self._root.related("core-properties") for each in part.root
        }

    @property
    def title(self) -> str | None:
        return property_title(self._properties.get("title"))

    @property
    def dates(self) -> list[str]:
        return [self._properties[name] for name in ("created", "modified") if self._properties.get(name)]


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self.package, self.name = package, name

    def xml(self) -> bytes:
        """Strict Open XML differs, for a reader, only in its namespaces. They are replaced by the usual ones."""
        return _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", self.package.read(self.name))

    @lazy
    def root(self) -> Element:
        return parse_xml(self.xml())

    @lazy
    def _relationships(self) -> dict[str | None, Relationship]:
        folder, name = posixpath.split(self.name)
        listing = Part(self.package, posixpath.join(folder, "_rels", f"{name}.rels"))
        found = {}
        for each in listing.root if listing.name in self.package else ():
            target, is_external = each.get("Target", ""), each.get("TargetMode") == "External"
            if not is_external:
                target = posixpath.normpath(posixpath.join(folder, unquote(target).replace("\\", "/"))).lstrip("/")
            found[each.get("Id")] = Relationship(each.get("Type", "").rpartition("/")[2], target, is_external)
        return found

    def related(self, kind: str) -> Iterator["Part"]:
        for relationship in self._relationships.values():
            if relationship.kind == kind and relationship.target in self.package:
                yield Part(self.package, relationship.target)

    def follow(self, element: Element, attribute: str = "id") -> "Part | None":
        found = self._relationships.get(element.get(RELATIONSHIP + attribute))
        return Part(self.package, found.target) if found and found.target in self.package else None

    def address(self, element: Element) -> str:
        """Where a link leads, if that is outside the document."""
        found = self._relationships.get(element.get(RELATIONSHIP + "id"))
        return found.target if found and found.is_external else ""


def chosen(alternatives: Element) -> list[Element]:
    """Newer content is stored twice: as it is, and in a simpler form for older programs."""
    return list(alternatives[0]) if len(alternatives) else []
