"""Backing up the database of `recallq up`, and restoring it into a new home folder."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from recallq.connection import default_home
from recallq_deploy import backup_file, leftovers, sockets
from recallq_deploy.errors import StackError
from recallq_deploy.home import Home
from recallq_deploy.postgres import Postgres
from recallq_deploy.programs import provide
from recallq_deploy.roles import database_errors_explained
from recallq_deploy.supervisor import Supervisor
from recallq_shared import migrations
from recallq_shared.erasure import log, replay
from recallq_shared.erasure.replay import Replayed
from recallq_shared.storage.database import Connection, connect, one
from recallq_shared.storage.sessions import is_pooled

_START_SECONDS = 600
_SERVICE = "SELECT secret FROM signing_key"
"""The same in a database and in all that were restored from it."""


def back_up(folder: Path, out: IO[bytes]) -> None:
    """Write the database as it was at one moment. The system may be running, and goes on taking writes."""
    home = Home(folder.expanduser().resolve())
    with _database_of(home) as url, database_errors_explained(), connect(url, "backup") as connection:
        if is_pooled(connection):
            # pg_dump changes its session's search path, which the pooler would pass on to other clients.
            raise StackError("RECALLQ_DATABASE_URL names a pooler. For a backup, name the server itself.")
        applied = [name for (name,) in connection.execute("SELECT name FROM migrations ORDER BY name")]
        manifest = backup_file.Manifest(backup_file.FORMAT, applied, str(home.path))
        has_log = one(connection.execute("SELECT to_regclass('erasures')"))[0]
        with (
            backup_file.writing(out, manifest, log.entries(connection) if has_log else ()) as dump,
            _client("pg_dump", url, "--format=custom", "--exclude-table-data=sessions") as (_, output),
        ):
            shutil.copyfileobj(output, dump)


def restore(file: Path, folder: Path, logs: Sequence[Path] = (), *, revive: bool = False) -> dict[Path, Replayed]:
    """Returns what each newer log took out. Without `logs`, they are those of the homes that can be found.

    The new database takes its name last, so a restore that is cut short can simply be run again.
    """
    if os.environ.get("RECALLQ_DATABASE_URL"):
        raise StackError("RECALLQ_DATABASE_URL is set, so `recallq up` would not use the restored database. Unset it.")
    manifest = backup_file.verify(file)
    home = Home(folder.expanduser().resolve())
    with home.claimed():
        final, draft = Postgres(home.data), Postgres(home.data, "restoring")
        if final.cluster.exists() or home.stored_admin_token():
            raise StackError(f"{home.path} already holds data, which is left as it is. Name a new folder with --home.")
        leftovers.end(home.children)
        shutil.rmtree(draft.cluster, ignore_errors=True)
        try:
            with _running(home, draft), database_errors_explained():
                _load(file, draft.url())
                with connect(draft.url(), "restore") as restored:
                    found = {
                        place: _catch_up(restored, place, named=bool(logs), revive=revive)
                        for place in logs or _homes(manifest)
                    }
            draft.cluster.rename(final.cluster)
        finally:
            shutil.rmtree(draft.cluster, ignore_errors=True)
    return {place: replayed for place, replayed in found.items() if replayed is not None}


def _homes(manifest: backup_file.Manifest) -> list[Path]:
    paths = dict.fromkeys(Path(path).expanduser().resolve() for path in (manifest.home, default_home()) if path)
    return [path for path in paths if os.access(Postgres(Home(path).data).cluster, os.F_OK)]


def _catch_up(restored: Connection, place: Path, *, named: bool, revive: bool) -> Replayed | None:
    """None for a home that is not the backup's."""
    if not place.is_dir():
        return replay.catch_up(restored, backup_file.read_log(place), revive=revive)
    try:
        with (
            _database_of(Home(place.expanduser().resolve())) as url,
            database_errors_explained(),
            connect(url, "restore") as newer,
            newer.transaction(force_rollback=True),
        ):
            if one(newer.execute(_SERVICE)) != one(restored.execute(_SERVICE)):
                if named:
                    raise StackError("The backup was made of another database.")
                return None
            # Its log may exist only after a migration, which the rollback undoes.
            for migration in migrations.pending(newer):
                newer.execute(migration.read_bytes())
            return replay.catch_up(restored, log.entries(newer), newer, revive=revive)
    except StackError as error:
        raise StackError(
            f"Cannot replay the erasures of {place}, so nothing was restored. {error} "
            f"Name another log with --erasures, or {os.devnull} to do without."
        ) from error


def _load(file: Path, url: str) -> None:
    options = ("--no-owner", "--no-privileges", "--no-comments", "--single-transaction")
    with (
        backup_file.reading_dump(file) as dump,
        _client("pg_restore", url, *options) as (taken, _),
        # If it stops reading, its exit status and its message say why.
        suppress(BrokenPipeError),
        taken,
    ):
        shutil.copyfileobj(dump, taken)
    migrations.migrate(url)
    with connect(url, "restore") as connection:
        # The home gets an admin token of its own when it starts.
        connection.execute("DELETE FROM sessions; UPDATE tokens SET digest = '' WHERE id = 'admin'; ANALYZE")


@contextmanager
def _database_of(home: Home) -> Iterator[str]:
    """The URL of the database that `recallq up` uses. If that is the home's own and is stopped, it runs meanwhile."""
    postgres = Postgres(home.data)
    if url := os.environ.get("RECALLQ_DATABASE_URL"):
        yield url
    elif not postgres.cluster.exists():
        raise StackError(f"{home.path} holds no database. Name the folder of `recallq up` with --home.")
    elif home.is_in_use():
        yield postgres.url()
    else:
        with home.claimed():
            leftovers.end(home.children)
            with _running(home, postgres):
                yield postgres.url()


@contextmanager
def _running(home: Home, postgres: Postgres) -> Iterator[None]:
    provide()
    postgres.create(home.logs)
    supervisor = Supervisor(home, report=lambda _: None)
    with ExitStack() as cleanup:
        cleanup.callback(sockets.unlink, home.data)
        cleanup.callback(supervisor.stop)
        supervisor.start(postgres.command())
        supervisor.processes[0].wait_until_ready(_START_SECONDS)
        yield


@contextmanager
def _client(program: str, url: str, *options: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Run one of PostgreSQL's programs, yield its standard input and output, and raise if it fails."""
    parts = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    # Any user of the machine can read a process's arguments.
    password = {"PGPASSWORD": parts.pop("password")} if "password" in parts else {}
    argv = [str(provide() / program), "--no-password", f"--dbname={make_conninfo('', **parts)}", *options]
    with tempfile.TemporaryFile() as errors:
        pipe = subprocess.PIPE
        with subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=errors, env=os.environ | password) as child:
            assert child.stdin and child.stdout
            try:
                yield child.stdin, child.stdout
            except BaseException:
                child.kill()
                raise
        if child.returncode != 0:
            errors.seek(0)
            said = errors.readline().decode(errors="replace").strip()
            raise StackError(said or f"{program} ended with status {child.returncode}.")
