"""The file of a backup: a zip that holds the admin token and a dump in `pg_dump`'s custom format.

A zip has a checksum for each member and its directory at the end, so both damage and a missing end are noticed.
"""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec

from recallq_deploy.errors import StackError
from recallq_shared.migrations import MIGRATIONS

FORMAT = 1
_MANIFEST = "backup.json"
_DUMP = "database.dump"


class Manifest(msgspec.Struct, frozen=True):
    format: int
    migrations: list[str] = []
    admin_token: str | None = None


@contextmanager
def writing(out: IO[bytes], manifest: Manifest) -> Iterator[IO[bytes]]:
    """Yield the stream that takes the dump. The manifest comes last, and only if the dump was written whole."""
    with zipfile.ZipFile(out, "w") as archive:
        with archive.open(_DUMP, "w", force_zip64=True) as dump:
            yield dump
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
