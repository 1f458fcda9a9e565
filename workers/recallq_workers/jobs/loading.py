"""From an archive's records to a brain's rows.

Every ID is replaced by one made here, so a record can refer to nothing outside its archive.
The index is derived anew, so an archive outlives the analyser that it was made under.
"""

import zlib
from array import array
from bisect import bisect_right
from collections.abc import Sequence

import msgspec
import numpy as np
from psycopg.types.json import Jsonb

from recallq.wire.base import size_of
from recallq.wire.code import CodeFile, Extraction
from recallq.wire.erasure import ErasureEntry
from recallq_shared.archives import records
from recallq_shared.archives.reading import damaged
from recallq_shared.archives.records import TABLES, Header, Record
from recallq_shared.claims.revisions import wording_digest
from recallq_shared.erasure import log
from recallq_shared.storage.brains import BrainState
from recallq_shared.storage.changes import Entry, NewItem, index_entries
from recallq_shared.storage.database import Connection, Row
from recallq_workers.embedding.halfvec import HalfVec
from recallq_workers.ingest.indexing import entry_of, store_vectors

_NUMBERED: dict[type[Record], str] = {
    records.Source: "source_id",
    records.Snapshot: "snapshot_id",
    records.Manifest: "manifest_id",
    records.Claim: "claim_id",
    records.Support: "support_id",
}
"""The records that take their IDs from their table's sequence, and the field by which others refer to them."""
_OF_THE_BRAIN = {
    "sources",
    "profile_marks",
    "snapshots",
    "manifests",
    "claims",
    "items",
    "epochs",
    "claim_revisions",
    "cited_items",
    "tasks",
}


class Loader:
    def __init__(self, connection: Connection, brain: BrainState, header: Header) -> None:
        self._connection, self._brain, self._header = connection, brain, header
        self._added_at = array("q")
        """Each item's epoch. Items are numbered afresh, so that a brain's arrays are as small as they can be."""
        self.ids: dict[str, dict[int, int]] = {name: {} for name in (*_NUMBERED.values(), "item_id")}

    @property
    def items(self) -> int:
        return len(self._added_at)

    def load(self, batch: Sequence[Record]) -> None:
        kind = type(batch[0])
        table = TABLES[kind]
        if kind is records.Erasure:
            self._log(batch)
            return
        try:
            rows = [self._row(record) for record in batch]
            described = [self._describe(row) for row in rows] if kind is records.Item else []
        except (ValueError, TypeError, AttributeError, OverflowError):
            raise damaged(f"one of its {table} is not valid") from None
        if kind in _NUMBERED:
            query = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
            for row, (number,) in zip(rows, self._connection.execute(query, [table, len(rows)]), strict=True):
                self._renumber(_NUMBERED[kind], row, number)
        if described:
            self._index(rows, described)
        own = {"brain_id": self._brain.id} if table in _OF_THE_BRAIN else {}
        columns = ", ".join([*own, *rows[0]])
        with self._connection.cursor() as cursor, cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row([*own.values(), *(Jsonb(v) if isinstance(v, dict) else v for v in row.values())])

    def _log(self, batch: Sequence[Record]) -> None:
        if (key := self._header.erasure_key) is None:
            raise damaged("its header lacks the key of its erasures")
        own = {"id": 0, "brain_id": self._brain.id, "family": log.Digests(key).family}
        log.add(
            self._connection, (ErasureEntry.model_validate(msgspec.structs.asdict(record) | own) for record in batch)
        )

    def _row(self, record: Record) -> Row:
        row = msgspec.structs.asdict(record)
        for name in row.keys() & self.ids.keys():
            if row[name] is not None and (row[name] not in self.ids[name]):
                raise damaged(f"one of its {TABLES[type(record)]} has a `{name}` that leads to nothing")
            row[name] = self.ids[name].get(row[name])
        if (row.get("from_epoch") or row.get("epoch") or 0) > self._header.epoch:
            raise ValueError("an epoch after the archive's")
        return self._derived(record, row)

    def _derived(self, record: Record, row: Row) -> Row:
        match record:
            case records.Version():
                return row | {name: Jsonb(row[name]) for name in ("relations", "locations")}
            case records.Snapshot():
                Extraction.model_validate(record.coverage)
                return row | {"indexed": record.files, "published": True}
            case records.File():
                body = bytes(row.pop("file"))
                file = CodeFile.model_validate_json(body)
                return row | {"path": file.path, "size": size_of(file.text), "body": zlib.compress(body, 1)}
            case records.Claim():
                return row | {"topic": wording_digest(record.subject, record.predicate)}
            case records.Revision():
                return row | {"value_digest": wording_digest(record.value)}
            case records.Item():
                if self._added_at and record.from_epoch < self._added_at[-1]:
                    raise ValueError("items out of order")
                self._added_at.append(record.from_epoch)
                self._renumber("item_id", row, self.items)
            case records.Logged():
                known = self.ids["item_id"]
                row["touched"] = [known[item] for item in record.touched if item in known]
                row["last_item"] = bisect_right(self._added_at, record.epoch)
                row["at"] = min(record.at, self._brain.now)
        return row

    def _renumber(self, name: str, row: Row, number: int) -> None:
        if self.ids[name].setdefault(row["id"], number) != number:
            raise damaged(f"a `{name}` is used twice")
        row["id"] = number

    def _describe(self, row: Row) -> tuple[Entry, str]:
        return entry_of(NewItem(**{name: row[name] for name in NewItem.__struct_fields__}), self._brain.language)

    def _index(self, rows: list[Row], described: list[tuple[Entry, str]]) -> None:
        brain, space, given = self._brain, self._brain.space, {}
        fits = (self._header.embedding, self._header.dimension) == (space.model, space.dimension)
        for row, (entry, _) in zip(rows, described, strict=True):
            if (vector := row.pop("vector")) and fits:
                if len(vector) != 2 * space.dimension:
                    raise damaged("a vector has the wrong length")
                given[row["digest"]] = HalfVec(np.frombuffer(vector, ">f2").astype(np.float32))
            # An item keeps its vector, which may have been paid for, even if this release would embed another text.
            row |= {"digest": row["digest"] if fits else entry.digest, "length": entry.stored_length}
        store_vectors(self._connection, space, given)
        numbered = [(row["id"], entry) for row, (entry, _) in zip(rows, described, strict=True)]
        index_entries(self._connection, brain.id, brain.generation, numbered)
