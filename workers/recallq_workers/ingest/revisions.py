"""Which of a source's items a version can share with those before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from recallq_shared.sources.versions import Version, labels_digest
from recallq_shared.storage.changes import NewItem
from recallq_workers.ingest.fragments import signature_of


@dataclass(frozen=True, slots=True)
class CurrentItem:
    id: int
    position: int
    signature: bytes
    span: list[int]
    """As stored: where it stood in the first version that held it."""
    visible_span: list[int]
    """Where it stands in the version that is in recall."""


@dataclass(frozen=True, slots=True)
class ItemChanges:
    """How a source's items change."""

    added: list[NewItem]
    closed: list[int] = field(default_factory=list)
    shifts: list[list[int]] = field(default_factory=list)
    """For `versions.shifts`."""


def for_new_version(version: Version, fragments: Sequence[NewItem], current: Sequence[CurrentItem]) -> ItemChanges:
    """An edit moves all the text after it. Those items are kept, and the version records how far they have moved."""
    labels, unmatched = labels_digest(version), {item.position: item for item in current}
    added: list[NewItem] = []
    shifts: list[list[int]] = []
    shift = [0, 0]
    for fragment in fragments:
        item = unmatched.get(fragment.position)
        # An append records no shifts, so the items of a conversation must stand where they stood.
        span = item.span if item and version.text is not None else fragment.span
        if item is None or item.signature != signature_of(fragment, labels, item.position, span):
            added.append(fragment)
            continue
        del unmatched[fragment.position]
        if (moved := [fragment.span[0] - span[0], fragment.span[2] - span[2]]) != shift:
            shift = moved
            shifts.append([fragment.position, *shift])
    return ItemChanges(added, [item.id for item in unmatched.values()], shifts)


def for_new_cutter(version: Version, fragments: Sequence[NewItem], current: Sequence[CurrentItem]) -> ItemChanges:
    """The version is the one in recall, whose shifts must stay as they are."""
    labels = labels_digest(version)

    def is_same(fragment: NewItem, item: CurrentItem | None) -> bool:
        if item is None or item.visible_span != fragment.span:
            return False
        return item.signature == signature_of(fragment, labels, item.position, item.span)

    # In order and not by position, since an erased message leaves a gap in the positions.
    if len(fragments) == len(current) and all(map(is_same, fragments, current)):
        return ItemChanges([])
    by_position = {item.position: item for item in current}
    kept = {fragment.position for fragment in fragments if is_same(fragment, by_position.get(fragment.position))}
    return ItemChanges(
        [fragment for fragment in fragments if fragment.position not in kept],
        [item.id for item in current if item.position not in kept],
    )
