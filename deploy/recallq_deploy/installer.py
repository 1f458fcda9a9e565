"""Installs conda-forge packages into their prefix: `python -m recallq_deploy.installer SPEC...`."""

import asyncio
import os
import shutil
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout
from rattler import Gateway, RepoDataRecord, VirtualPackage, install, solve
from rattler.install import InstallerReporter
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TransferSpeedColumn

from recallq_deploy.programs import MARKER, is_installed, prefix_of

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


class DownloadProgress(InstallerReporter):
    """One bar for all packages; where there is no terminal, a line for each quarter."""

    def __init__(self, progress: Progress, records: Sequence[RepoDataRecord]) -> None:
        self._progress = progress
        self._total = sum(record.size or 0 for record in records)
        self._task = progress.add_task("Downloading", total=self._total)
        self._received: dict[int, int] = {}
        self._quarters = 0

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress
        received = sum(self._received.values())
        self._progress.update(self._task, completed=received)
        quarters = 4 * received // max(self._total, 1)
        if quarters > self._quarters and not console.is_terminal:
            self._quarters = quarters
            console.print(f"  downloaded {received / 1e6:.0f} of {self._total / 1e6:.0f} MB")


async def _download(specs: Sequence[str], prefix: Path, downloads: Path) -> None:
    with console.status("Choosing versions"):
        records = await solve(
            ["conda-forge"],
            specs,
            gateway=Gateway(cache_dir=downloads / "index"),
            # Without the machine's C library among them, the solver silently settles for very old builds.
            virtual_packages=VirtualPackage.detect(),
        )
    columns = (TextColumn("{task.description}"), BarColumn(), DownloadColumn(), TransferSpeedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        reporter = DownloadProgress(progress, records)  # type: ignore[abstract]  # the empty methods are defaults
        await install(records, prefix, cache_dir=downloads / "packages", reporter=reporter)


def install_once(specs: Sequence[str]) -> None:
    """Install in place, as a prefix cannot be moved. The marker comes last, so a cut-short install is done again."""
    prefix = prefix_of(specs)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(prefix.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        console.print("Waiting for another recallq to finish installing")
        lock.acquire()
    try:
        if is_installed(specs):
            return
        console.print(f"Installing {', '.join(specs)} from conda-forge into {prefix} (first start only)")
        shutil.rmtree(prefix, ignore_errors=True)
        downloads = prefix.with_suffix(".downloads")
        asyncio.run(_download(specs, prefix, downloads))
        shutil.rmtree(downloads, ignore_errors=True)
        (prefix / MARKER).touch()
    finally:
        lock.release()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Under root, PostgreSQL's own user must be able to read what is installed.
    os.umask(0o022)
    try:
        install_once(sys.argv[1:])
    except Exception as error:  # rattler's errors have no common base
        sys.exit(f"{type(error).__name__}: {error}")
