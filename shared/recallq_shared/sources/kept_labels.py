"""The labels that a file keeps when it is uploaded again: each one that the new upload leaves out."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from pydantic import BaseModel

from recallq.wire.sources import Labels, Source
from recallq_shared.access import scopes
from recallq_shared.access.scopes import NamedScope
from recallq_shared.storage.database import Connection, named_queries

SQL = named_queries(__file__)
Fields = Mapping[str, Any]


class Kept(BaseModel):
    labels: Labels
    inferred: bool = False
    """They are what the file's sources have in common, and so may have come from the file and not from its upload."""

    def applied_to(self, sources: Sequence[Source]) -> Labels:
        """What was only inferred gives way to what the file now says itself."""
        kept = self.labels.model_dump(exclude_defaults=True)
        if self.labels.expires_at and self.labels.expires_at <= datetime.now(UTC):
            del kept["expires_at"]
        for source in sources if self.inferred else ():
            own = source.model_dump(include=set(kept), exclude_defaults=True)
            for name, value in own.items():
                kept[name] = _without(kept[name], value) if isinstance(value, dict) else None
        return Labels.model_validate(kept)


def read_kept(connection: Connection, brain_id: int, pin: NamedScope, files: Collection[str]) -> dict[str, Kept]:
    """The labels that each file keeps, if it was uploaded before and lies within the pin."""
    params = {"brain": brain_id, "files": list(files)}
    found = {}
    for file, rows in groupby(connection.execute(SQL["of_sources"], params), lambda row: row[0]):
        _, recorded, labels = zip(*rows, strict=True)
        known = recorded[0] is not None and all(each == recorded[0] for each in recorded)
        found[file] = Kept(
            labels=Labels.model_validate(recorded[0] if known else _in_common(labels)), inferred=not known
        )
    for file, earlier, sent, scope, may_move in connection.execute(SQL["of_unread_uploads"], params):
        is_refused = not may_move and file in found and scopes.named(found[file].labels.scope) != scope
        if scopes.belongs_to(scope, pin) and not is_refused:
            found[file] = Kept.model_validate(earlier or {"labels": {}})
            found[file].labels = labels_for(Labels.model_validate(sent or {}), scope, found[file].labels)
    return {file: kept for file, kept in found.items() if scopes.belongs_to(scopes.named(kept.labels.scope), pin)}


def labels_for(sent: Labels, sent_scope: NamedScope, kept: Labels) -> Labels:
    """What a file is stored with. `sent_scope` is that of the labels, within the writer's pin."""
    labels = kept.model_dump(exclude_defaults=True, exclude={"for_all"}) | sent.model_dump(exclude_unset=True)
    scope = scopes.inherited(scopes.named(kept.scope), sent_scope, sent.for_all)
    return Labels.model_validate(labels | {"scope": scope})


def _in_common(each: Sequence[Fields]) -> Fields:
    common = {}
    for name, value in each[0].items():
        if isinstance(value, dict):
            common[name] = {key: v for key, v in value.items() if all(other[name].get(key) == v for other in each)}
        elif all(other[name] == value for other in each):
            common[name] = value
    return common


def _without(fields: Fields, names: Collection[str]) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}
