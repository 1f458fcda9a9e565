"""The files job: read each upload into sources, and then publish those as any others."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from psycopg.types.json import Jsonb
from pydantic import ValidationError

from recallq.wire.files import file_digest
from recallq.wire.sources import Labels, Source
from recallq_shared.access import scopes
from recallq_shared.checkpoints import checking, once_a_second
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.problems import ProblemError
from recallq_shared.sources import uploads
from recallq_shared.sources.accept import Accepted, Writer, accept_sources
from recallq_shared.sources.uploads import UploadOptions, erasure_mark
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.changes import lock_brain
from recallq_shared.storage.database import Connection, named_queries, one, primary
from recallq_workers.ingest.indexing import StaleError
from recallq_workers.ingest.sources import index_sources
from recallq_workers.readers.file import Refusal, invalid
from recallq_workers.readers.sandbox import Sandbox

SQL = named_queries(__file__)
REFUSED = "the embedding service refused a part of it, which can be found by its words but not by its meaning"
STEP_SECONDS = 4
STEP_BYTES = 16 * 1024 * 1024


@dataclass(slots=True)
class _Upload:
    """An upload that has been read."""

    id: int
    name: str
    terms: UploadOptions
    digest: str
    labels: Labels = field(default_factory=Labels)
    """Those that were sent, with those that the file keeps."""
    sources: list[Source] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    outcome: str = "unchanged"
    code: str | None = None
    detail: str | None = None

    def refuse(self, code: str, detail: str) -> None:
        self.sources, self.outcome, self.code, self.detail = [], "refused", code, detail


def read_files(step: Step) -> More | Finished:
    with primary().connection() as connection:
        unread = [upload for (upload,) in connection.execute(SQL["unread"], [step.job_id])]
        sources = one(connection.execute(SQL["attached"], [step.job_id]))[0]
    if unread:
        _accept(step, list(_read_some(step.job_id, unread)))
        return More(0, step.total)
    outcome = index_sources(replace(step, total=sources))
    if isinstance(outcome, More):
        # Progress is in files, which is what the caller counts.
        return replace(outcome, done=min(step.total * outcome.done // sources, step.total), total=step.total)
    if outcome:
        with primary().connection() as connection:
            connection.execute(SQL["warn_of_refusals"], {"job": step.job_id, "positions": outcome, "warning": REFUSED})
    return Finished()


def _read_some(job_id: str, unread: list[int]) -> Iterator[_Upload]:
    until, size = time.monotonic() + STEP_SECONDS, 0
    with Sandbox() as sandbox:
        for upload_id in unread:
            with primary().connection() as connection:
                row = connection.execute(SQL["upload"], [upload_id, job_id], binary=True).fetchone()
            if row is None:
                continue
            name, terms, data = row[0], UploadOptions.model_validate(row[1]), row[2]
            upload = _Upload(upload_id, name, terms, file_digest(data, terms.labels))
            try:
                with checking(once_a_second(partial(_require_unread, upload_id))):
                    reading = sandbox.read(name, data)
                upload.labels = terms.labels_of(reading.sources)
                upload.sources = [_labelled(source, upload.labels) for source in reading.sources]
                upload.warnings = reading.warnings
            except (Refusal, ProblemError) as refusal:
                upload.refuse(refusal.code, refusal.detail)
            except StaleError:
                return
            yield upload
            size += len(data)
            if size > STEP_BYTES or time.monotonic() > until:
                return


def _require_unread(upload_id: int) -> None:
    """An upload may be erased or retired while it is read."""
    with primary().connection() as connection:
        if not connection.execute(SQL["is_unread"], [upload_id]).rowcount:
            raise StaleError


def _labelled(source: Source, labels: Labels) -> Source:
    """The upload's labels override those in the file, and the file's scopes may only narrow the upload's."""
    given = labels.model_dump(exclude_defaults=True)
    if not given:
        return source
    scope = scopes.narrow(scopes.named(labels.scope), scopes.named(source.scope), by="upload")
    merged = {"scope": scope, "metadata": source.metadata | labels.metadata, "for_all": source.for_all + labels.for_all}
    try:
        return Source.model_validate(dict(source) | given | merged)
    except ValidationError as error:
        raise invalid(error, "with the labels of the upload") from error


def _accept(step: Step, read: list[_Upload]) -> None:
    with primary().connection() as connection, connection.transaction():
        brain = lock_brain(connection, step.brain_id)
        waiting = {
            row[0]: row[1:] for row in connection.execute(SQL["waiting"], [[upload.id for upload in read], step.job_id])
        }
        read = [upload for upload in read if upload.id in waiting]
        for upload in read:
            erased, superseded = waiting[upload.id]
            if superseded:
                upload.sources, upload.outcome, upload.code, upload.detail = [], "superseded", None, None
            elif erased:
                upload.sources = [source for source in upload.sources if not _marks(source) & set(erased)]
        # A file that has been emptied gives up its sources. One that cannot be read keeps them.
        if usable := [upload for upload in read if upload.sources or upload.code == "empty_file"]:
            _store_what_can_be(connection, brain, step.job_id, usable)
        reports = [
            (Jsonb({"outcome": u.outcome, "code": u.code, "detail": u.detail, "warnings": u.warnings}), u.id)
            for u in read
        ]
        with connection.cursor() as cursor:
            cursor.executemany(SQL["report"], reports)


def _marks(source: Source) -> set[bytes]:
    return {erasure_mark("source", source.id), erasure_mark("user", source.scope.user_id)}


def _store_what_can_be(connection: Connection, brain: BrainState, job_id: str, read: list[_Upload]) -> None:
    """Store the uploads together, which is quick.

    If that is refused, store each by itself, so that only the bad ones fail.
    """
    try:
        with connection.transaction():
            _store(connection, brain, job_id, read)
    except ProblemError as problem:
        if problem.status >= 500:
            raise
        if len(read) == 1:
            read[0].refuse(problem.code, problem.detail)
            return
        for upload in read:
            _store_what_can_be(connection, brain, job_id, [upload])


def _store(connection: Connection, brain: BrainState, job_id: str, read: list[_Upload]) -> None:
    terms = read[0].terms
    sources = [source for upload in read for source in upload.sources]
    writer = Writer(terms.pin, terms.trusted, terms.may_move)
    accepted = accept_sources(connection, brain, writer, sources, job_id) if sources else []
    ids = [written.source_id for written in accepted]
    files: dict[int, str] = dict(connection.execute(SQL["read_from"], [ids]))
    rest, rows = iter(accepted), {}
    own = [(upload, list(islice(rest, len(upload.sources)))) for upload in read]
    for upload, versions in own:
        labels = Jsonb(upload.labels.model_dump(mode="json", exclude_defaults=True))
        for source, written in zip(upload.sources, versions, strict=True):
            # Two exports that each number their records from 1 must not overwrite each other.
            if (
                other := files.setdefault(written.source_id, upload.name)
            ) != upload.name and written.outcome != "unchanged":
                detail = (
                    f"has a source with the ID {source.id!r}, as {other!r} does; change the ID, or retire that file"
                )
                raise ProblemError(409, "id_taken", detail)
            rows[written.source_id] = (
                written.source_id,
                upload.name,
                upload.digest,
                written.version,
                len(versions),
                labels,
            )
    if rows:
        connection.execute(
            SQL["record"], [brain.id, uploads.READER_VERSION, *map(list, zip(*rows.values(), strict=True))]
        )
    shrunk = uploads.retire_sources(connection, brain.id, terms.scope, [upload.name for upload in read], but=ids)
    for upload, versions in own:
        if versions:
            upload.outcome = _outcome(versions, shrunk=upload.name in shrunk)
        elif upload.name in shrunk:
            upload.warnings.append("the sources that came from the earlier file of this name were retired")


def _outcome(versions: list[Accepted], *, shrunk: bool) -> str:
    outcomes = {written.outcome for written in versions}
    return outcomes.pop() if len(outcomes) == 1 and not shrunk else "updated"
