"""The handler for each kind of durable job, and the chores that make such jobs. They load on first use."""

HANDLERS = {
    "ingest": "recallq_workers.ingest.sources:publish_sources",
    "index_vectors": "recallq_workers.ingest.vector_index:build_index",
}
"""Each takes a `Step` and returns `More` or `Finished`. A `ProblemError` under 500 fails the job at once."""

CHORES: tuple[str, ...] = ()
"""Each takes a connection, and is called every second by every ingest worker."""
