"""Reading an archive, which may be damaged or made by anybody. No error quotes what it holds."""

import codecs
import zlib
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

import msgspec

from recallq_shared.archives.records import FORMAT, TABLES, VERSION, End, Header, Record
from recallq_shared.problems import ProblemError

MAX_RECORD_BYTES = 64 * 2**20
_STEP_BYTES = 2**20
_GZIP = 31
_ORDER = {kind: place for place, kind in enumerate((*TABLES, End))}
_decode = msgspec.json.Decoder(reduce(or_, _ORDER)).decode


class _Label(msgspec.Struct):
    format: str
    version: int


def damaged(reason: str) -> ProblemError:
    detail = f"The archive is damaged: {reason}. Nothing was imported. Export the brain again."
    return ProblemError(422, "archive_damaged", detail, field="body")


def _foreign() -> ProblemError:
    detail = "This is not a recallq archive. Send the file as `recallq export` wrote it, still compressed."
    return ProblemError(422, "not_an_archive", detail, field="body")


def read(chunks: Iterable[bytes]) -> tuple[Header, Iterator[tuple[Record, int]]]:
    """The records come with their sizes. Only when they end without an error is the archive known to be whole."""
    lines = _lines(_unpacked(chunks))
    first = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    try:
        label = msgspec.json.decode(first, type=_Label)
    except (msgspec.DecodeError, RecursionError):
        raise _foreign() from None
    if label.format != FORMAT:
        raise _foreign()
    if not 1 <= label.version <= VERSION:
        detail = f"The archive has format version {label.version}, and this service reads up to {VERSION}. Upgrade it."
        raise ProblemError(422, "archive_version", detail, field="body")
    try:
        return msgspec.json.decode(first, type=Header), _records(lines)
    except msgspec.DecodeError:
        raise damaged("its header is not valid") from None


def _records(lines: Iterator[bytes]) -> Iterator[tuple[Record, int]]:
    reached = 0
    for number, line in enumerate(lines, start=2):
        try:
            record: Record = _decode(line)
        except (ValueError, RecursionError) as error:
            _, at, field = str(error).rpartition(" - at ")
            raise damaged(f"line {number} is not a valid record{f', at {field[:80]}' if at else ''}") from None
        if _ORDER[type(record)] < reached:
            raise damaged(f"line {number} is out of order")
        reached = _ORDER[type(record)]
        if isinstance(record, End):
            if record.records != number - 2 or next(lines, None) is not None:
                raise damaged("records are missing, or have been added")
            return
        yield record, len(line)
    raise damaged("it ends early")


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    line = bytearray()
    for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield bytes(line + end)
            line.clear()
        line += rest
        if len(line) > MAX_RECORD_BYTES:
            raise damaged(f"a line is over the limit of {MAX_RECORD_BYTES // 2**20} MiB")
    if line:
        yield bytes(line)


def _unpacked(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Decompress in small steps, since a few compressed bytes can expand to very many."""
    gzip, begun = zlib.decompressobj(_GZIP), False
    for chunk in chunks:
        if not begun and not chunk.startswith(b"\x1f\x8b"):
            raise _foreign()
        begun = True
        try:
            while step := gzip.decompress(chunk, _STEP_BYTES):
                yield step
                chunk = gzip.unconsumed_tail
        except zlib.error:
            raise damaged("its bytes have been changed") from None
        if gzip.unused_data:
            raise damaged("something follows its end")
    if begun and not gzip.eof:
        raise damaged("it ends early")
