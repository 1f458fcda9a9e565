"""The handler for each kind of durable job, and the chores that make such jobs. They load on first use."""

from recallq_shared.jobs.lanes import BULK, UPKEEP

HANDLERS = {
    "ingest": "recallq_workers.ingest.sources:publish_sources",
    "embed": "recallq_workers.ingest.vectors:embed_brain",
    "index_vectors": "recallq_workers.jobs.vector_index:build_index",
    "files": "recallq_workers.ingest.files:read_files",
    "reembed": "recallq_workers.jobs.reembed:reembed",
    "drop_space": "recallq_workers.jobs.reembed:drop_space",
    "claim": "recallq_workers.ingest.claims:publish_claim",
    "extract": "recallq_workers.extraction.job:extract",
    "purge": "recallq_workers.jobs.purge:purge",
    "import": "recallq_workers.jobs.archives:import_archive",
    "snapshot": "recallq_workers.ingest.snapshots:publish_snapshot",
    "rebuild": "recallq_workers.jobs.rebuild:rebuild",
    "verify": "recallq_workers.jobs.rebuild:verify",
    "recut": "recallq_workers.jobs.upgrades:recut",
    "index_digests": "recallq_workers.jobs.vector_index:index_digests",
    "prune": "recallq_workers.jobs.retention:prune",
    "drop_generations": "recallq_workers.jobs.generations:drop_generations",
}
"""Each takes a `Step` and returns `More` or `Finished`. A `ProblemError` under 500 fails the job at once,
unless it is an `OutageError`."""

LANES = {
    **dict.fromkeys(("files", "snapshot"), BULK),
    **dict.fromkeys(("import", "rebuild", "verify", "index_vectors", "drop_space", "drop_generations"), UPKEEP),
    **dict.fromkeys(("recut", "index_digests", "prune"), UPKEEP),
}
"""Where the kinds that are never quick begin."""

CHORES = {
    "erase": "recallq_workers.jobs.purge:keep_erasing",
    "extract": "recallq_workers.extraction.job:start_due_jobs",
    "forget_jobs": "recallq_workers.jobs.sweeps:forget_old_jobs",
    "dismiss": "recallq_workers.jobs.dead:dismiss_overtaken_writes",
    "report": "recallq_workers.jobs.endings:report_durable_jobs",
    "watch_redis": "recallq_shared.jobs.runs.losses:watch",
    "upgrade": "recallq_workers.jobs.upgrades:start_upgrades",
    "prune": "recallq_workers.jobs.retention:start_pruning",
    "forget_archives": "recallq_shared.archives.parts:forget_old_archives",
    "forget_uploads": "recallq_shared.sources.uploads:forget_expired",
    "forget_parts": "recallq_shared.code.accept:forget_old_parts",
    "follow_languages": "recallq_workers.jobs.languages:follow_languages",
}
"""Each takes a connection. Every second, an ingest worker calls those that `sweeps.sql` says may have work."""
