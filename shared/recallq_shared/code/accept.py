"""Storing a snapshot's files as they were sent. A job makes them recallable."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime

from psycopg.types.json import Jsonb

from recallq.wire.base import size_of
from recallq.wire.code import MAX_SNAPSHOT_FILES, CodeFile, NewPart, NewSnapshot, Part
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.erasure import log
from recallq_shared.problems import ProblemError, forbidden, invalid
from recallq_shared.sources.accept import Writer
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.changes import item_key
from recallq_shared.storage.database import Connection, named_queries, one

SQL = named_queries(__file__)
MAX_SNAPSHOT_BYTES = 512 * 1024 * 1024

Fact = tuple[str, str | None]


def unpacked(body: bytes) -> CodeFile:
    return CodeFile.model_validate_json(zlib.decompress(body))


def accept_part(connection: Connection, brain_id: int, repository: str, part: NewPart) -> Part:
    contents = _Contents()
    bodies = {file.path: contents.add(file) for file in part.files}
    part_id = item_key(sorted(contents.digests.items()))
    params = {"brain": brain_id, "repository": repository, "id": part_id}
    added = connection.execute(SQL["add_part"], params | {"paths": list(bodies), "bodies": list(bodies.values())})
    expires_at: datetime = one(added)[0]
    return Part(id=part_id, expires_at=expires_at)


def forget_old_parts(connection: Connection) -> None:
    connection.execute(SQL["forget_old_parts"])


def accept_snapshot(
    connection: Connection, brain: BrainState, writer: Writer, repository: str, sent: NewSnapshot
) -> int:
    """Returns the snapshot's internal ID. What the brain already holds is not stored again."""
    scope = _scope_of(connection, brain, writer.pin, repository, sent)
    params = {"brain": brain.id, "repository": repository, "parts": sorted(set(sent.parts))}
    contents = _Contents()
    own = {file.path: contents.add(file) for file in sent.files}
    for file in _files_in_parts(connection, brain.id, repository, sorted(set(sent.parts))):
        contents.add(file)
    contents.check_targets()
    coverage = sent.coverage.model_dump(mode="json", exclude_defaults=True)
    paths = sorted(contents.digests)
    labels = (repository, sent.revision, sorted(scope.items()), writer.trusted, coverage, sent.occurred_at)
    row = params | {
        "key": item_key(labels, [contents.digests[path] for path in paths]),
        "revision": sent.revision,
        "scope": Jsonb(scope),
        "trusted": writer.trusted,
        "coverage": Jsonb(coverage),
        "files": len(paths),
        "symbols": len(contents.facts) - len(paths),
        "relations": contents.relations,
        "left_out": min(len(sent.coverage.skipped) + len(sent.coverage.unparsed) + sent.coverage.unnamed, 2**31 - 1),
        "occurred_at": sent.occurred_at,
    }
    if brain.erased_epoch and not sent.revive:
        _refuse_if_erased(connection, brain.id, repository, str(row["key"]), scope)
    if (created := connection.execute(SQL["add_snapshot"], row).fetchone()) is None:
        return int(one(connection.execute(SQL["snapshot_id"], row))[0])
    files = {"paths": paths, "sizes": [contents.sizes[p] for p in paths], "bodies": [own.get(p) for p in paths]}
    connection.execute(SQL["add_files"], params | files | {"snapshot": created[0]})
    return int(created[0])


def _refuse_if_erased(connection: Connection, brain_id: int, repository: str, key: str, scope: NamedScope) -> None:
    """An erased repository stays out whatever its revision, until it is revived and so holds a snapshot again."""
    held = {row[0] for row in connection.execute(SQL["keys"], [brain_id, repository])}
    names = [(repository, key)] if held else [(repository, key), repository]
    if key not in held and log.has_any(connection, brain_id, "repository", names, scope):
        detail = "This code was erased earlier, so nothing was stored; to bring it back, use `revive`."
        raise ProblemError(409, "erased", detail, field="name")


def _scope_of(
    connection: Connection, brain: BrainState, pin: NamedScope, repository: str, sent: NewSnapshot
) -> NamedScope:
    if sent.scope.repositories not in ([], [repository]):
        raise invalid("scope.repositories", "is the snapshot's own repository; leave it out")
    scope = scopes.narrow(pin, scopes.named(sent.scope) | {"repositories": [repository]})
    scopes.require_of_write(brain, scope, sent.for_all)
    # The newest snapshot hides the others, so whoever adds one changes them all.
    if pin and not all(
        scopes.belongs_to(held, pin) for (held,) in connection.execute(SQL["scopes"], [brain.id, repository])
    ):
        raise forbidden("This repository is not within the token's scope. Publish under another name.")
    return scope


def _files_in_parts(connection: Connection, brain_id: int, repository: str, parts: Iterable[str]) -> Iterator[CodeFile]:
    for part in parts:
        rows = connection.execute(SQL["part"], [brain_id, repository, part], binary=True).fetchall()
        if not rows:
            raise invalid("parts", f"names {part!r}, which has expired or was not sent for this repository; send it")
        yield from (unpacked(body) for (body,) in rows)


class _Contents:
    """What must be known of all the files together, without their texts."""

    def __init__(self) -> None:
        self.digests: dict[str, bytes] = {}
        self.sizes: dict[str, int] = {}
        self.facts: set[Fact] = set()
        self.relations = 0
        self._bytes = 0
        self._targets: dict[Fact, str] = {}

    def add(self, file: CodeFile) -> bytes:
        if file.path in self.digests:
            raise invalid("files", f"has the path {file.path!r} twice")
        encoded = file.model_dump_json(exclude_defaults=True).encode()
        self.digests[file.path] = hashlib.blake2b(encoded, digest_size=16).digest()
        self.sizes[file.path] = size_of(file.text)
        self._bytes += len(encoded)
        if self._bytes > MAX_SNAPSHOT_BYTES or len(self.digests) > MAX_SNAPSHOT_FILES:
            limit = f"{MAX_SNAPSHOT_FILES:,} files and {MAX_SNAPSHOT_BYTES // 2**20} MiB"
            detail = f"A snapshot holds at most {limit}. Publish its folders as separate repositories."
            raise ProblemError(422, "limit_exceeded", detail, field="files")
        self.facts.update((file.path, name) for name in (None, *(symbol.name for symbol in file.symbols)))
        for relation in (*file.relations, *(each for symbol in file.symbols for each in symbol.relations)):
            self.relations += 1
            if relation.path:
                self._targets.setdefault((relation.path, relation.symbol), file.path)
        return zlib.compress(encoded, 1)

    def check_targets(self) -> None:
        for (path, symbol), start in self._targets.items():
            if (path, symbol) not in self.facts:
                target = f"{path}#{symbol}" if symbol else path
                raise invalid("files", f"has a relation from {start!r} to {target!r}, which is not in the snapshot")
