"""The file of a backup: a zip that holds a dump in `pg_dump`'s custom format, and the erasure log.

A zip has a checksum for each member and its directory at the end, so both damage and a missing end are noticed.
"""

import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec
from pydantic import ValidationError

from recallq.wire.erasure import ErasureEntry
from recallq_deploy.errors import StackError
from recallq_shared.migrations import MIGRATIONS

FORMAT = 1
_MANIFEST = "backup.json"
_DUMP = "database.dump"
_LOG = "erasures.jsonl"


class Manifest(msgspec.Struct, frozen=True):
    format: int
    migrations: list[str] = []
    home: str | None = None
    """The folder that it was made of, where a restore looks for later erasures."""


@contextmanager
def writing(out: IO[bytes], manifest: Manifest, log: Iterable[ErasureEntry] = ()) -> Iterator[IO[bytes]]:
    """Yield the stream that takes the dump. The manifest comes last, and only if the dump was written whole."""
    with zipfile.ZipFile(out, "w") as archive:
        with archive.open(_DUMP, "w", force_zip64=True) as dump:
            yield dump
        with archive.open(_LOG, "w", force_zip64=True) as saved:
            saved.writelines(f"{entry.model_dump_json()}\n".encode() for entry in log)
        archive.writestr(_MANIFEST, msgspec.json.encode(manifest))


def verify(file: Path) -> Manifest:
    """Read the whole file, and raise unless this recallq can restore it."""
    try:
        with zipfile.ZipFile(file) as archive:
            if archive.testzip() is not None:
                raise zipfile.BadZipFile
            archive.getinfo(_DUMP)
            manifest = msgspec.json.decode(archive.read(_MANIFEST), type=Manifest)
    except PermissionError:
        raise StackError(f"You may not read {file}.") from None
    except Exception:  # for damaged headers, zipfile raises errors of many kinds
        raise StackError(
            f"{file} is damaged or cut short, or `recallq backup` did not write it. Nothing was restored. "
            "For a file from `recallq export`, use `recallq import`."
        ) from None
    if manifest.format > FORMAT or set(manifest.migrations) - {path.stem for path in MIGRATIONS}:
        raise StackError(f"{file} was written by a newer recallq. Upgrade this one, and restore it then.")
    return manifest


@contextmanager
def reading_dump(file: Path) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(file) as archive, archive.open(_DUMP) as dump:
        yield dump


def read_log(file: Path) -> Iterator[ErasureEntry]:
    """The erasure log in a backup, or in what `recallq erase log` saved."""
    try:
        place = zipfile.Path(file, _LOG) if zipfile.is_zipfile(file) else file
        with place.open(encoding="utf-8-sig") as lines:
            yield from (ErasureEntry.model_validate_json(line) for line in lines if line.strip())
    except (OSError, KeyError, UnicodeDecodeError, ValidationError, zipfile.BadZipFile):
        raise StackError(
            f"{file} holds no erasure log that can be read. Save one with `recallq erase log FILE`."
        ) from None
