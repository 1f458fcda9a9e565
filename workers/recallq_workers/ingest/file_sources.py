"""Storing the sources of files that have been read, and recording which file each came from."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from psycopg.types.json import Jsonb

from recallq.wire.files import LeftOut
from recallq.wire.sources import Labels, Source
from recallq_shared.access import scopes
from recallq_shared.erasure import sieve
from recallq_shared.problems import ProblemError
from recallq_shared.sources import uploads
from recallq_shared.sources.accept import Accepted, Writer, accept_sources
from recallq_shared.sources.uploads import FileSource, UploadOptions
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.database import Connection, named_queries
from recallq_workers.ingest.merging import Merger
from recallq_workers.readers.file import THREADED_APPS, ExportedChat, Refusal

SQL = named_queries(__file__)


@dataclass(slots=True)
class Upload:
    """An upload that has been read."""

    id: int
    name: str
    terms: UploadOptions
    digest: str
    labels: Labels = field(default_factory=Labels)
    """Those that were sent, with those that the file keeps."""
    sources: list[Source] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    outcome: str = "unchanged"
    code: str | None = None
    detail: str | None = None
    users: set[bytes] = field(default_factory=set)
    """The marks of the users whom its records name, even if it is refused."""
    expires_at: datetime | None = None
    """Of the first record to expire."""

    @property
    def chats(self) -> list[ExportedChat]:
        """All its sources if it is an export, and otherwise none."""
        return [source for source in self.sources if isinstance(source, ExportedChat)]

    def refuse(self, code: str, detail: str) -> None:
        self.sources, self.outcome, self.code, self.detail = [], "refused", code, detail

    def keep_unerased(self, left: list[Source], messages_out: int = 0) -> None:
        if not left:
            self.refuse("erased", f"was erased earlier; {sieve.REMEDY}")
            return
        for count, what in ((len(self.sources) - len(left), "sources"), (messages_out, "messages")):
            if count:
                self.warnings.append(f"{count:,} of its {what} stayed out, having been erased earlier; {sieve.REMEDY}")
        self.sources = left


def store_uploads(connection: Connection, brain: BrainState, job_id: str, read: list[Upload]) -> None:
    """Of one request, with the brain's lock held. Each upload learns its outcome."""
    for upload in read:
        if upload.sources and not upload.chats:
            _sift(connection, brain, upload)
    if others := [upload for upload in read if not upload.chats and upload.code != "erased"]:
        _store_what_can_be(connection, brain, job_id, others)
    for export in (upload for upload in read if upload.chats):  # singly, since each merges with those before it
        _store_what_can_be(connection, brain, job_id, [export])


def _sift(connection: Connection, brain: BrainState, upload: Upload) -> None:
    if not upload.terms.revive:
        sifted = sieve.sift_file(connection, brain, upload.terms.pin, upload.sources)
        upload.keep_unerased([each.source for each in sifted if each.source], sum(each.messages_out for each in sifted))


def _store_what_can_be(connection: Connection, brain: BrainState, job_id: str, read: list[Upload]) -> None:
    """Store the uploads together, which is quick.

    If that is refused, store each by itself, so that only the bad ones fail.
    """
    try:
        with connection.transaction():
            _store(connection, brain, job_id, read)
    except (ProblemError, Refusal) as problem:
        if isinstance(problem, ProblemError) and problem.status >= 500:
            raise
        if len(read) == 1:
            read[0].refuse(problem.code, problem.detail)
            return
        for upload in read:
            _store_what_can_be(connection, brain, job_id, [upload])


def _store(connection: Connection, brain: BrainState, job_id: str, read: list[Upload]) -> None:
    first, terms = read[0], read[0].terms
    held = uploads.sources_of(connection, brain.id, [upload.name for upload in read])
    _check_folder(held, terms)
    earlier = [source for source in held if scopes.belongs_to(source.scope, terms.scope)]
    merger = Merger(connection, brain.id, terms.pin)
    if is_export := bool(first.chats):
        first.sources = merger.merged(first.name, first.chats)
        first.warnings += merger.warnings
        # Only now does each chat have the ID and the times that it was stored with.
        _sift(connection, brain, first)
        if not first.sources:
            return
    sources = [source for upload in read for source in upload.sources]
    # A file may turn from a document into a conversation, which no other write may do to a source in recall.
    is_document = {source.id: source.text is not None for source in sources}
    uploads.retire_sources(connection, brain.id, (s for s in earlier if is_document.get(s.key) is (not s.is_document)))
    writer = Writer(terms.pin, terms.trusted and merger.trusted, terms.may_move)
    accepted = accept_sources(connection, brain, writer, sources, job_id) if sources else []
    rest = iter(accepted)
    own = [(upload, list(islice(rest, len(upload.sources)))) for upload in read]
    if not is_export:
        _check_ids(connection, own)
    _record(connection, brain.id, own)
    given = {written.source_id for written in accepted}
    gone = [source for source in earlier if source.id not in given]
    connection.execute(SQL["forget"], [[source.id for source in gone]])
    shrunk = uploads.retire_sources(connection, brain.id, (s for s in gone if not _outlasts(s, first.chats)))
    for upload, versions in own:
        if versions:
            outcomes = {written.outcome for written in versions}
            upload.outcome = outcomes.pop() if len(outcomes) == 1 and upload.name not in shrunk else "updated"
        elif upload.name in shrunk:
            upload.warnings.append("the sources that came from the earlier file of this name were retired")


def _outlasts(earlier: FileSource, chats: list[ExportedChat]) -> bool:
    """An export may cover only the latest weeks, so the chats that it lacks stay.

    Telegram's and Messenger's have IDs with a `#`. Any other source is their file as it was read as plain records.
    """
    if not chats or earlier.is_document:
        return False
    return "#" in earlier.key or chats[0].app not in THREADED_APPS


def _check_folder(held: list[FileSource], terms: UploadOptions) -> None:
    if (
        terms.folder
        and not terms.take_over
        and any(s.folder not in (None, terms.folder) and not s.retired for s in held)
    ):
        raise ProblemError(409, "other_folder", "has the ID of a file from another folder of the same name")


def _check_ids(connection: Connection, own: list[tuple[Upload, list[Accepted]]]) -> None:
    """Two files that each number their records from 1 must not overwrite each other."""
    ids = [written.source_id for _, versions in own for written in versions]
    files: dict[int, str] = dict(connection.execute(SQL["read_from"], [ids]))
    for upload, versions in own:
        for source, written in zip(upload.sources, versions, strict=True):
            other = files.setdefault(written.source_id, upload.name)
            if other != upload.name and written.outcome != "unchanged":
                detail = (
                    f"has a source with the ID {source.id!r}, as {other!r} does; change the ID, or retire that file"
                )
                raise ProblemError(409, "id_taken", detail)


def _record(connection: Connection, brain_id: int, own: list[tuple[Upload, list[Accepted]]]) -> None:
    rows = {}
    for upload, versions in own:
        labels = Jsonb(upload.labels.model_dump(mode="json", exclude_defaults=True))
        # What was left out counts as a missing source, so that the file is sent again, and can be asked for whole.
        siblings = len(versions) + len(upload.left_out)
        for written in versions:
            rows[written.source_id] = (written.source_id, upload.name, upload.digest, written.version, siblings, labels)
    if rows:
        of_all = [brain_id, uploads.READER_VERSION, own[0][0].terms.folder]
        connection.execute(SQL["record"], [*of_all, *map(list, zip(*rows.values(), strict=True))])
