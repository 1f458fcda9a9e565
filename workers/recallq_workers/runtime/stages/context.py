"""An item as the caller sees it: its text, its attribution and its witness."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from recallq_workers.index import claims
from recallq_workers.index.claims import Qualified
from recallq_workers.index.corpus import Origin, StoredCorpus
from recallq_workers.index.gaps import Gap, read_gaps
from recallq_workers.ranking.corpus import Item
from recallq_workers.ranking.findings import Candidate, Discovery
from recallq_workers.ranking.packing.offers import Offer, Shown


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


def show_all(corpus: StoredCorpus, candidates: Sequence[Candidate]) -> dict[int, Shown]:
    origins = read_origins(corpus, [candidate.item for candidate in candidates])
    paths = [[c.discovery.anchor, *(step.to for step in c.discovery.path)] for c in candidates if c.discovery]
    vertices = corpus.items({item for path in paths for item in path})
    return {c.item.id: show(c, origins[c.item.id], vertices) for c in candidates if c.item.id in origins}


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
    if candidate.outdated:
        shown["outdated"] = True
    if origin.historical:
        shown["historical"] = True
    return shown


def gaps_between(corpus: StoredCorpus, neighbours: Sequence[tuple[Offer, Offer]]) -> dict[int, str]:
    sources = [(later.item.id, earlier.shown["source"], later.shown["source"]) for earlier, later in neighbours]
    gaps = [Gap(item, later["version"], earlier["bytes"][1], later["bytes"][0]) for item, earlier, later in sources]
    return read_gaps(corpus.reader, corpus.plan.view.brain, gaps)
