"""Storing, reading and retiring documents and conversations."""

import warnings
from collections.abc import Iterable, Iterator

from typing_extensions import Unpack

from recallq.arguments import DocumentArguments, Fields, LabelArguments, Narrowing, SourceFilters
from recallq.binding import Pages, call, listing
from recallq.calls.base import Base
from recallq.exchange import Steps, encode, result_of
from recallq.wire.base import MAX_SOURCES, Page
from recallq.wire.jobs import Job
from recallq.wire.sources import IngestResult, Message, Source, SourceSummary, StoredSource, Written

_BATCH_BYTES = 16 * 1024 * 1024


def _batches(sources: Iterable[Source | Fields]) -> Iterator[list[Source | Fields]]:
    batch: list[Source | Fields] = []
    size = 0
    for source in sources:
        added = len(encode(source))
        if batch and (len(batch) == MAX_SOURCES or size + added > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(source)
        size += added
    if batch:
        yield batch


def _no_sources(after: str | None) -> Steps[Page[SourceSummary]]:
    yield from ()
    return Page(items=[])


class SourceCalls(Base):
    def _write(
        self, path: str, body: object, method: str = "POST", /, **within: Unpack[Narrowing]
    ) -> Steps[list[Written]]:
        job = yield from self._exchange.work(path, IngestResult, method, body=body, params=within)
        for warning in job.warnings:
            warnings.warn(warning, stacklevel=5)
        return result_of(job).sources

    @call
    def add(self, text: str, **fields: Unpack[DocumentArguments]) -> Steps[Written]:
        """Store a document, and return once it can be recalled. Other text under the same `id` is a new version."""
        return (yield from self._write(self._path("sources"), {"sources": [{"text": text, **fields}]}))[0]

    @call
    def add_many(self, sources: Iterable[Source | Fields], **within: Unpack[Narrowing]) -> Steps[list[Written]]:
        """Store any number of documents and conversations, in batches. A batch is stored whole or not at all."""
        written: list[Written] = []
        for batch in _batches(sources):
            written += yield from self._write(self._path("sources"), {"sources": batch}, **within)
        return written

    @call
    def append(self, id: str, messages: Iterable[Message | Fields], **labels: Unpack[LabelArguments]) -> Steps[Written]:
        """Add messages to a conversation, which is created if needed. A message whose ID it has is not added again."""
        body = {"messages": list(messages), **labels}
        return (yield from self._write(self._path("sources", id, "messages"), body))[0]

    @call
    def submit_append(
        self, id: str, messages: Iterable[Message | Fields], **labels: Unpack[LabelArguments]
    ) -> Steps[Job[IngestResult]]:
        """`append`, without waiting for the index: it returns once the messages are stored for good."""
        body = {"messages": list(messages), **labels}
        return (yield from self._exchange.submit(self._path("sources", id, "messages"), IngestResult, body=body))

    @call
    def edit_message(self, source_id: str, message_id: str, text: str, **within: Unpack[Narrowing]) -> Steps[Written]:
        """Replace a message's text. It keeps its place and its date, and the old text is history."""
        path = self._path("sources", source_id, "messages", message_id)
        return (yield from self._write(path, {"text": text}, "PUT", **within))[0]

    @call
    def source(self, id: str, *, version: int | None = None, **within: Unpack[Narrowing]) -> Steps[StoredSource]:
        """Read a source whole: its newest version, unless another is named."""
        params = {"version": version, **within}
        return (yield from self._exchange.call("GET", self._path("sources", id), StoredSource, params=params))

    @listing
    def sources(self, **filters: Unpack[SourceFilters]) -> Pages[SourceSummary]:
        """Go through the sources, in the order of their IDs."""
        if any(ids is not None and not ids for ids in (filters.get("collections"), filters.get("source_ids"))):
            # A URL cannot hold an empty list, and leaving it out would list everything.
            return _no_sources
        where = filters.get("where")
        params = {**filters, "where": None if where is None else encode(where).decode()}
        return self._pages(self._path("sources"), SourceSummary, **params)

    @listing
    def versions(self, id: str, **within: Unpack[Narrowing]) -> Pages[SourceSummary]:
        """Go through a source's versions, newest first."""
        return self._pages(self._path("versions", id), SourceSummary, **within)

    @call
    def set_standing(self, id: str, standing: bool, **within: Unpack[Narrowing]) -> Steps[Written]:
        """Say whether a stored document comes with every recall in its scope."""
        return (yield from self._write(self._path("sources", id, "standing"), {"standing": standing}, **within))[0]

    @call
    def retire(self, id: str, **within: Unpack[Narrowing]) -> Steps[None]:
        """Take a source out of recall and keep its history. It comes back if it is sent again."""
        yield from self._exchange.send("POST", self._path("sources", id, "retire"), params=within)
