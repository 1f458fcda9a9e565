"""What one process of a fleet does. Each role imports only its own code, and checks its settings first."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psycopg
from psycopg.conninfo import conninfo_to_dict
from pydantic import ValidationError

from recallq.wire.queues import CHANNEL_QUEUES, QUEUES
from recallq_deploy.errors import StackError
from recallq_deploy.ports import free_port
from recallq_shared import migrations
from recallq_shared.chat_models import listed_chat_models
from recallq_shared.jobs.queues import INGEST_NICENESS
from recallq_shared.models import listed_models
from recallq_shared.protocol import refusal_in
from recallq_shared.rerankers import listed_rerankers
from recallq_shared.settings import Settings, settings
from recallq_shared.storage.database import connect

_EXAMPLES = {
    "RECALLQ_DATABASE_URL": "postgresql://USER:PASSWORD@HOST:5432/DATABASE",
    "RECALLQ_REDIS_URL": "redis://:PASSWORD@HOST:6379/0",
}
_ESCAPING = "Percent-encode any @ : / ? # % or space in the password."


def serve(host: str, port: int) -> None:
    checked_settings()
    free_port(host, port)
    from recallq_api import server

    server.serve(host, port)


def work(queues: Sequence[str], concurrency: int | None) -> None:
    if unknown := [queue for queue in queues if queue not in QUEUES]:
        raise StackError(f"There is no queue {', '.join(unknown)}. The queues are {', '.join(QUEUES)}.")
    if set(queues) == {"ingest"}:
        _lower_priority()
    # Ranking's matrices are small. OpenBLAS's threads would gain nothing, and go on spinning after each product.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    checked_settings()
    from recallq_workers.runtime import worker

    worker.work(list(dict.fromkeys(queues or QUEUES)), concurrency)


def _lower_priority() -> None:
    os.nice(INGEST_NICENESS)
    # Most Linux systems share the processor between sessions first, and niceness counts only within one.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(INGEST_NICENESS))


def migrate() -> list[str]:
    """Needs no setting but the database's URL."""
    url = os.environ.get("RECALLQ_DATABASE_URL")
    if not url:
        raise StackError(_not_set("RECALLQ_DATABASE_URL"))
    _check_database_url("RECALLQ_DATABASE_URL", url)
    with database_errors_explained():
        return migrations.migrate(url)


def replay_erasures(file: Path) -> Counter[str]:
    """After `migrate`, and with its one setting."""
    from recallq_deploy.backup_file import read_log
    from recallq_shared.erasure.replay import catch_up

    with database_errors_explained(), connect(os.environ["RECALLQ_DATABASE_URL"], "replay") as connection:
        return catch_up(connection, read_log(file))


def fetch_model(name: str) -> None:
    from recallq_workers.embedding import warm

    try:
        warm(name)
    except Exception as error:  # the hub's client raises errors of its own, of its HTTP library and of the system
        raise StackError(f"{type(error).__name__}: {error}") from error


def checked_settings() -> Settings:
    """The settings, or an error that names each variable at fault. It quotes no value: they hold passwords."""
    try:
        found = settings()
        listed_models()
        listed_chat_models()
        listed_rerankers()
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            name = f"RECALLQ_{fault['loc'][0]}".upper() if fault["loc"] else "Settings"
            if inside := ".".join(map(str, fault["loc"][1:])):
                faults.append(f"{name}, at `{inside}`: {fault['msg']}.")
                continue
            faults.append(_not_set(name) if fault["type"] == "missing" else f"{name}: {fault['msg']}.")
        raise StackError("\n".join(faults)) from None
    except ValueError as error:
        raise StackError(str(error)) from None
    _check_database_url("RECALLQ_DATABASE_URL", found.database_url)
    for queue in CHANNEL_QUEUES:
        if url := found.replica_url(queue):
            _check_database_url(f"RECALLQ_{queue.upper()}_DATABASE_URL", url)
    _check_redis_url(found.redis_url)
    return found


@contextmanager
def database_errors_explained() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        if refusal := refusal_in(error):
            raise StackError(refusal) from error
        said = str(error).partition("\n")[0].rstrip(".")
        raise StackError(f"PostgreSQL: {said}. {_remedy(error)}") from error


def _remedy(error: psycopg.Error) -> str:
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return "Have a superuser run `CREATE EXTENSION vector` in the database, and make recallq's user its owner."
    if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
        return "RECALLQ_DATABASE_URL must name the primary, not a replica."
    if isinstance(error, psycopg.errors.DuplicateTable):
        return "recallq needs a database of its own: create an empty one."
    if isinstance(error, psycopg.OperationalError):
        return "See that the server is running, and that the URL's host, user, password and database are right."
    return "recallq needs PostgreSQL 16 or newer, with pgvector 0.8 or newer installed."


def _not_set(name: str) -> str:
    return f"{name} is not set. Set it to {_EXAMPLES.get(name, 'a value')}, or let `recallq up` run everything."


def _check_database_url(name: str, url: str) -> None:
    try:
        conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        raise StackError(f"{name} must look like {_EXAMPLES['RECALLQ_DATABASE_URL']}. {_ESCAPING}") from None


def _check_redis_url(url: str) -> None:
    from redis import ConnectionPool, RedisError

    from recallq_shared.jobs.sentinel import sentinels_in

    try:
        if sentinels := sentinels_in(url):
            url = sentinels.primary_url
        pool = ConnectionPool.from_url(url)
    except ValueError:
        forms = f"{_EXAMPLES['RECALLQ_REDIS_URL']}, unix:///PATH, or redis+sentinel://HOST:26379/NAME"
        raise StackError(f"RECALLQ_REDIS_URL must look like {forms}. {_ESCAPING}") from None
    if "decode_responses" in parse_qs(urlsplit(url).query):
        raise StackError("RECALLQ_REDIS_URL must not set `decode_responses`: recallq keeps binary values in Redis.")
    try:
        # This connects to nothing.
        pool.make_connection()
    except (TypeError, RedisError) as error:
        raise StackError(f"RECALLQ_REDIS_URL has an option that redis-py does not take: {error}.") from None
