"""The white space between neighbouring fragments. No item holds it, and two cannot be quoted as one without it."""

from collections.abc import Sequence
from typing import NamedTuple

from recallq_shared.storage.database import named_queries
from recallq_workers.index.mirror import Kept
from recallq_workers.index.reader import Reader

SQL = named_queries(__file__)


class _Gaps(Kept[str]):
    """By `Gap`."""


class Gap(NamedTuple):
    """The bytes that lie before an item, in one version of its source."""

    item: int
    version: int
    start: int
    end: int


def read_gaps(reader: Reader, brain: int, gaps: Sequence[Gap]) -> dict[int, str]:
    """By item. That of a source which has just been erased is left out."""
    kept = reader.mirror.part(_Gaps)
    known = {gap: text for gap in gaps if (text := kept.get(gap)) is not None}
    if unread := {gap.item: gap for gap in gaps if gap not in known}:
        columns = {name: [getattr(gap, name) for gap in unread.values()] for name in Gap._fields}
        for item, data in reader.rows(SQL["gaps"], {"brain": brain, **columns}):
            known[unread[item]] = text = bytes(data).decode()
            kept.put(unread[item], text, 400 + len(text))
    return {gap.item: text for gap, text in known.items()}
