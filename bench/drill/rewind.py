"""Taking the primary back in time, as a restore or a failover to a replica that was behind does."""

import shutil
import subprocess
from contextlib import contextmanager

from recallq_deploy.postgres import Postgres
from recallq_deploy.programs import server_program


def copy_primary(servers, folder, *options):
    backup = [server_program("pg_basebackup"), "--dbname", servers.database_url, "--pgdata", folder]
    subprocess.run([*backup, "--checkpoint=fast", "--no-sync", *options], check=True)


@contextmanager
def forgotten(servers):
    """What is written inside is lost. The copy keeps its timeline, and nothing but PostgreSQL is restarted."""
    primary, copy = Postgres(servers.folder).cluster, Postgres(servers.folder, name="copy").cluster
    copy_primary(servers, copy)
    yield
    servers.postgres.stop()
    shutil.rmtree(primary)
    copy.rename(primary)
    servers.postgres.start()
