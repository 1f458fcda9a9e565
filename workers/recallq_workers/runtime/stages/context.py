"""An item as the caller sees it: its text, its attribution and its witness."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from recallq_shared.storage.database import named_queries
from recallq_workers.index import claims
from recallq_workers.index.claims import Qualified
from recallq_workers.index.corpus import Origin, StoredCorpus
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate, Discovery, Question
from recallq_workers.ranking.packing.pack import Shown, encoded
from recallq_workers.ranking.packing.passage import best_passage

SQL = named_queries(__file__)
LEAST_PASSAGE_BYTES = 160
"""Attribution that can be spared gives way until the text has this much room."""
_SPARED_FIRST = ("metadata", "heading", "title", "speaker", "sheet", "symbol", "path")


def read_origins(corpus: StoredCorpus, items: Collection[Item]) -> dict[int, Origin]:
    """An item that an erasure has just taken has none. The result is then never delivered."""
    view, keys = corpus.plan.view, list(corpus.plan.options.include_metadata)
    origins = corpus.origins([item.id for item in items])
    stated = {item.id: origins.pop(item.id) for item in items if item.kind == "claim" and item.id in origins}
    for item, claim in claims.qualified(corpus.reader, view, stated).items():
        origins[item] = _of_claim(stated[item], claim, keys)
    return origins


def _of_claim(origin: Origin, claim: Qualified, keys: list[str]) -> Origin:
    """A claim's `source` is its first support, in place of all that its item would say."""
    source = dict(claim.source)
    attribution, metadata = source.pop("attribution"), source.pop("metadata")
    return replace(
        origin,
        attribution=source | {"occurred_at": None} | attribution,
        metadata={key: metadata[key] for key in keys if key in metadata} or None,
        claim=claim.qualifications,
    )


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def vertex(item: Item) -> Shown:
    return {"id": item.key, "source": item.source} | (
        {"symbol": item.title} if item.kind == "code" and item.title else {}
    )


def witness(discovery: Discovery, vertices: Mapping[int, Item]) -> Shown:
    path: list[Shown] = [
        {"relation": step.relation, "family": step.family, "direction": step.direction, "evidence": step.evidence}
        for step in discovery.path
    ]
    for edge, step in zip(path[:-1], discovery.path, strict=False):
        edge["to"] = vertex(vertices[step.to])
    return {"anchor": vertex(vertices[discovery.anchor]), "path": path}


def show(candidate: Candidate, origin: Origin, vertices: Mapping[int, Item]) -> Shown:
    item = candidate.item
    source = {
        "id": item.source,
        "version": origin.version,
        "message_id": item.message_id,
        "bytes": origin.span[:2],
        "lines": origin.span[2:],
        "title": item.title,
        "heading": item.heading if item.heading != item.title else None,
        "speaker": item.speaker,
        "occurred_at": item.occurred_at and timestamp(item.occurred_at),
        "metadata": origin.metadata,
        **(origin.attribution or {}),
    }
    shown: Shown = {"id": item.key, "kind": item.kind, "text": item.text, "channels": candidate.channels}
    shown["source"] = {name: value for name, value in source.items() if value is not None}
    if origin.claim:
        shown["claim"] = origin.claim
    if candidate.discovery:
        shown["witness"] = witness(candidate.discovery, vertices)
    if origin.historical:
        shown["historical"] = True
    return shown


def shorten(shown: Shown, question: Question, room: int) -> Shown | None:
    """The item's best passage in at most `room` bytes, or None if not even its attribution fits."""
    source = dict(shown["source"])
    bare = shown | {"text": "", "source": source, "truncated": True}
    for name in _SPARED_FIRST:
        if len(encoded(bare)) + LEAST_PASSAGE_BYTES > room:
            source.pop(name, None)
    allowed = room - len(encoded(bare))
    while allowed >= len("\U0010ffff".encode()):
        cut = _passage(bare, shown["text"], *best_passage(shown["text"], question, allowed))
        # JSON's escapes, and a span with more digits, are only known now.
        excess = len(encoded(cut)) - room
        if excess <= 0:
            return cut
        allowed = max(allowed - excess, allowed // 2)
    return None


def _passage(bare: Shown, text: str, start: int, end: int) -> Shown:
    whole = text.encode()
    cut = bare | {"text": whole[start:end].decode()}
    if bare["kind"] == "claim":
        return cut
    first_byte, first_line = bare["source"]["bytes"][0], bare["source"]["lines"][0]
    lines = [first_line + whole.count(b"\n", 0, offset) for offset in (start, max(start, end - 1))]
    return cut | {"source": bare["source"] | {"bytes": [first_byte + start, first_byte + end], "lines": lines}}
