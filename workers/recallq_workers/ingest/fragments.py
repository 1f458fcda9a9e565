"""From a stored version to the rows of its fragments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import msgspec

from recallq_shared.sources.roles import role_of
from recallq_shared.sources.versions import Turn, Version, digest_of, labels_digest
from recallq_shared.storage.changes import NewItem, item_key
from recallq_workers.ingest.cutting import cut
from recallq_workers.ingest.describe import place_relations
from recallq_workers.ingest.passages import Cut

SourceDetails = dict[str, Any]
"""Further members of an item's `source`: the page, slide or sheet, or the speaker's role."""


def fragments_of(key: str, version: Version, turns: Sequence[Turn], *, named: bool, first: int = 0) -> list[NewItem]:
    """Those of a document, or of these messages. In an append, `first` fragments come before them."""
    cuts: list[tuple[Cut, SourceDetails, Turn | None]] = [(c, place, None) for c, place in _cut_document(version)]
    cuts += [piece for turn in turns for piece in _cut_message(turn)]
    relations = [(subject, relation, to) for subject, relation, to in version.relations if not first]
    placed = place_relations([c.text for c, _, _ in cuts], relations) if relations and cuts else [()] * len(cuts)
    labels, lineage = labels_digest(version), _lineage(key, version, named=named)
    digests = {turn.position: digest_of(turn.metadata).hex() for turn in turns if turn.metadata}
    items = []
    for position, ((c, place, turn), evidenced) in enumerate(zip(cuts, placed, strict=True), start=first):
        recorded = {"aliases": version.aliases if position == 0 else (), "labels": c.labels, "relations": evidenced}
        if turn and turn.metadata:
            # Filters take an item's metadata never to change, so a message with other metadata must be another item.
            recorded["metadata_digest"] = digests[turn.position]
        item = NewItem(
            kind="fragment",
            key=item_key(key, (turn or version).version, turn and turn.id, c.bytes),
            source_key=key,
            source_id=version.source_id,
            version=version.version,
            position=position,
            text=c.text,
            span=[*c.bytes, *c.lines],
            title=version.title,
            heading=c.heading,
            message_id=turn.id if turn else None,
            speaker=turn.speaker if turn else None,
            occurred_at=(turn.occurred_at if turn else None) or version.occurred_at,
            scope=version.scope,
            collection=version.collection,
            trusted=turn.trusted if turn else version.trusted,
            standing=version.standing,
            lineage=lineage,
            attribution=place or None,
            recorded={name: value for name, value in recorded.items() if value} or None,
        )
        item.signature = signature_of(item, labels, position, item.span)
        items.append(item)
    return items


def signature_of(item: NewItem, labels: bytes, position: int, span: list[int]) -> bytes:
    """Equal to a stored item's signature if this one, standing in that one's place, would be the same."""
    told = (item.message_id, item.speaker, item.occurred_at, item.trusted, item.attribution, item.recorded)
    return digest_of(labels, position, span, item.heading, item.text, told)


def _lineage(key: str, version: Version, *, named: bool) -> list[str]:
    if not named and not version.origin:
        return []
    # An origin may be another source's ID, so the two share a namespace.
    names = [item_key(name) for name in (key, version.origin) if name]
    return [*names, version.text_digest[:8].hex()]


def _cut_message(turn: Turn) -> Iterator[tuple[Cut, SourceDetails, Turn]]:
    """Tool calls and results are cut apart from what was said, and their speaker is `tool`, whoever's turn it was."""
    text, role = turn.text.encode(), role_of(turn.speaker, turn.role)
    tools_from = len(text) if turn.tools_from is None else turn.tools_from
    for c in cut(text[:tools_from].decode()):
        if turn.role and role in ("system", "tool"):
            yield replace(c, heading=c.heading or turn.speaker), {}, msgspec.structs.replace(turn, speaker=role)
        else:
            yield c, {"role": turn.role} if turn.role else {}, turn
    lines_before = text.count(b"\n", 0, tools_from)
    for c in cut(text[tools_from:].decode()):
        yield _moved(c, tools_from, lines_before), {}, msgspec.structs.replace(turn, speaker="tool")


def _moved(c: Cut, bytes_before: int, lines_before: int) -> Cut:
    span = c.bytes[0] + bytes_before, c.bytes[1] + bytes_before
    return replace(c, bytes=span, lines=(c.lines[0] + lines_before, c.lines[1] + lines_before))


def _cut_document(version: Version) -> Iterator[tuple[Cut, SourceDetails]]:
    """Each location is cut by itself, so that no fragment lies on two pages."""
    text = (version.text or "").encode()
    places: dict[int, SourceDetails] = {0: {}}
    places |= {at["start"]: {k: v for k, v in at.items() if k != "start"} for at in version.locations}
    lines_before, heading = 0, None
    for start, end in pairwise([*places, len(text)]):
        for c in cut(text[start:end].decode(), front_matter=start == 0):
            # A section runs on over a page break, but not from one slide or sheet to the next.
            heading = c.heading or (heading if "page" in places[start] else None)
            yield replace(_moved(c, start, lines_before), heading=heading), places[start]
        lines_before += text.count(b"\n", start, end)
