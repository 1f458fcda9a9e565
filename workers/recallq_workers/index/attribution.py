"""An item as the caller sees it: its text, its attribution and its witness."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC

from recallq.wire import results
from recallq.wire.results import Attribution, Edge, Vertex, Witness
from recallq_workers.index import claims
from recallq_workers.index.claims import Qualified
from recallq_workers.index.corpus import Origin, StoredCorpus
from recallq_workers.index.gaps import Gap, read_gaps
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.findings import Candidate, Discovery
from recallq_workers.ranking.packing.candidates import Offer


class StoredSources:
    """The packer's `Sources`, read from PostgreSQL."""

    def __init__(self, corpus: StoredCorpus) -> None:
        self._corpus = corpus

    def show(self, candidates: Sequence[Candidate]) -> dict[int, results.Item]:
        origins = read_origins(self._corpus, [candidate.item for candidate in candidates])
        return show_all(self._corpus, candidates, origins)

    def gaps(self, neighbours: Sequence[tuple[Offer, Offer]]) -> dict[int, str]:
        sources = [(later.item.id, earlier.shown.source, later.shown.source) for earlier, later in neighbours]
        gaps = [Gap(item, later.version or 0, earlier.bytes[1], later.bytes[0]) for item, earlier, later in sources]
        return read_gaps(self._corpus.reader, self._corpus.plan.view.brain, gaps)


def read_origins(corpus: StoredCorpus, items: Collection[Item]) -> dict[int, Origin]:
    """An item that an erasure has just taken has none. The result is then never delivered."""
    view, keys = corpus.plan.view, list(corpus.plan.options.include_metadata)
    origins = corpus.origins([item.id for item in items])
    stated = {item.id: origins.pop(item.id) for item in items if item.kind == "claim" and item.id in origins}
    for item, claim in claims.qualified(corpus.reader, view, stated).items():
        origins[item] = _of_claim(stated[item], claim, keys)
    if view.filters.all_users:
        for owned in (item for item in items if item.user and item.id in origins):
            origin = origins[owned.id]
            origins[owned.id] = replace(origin, attribution=(origin.attribution or {}) | {"user_id": owned.user})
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


def show_all(corpus: Corpus, candidates: Sequence[Candidate], origins: Mapping[int, Origin]) -> dict[int, results.Item]:
    paths = [[c.discovery.anchor, *(step.to for step in c.discovery.path)] for c in candidates if c.discovery]
    vertices = corpus.items({item for path in paths for item in path})
    return {c.item.id: _show(c, origins[c.item.id], vertices) for c in candidates if c.item.id in origins}


def attribution(item: Item, origin: Origin) -> Attribution:
    """Only the fields that have something to say are set, and only those are sent."""
    fields = {
        "id": item.source,
        "version": origin.version,
        "message_id": item.message_id,
        "bytes": origin.span[:2],
        "lines": origin.span[2:],
        "title": item.title,
        "heading": item.heading if item.heading != item.title else None,
        "speaker": item.speaker,
        "occurred_at": item.occurred_at and item.occurred_at.astimezone(UTC),
        "metadata": origin.metadata,
        **(origin.attribution or {}),
    }
    return Attribution.model_validate({name: value for name, value in fields.items() if value is not None})


def vertex(item: Item) -> Vertex:
    if item.kind == "code" and item.title:
        return Vertex(id=item.key, source=item.source, symbol=item.title)
    return Vertex(id=item.key, source=item.source)


def _show(candidate: Candidate, origin: Origin, vertices: Mapping[int, Item]) -> results.Item:
    item = candidate.item
    fields = {"id": item.key, "kind": item.kind, "text": item.text, "channels": candidate.channels}
    optional = {
        "source": attribution(item, origin),
        "witness": candidate.discovery and _witness(candidate.discovery, vertices),
        "claim": origin.claim,
        "historical": origin.historical,
    }
    return results.Item.model_validate(fields | {name: value for name, value in optional.items() if value})


def _witness(discovery: Discovery, vertices: Mapping[int, Item]) -> Witness:
    steps = discovery.path
    path = [Edge(relation=s.relation, family=s.family, direction=s.direction, evidence=s.evidence) for s in steps]
    for edge, step in zip(path[:-1], steps, strict=False):
        edge.to = vertex(vertices[step.to])
    return Witness(anchor=vertex(vertices[discovery.anchor]), path=path)
