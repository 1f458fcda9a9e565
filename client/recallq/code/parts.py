"""Splitting a snapshot that is too big for one request."""

from collections.abc import Iterator

from recallq.wire.base import size_of
from recallq.wire.code import CodeFile, NewPart

PART_BYTES = 4 * 1024 * 1024


def in_parts(files: list[CodeFile], part_bytes: int = PART_BYTES) -> Iterator[NewPart]:
    """The files in groups that each fit a request."""
    group: list[CodeFile] = []
    total = 0
    for file in files:
        size = size_of(file.model_dump_json(exclude_defaults=True))
        if group and total + size > part_bytes:
            yield NewPart(files=group)
            group, total = [], 0
        group.append(file)
        total += size
    if group:
        yield NewPart(files=group)
