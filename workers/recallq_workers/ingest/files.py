"""The files job: read each upload into sources, and then publish those as any others."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from psycopg.types.json import Jsonb
from pydantic import ValidationError

from recallq.wire.files import file_digest, format_of
from recallq.wire.sources import Source
from recallq_shared.access import scopes
from recallq_shared.checkpoints import checking, once_a_second
from recallq_shared.jobs import durable
from recallq_shared.jobs.durable import Finished, More, Step
from recallq_shared.problems import ProblemError
from recallq_shared.sources import uploads
from recallq_shared.sources.uploads import UploadOptions, erasure_mark
from recallq_shared.sources.versions import KEPT_LABELS
from recallq_shared.storage.changes import lock_brain
from recallq_shared.storage.database import named_queries, one, primary
from recallq_workers.ingest.file_sources import Upload, store_uploads
from recallq_workers.ingest.indexing import StaleError
from recallq_workers.ingest.screening import screened
from recallq_workers.ingest.sources import index_sources
from recallq_workers.readers.file import ExportedChat, Refusal, invalid
from recallq_workers.readers.formats import ParsedFile
from recallq_workers.readers.owners import doubt_about
from recallq_workers.readers.sandbox import Sandbox

SQL = named_queries(__file__)
REFUSED = "the embedding service refused a part of it, which can be found by its words but not by its meaning"
NAMELESS = "A file has no report, since a user whom it names was erased before it was read. Their records stayed out."
STEP_SECONDS = 4
STEP_BYTES = 16 * 1024 * 1024
_CLEARABLE = KEPT_LABELS | {"expires_at"}
_REPORTED = ("outcome", "code", "detail", "warnings", "left_out")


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
    if isinstance(outcome, Finished):
        return outcome
    if outcome:
        primary().execute(SQL["warn_of_refusals"], {"job": step.job_id, "positions": outcome, "warning": REFUSED})
    return Finished()


def _read_some(job_id: str, unread: list[int]) -> Iterator[Upload]:
    until, size = time.monotonic() + STEP_SECONDS, 0
    with Sandbox() as sandbox:
        for upload_id in unread:
            row = primary().execute(SQL["upload"], [upload_id, job_id], binary=True).fetchone()
            if row is None:
                continue
            name, terms, data = row[0], UploadOptions.model_validate(row[1]), row[2]
            upload = Upload(upload_id, name, terms, file_digest(data, terms.labels))
            try:
                with checking(once_a_second(partial(_require_unread, upload_id))):
                    reading = sandbox.read(name, data)
                _take(upload, reading)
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
    if not primary().execute(SQL["is_unread"], [upload_id]).rowcount:
        raise StaleError


def _take(upload: Upload, reading: ParsedFile) -> None:
    """Give the upload what was read, less what must be asked for, and with its labels."""
    upload.users = {erasure_mark("user", source.scope.user_id) for source in reading.sources if source.scope.user_id}
    upload.expires_at = min((source.expires_at for source in reading.sources if source.expires_at), default=None)
    kept = screened(upload.name, reading.sources, upload.terms)
    upload.left_out = list(kept.left_out)
    if not kept.sources:
        upload.refuse("left_out", ", and ".join(kept.left_out.values()))
        return
    upload.labels = upload.terms.labels_of(kept.sources)
    upload.sources = [_labelled(source, upload) for source in kept.sources]
    if doubt := doubt_about(upload.name, upload.sources):
        raise ProblemError(422, "scope_required", f"{doubt}, or name `user_id` in `for_all` to share them")
    upload.warnings = [f"a part was left out, since it {why}" for why in kept.left_out.values()] + reading.warnings


def _labelled(source: Source, upload: Upload) -> Source:
    """The upload's labels override those in the file, and the file's scopes may only narrow the upload's."""
    labels, terms = upload.labels, upload.terms
    scope = scopes.narrow(scopes.named(labels.scope), scopes.named(source.scope), by="upload")
    for_all = source.for_all + labels.for_all
    if unsaid := [name for name in terms.folder_scope.mixed if name not in scope and name not in for_all]:
        detail = f"is new in a folder whose files differ in `{unsaid[0]}`; give its own, or name that in `for_all`"
        raise ProblemError(422, "scope_required", detail)
    # A label that is left unset is kept from the source's last version. One that is set, even to nothing, replaces it.
    cleared = terms.labels.model_fields_set & _CLEARABLE
    if terms.kept and not terms.kept.inferred and not isinstance(source, ExportedChat):
        # The labels of its last upload are known, so any other that a file can give came from the file.
        cleared |= _CLEARABLE if format_of(upload.name) == "JSON" else _CLEARABLE - {"expires_at"}
    fields = {name: value for name, value in source if name in cleared or value not in (None, [], {})}
    fields |= labels.model_dump(exclude_defaults=True) | {"scope": scope, "for_all": for_all}
    if labels.metadata:
        fields["metadata"] = source.metadata | labels.metadata
    try:
        return source.model_validate(fields)
    except ValidationError as error:
        raise invalid(error, "with the labels of the upload") from error


def _accept(step: Step, read: list[Upload]) -> None:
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
            elif erased and upload.sources:  # since it was sent, so `revive` was not meant for it
                upload.keep_unerased([source for source in upload.sources if not _marks(source) & set(erased)])
        # A file that has been emptied gives up its sources. One that cannot be read keeps them.
        if usable := [upload for upload in read if upload.sources or upload.code == "empty_file"]:
            store_uploads(connection, brain, step.job_id, usable)
        reports = [
            (
                Jsonb({name: getattr(upload, name) for name in _REPORTED}),
                list(upload.users) or None,
                upload.expires_at,
                upload.id,
            )
            for upload in read
        ]
        with connection.cursor() as cursor:
            cursor.executemany(SQL["report"], reports)
        if nameless := [upload.id for upload in read if upload.users.intersection(waiting[upload.id][0])]:
            connection.execute(uploads.SQL["erase"], [nameless])
            durable.warn(connection, step.job_id, [NAMELESS])


def _marks(source: Source) -> set[bytes]:
    return {erasure_mark("source", source.id), erasure_mark("user", source.scope.user_id)}
