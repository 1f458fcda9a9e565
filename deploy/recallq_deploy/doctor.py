"""Checks each thing that recallq depends on, and says how to mend what is wrong."""

import asyncio
import os
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import redis
from psycopg.conninfo import make_conninfo

from recallq.wire.queues import CHANNEL_QUEUES, QUEUES
from recallq_deploy.errors import StackError
from recallq_deploy.roles import checked_settings, database_errors_explained
from recallq_shared import migrations
from recallq_shared.jobs import broker, heartbeats
from recallq_shared.jobs.queues import SPECS
from recallq_shared.models import MULTILINGUAL, Local, Remote, listed_models
from recallq_shared.storage.database import Connection, connect, named_queries, one
from recallq_shared.storage.sessions import NO_LOGGING, is_pooled

SQL = named_queries(__file__)
OLDEST = {"PostgreSQL": (16,), "pgvector": (0, 8), "Redis": (6, 2)}
_LAG_BYTES = 16 << 20
_LOW_DISK_BYTES = 2 << 30
_LOW_BUILD_MB = 256
_LIKE_OUR_SCRIPTS = """
redis.call('EXISTS', 'rq:due') redis.call('EXISTS', 'rq:asking') redis.call('TIME')
return cmsgpack.pack(cjson.encode({}))
"""


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warning", "failed"]
    subject: str
    message: str


Check = Callable[[], Iterator[Finding]]


def examine(data_folder: Path | None = None) -> Iterator[Finding]:
    """Run every check. A failure ends the checks of that subject only."""
    try:
        settings = checked_settings()
    except StackError as error:
        yield from (Finding("failed", "settings", fault) for fault in str(error).splitlines())
        return
    checks: dict[str, Check] = {"PostgreSQL": partial(_database, settings.database_url)}
    for queue in CHANNEL_QUEUES:
        if url := settings.replica_url(queue):
            checks[f"{queue} replica"] = partial(_replica, f"{queue} replica", url, settings.database_url)
    checks |= {"Redis": _redis, "model": _models}
    if data_folder:
        checks["disk"] = partial(_disk, data_folder)
    for subject, check in checks.items():
        try:
            with database_errors_explained():
                yield from check()
        except StackError as error:
            yield Finding("failed", subject, str(error).removeprefix(f"{subject}: "))
        except redis.RedisError as error:
            remedy = "See that the server is running, and that RECALLQ_REDIS_URL is right."
            yield Finding("failed", subject, f"{str(error).rstrip('.')}. {remedy}")


def _connect(url: str) -> Connection:
    return connect(make_conninfo(url, client_encoding="utf8"), "doctor")


def _version(subject: str, version: str) -> Finding:
    if tuple(int(part) for part in re.findall(r"\d+", version)) >= OLDEST[subject]:
        return Finding("ok", subject, f"version {version}")
    oldest = ".".join(map(str, OLDEST[subject]))
    return Finding("failed", subject, f"Version {version} is too old. Upgrade it to {oldest} or newer.")


def _database(url: str) -> Iterator[Finding]:
    with _connect(url) as connection:
        version, encoding, is_replica, durable, spare = one(connection.execute(SQL["server"]))
        yield _version("PostgreSQL", version)
        if encoding != "UTF8":
            yield Finding("failed", "PostgreSQL", f"The database is in {encoding}. Create one with ENCODING 'UTF8'.")
        if is_replica:
            yield Finding("failed", "PostgreSQL", "This is a replica. RECALLQ_DATABASE_URL must name the primary.")
        if not durable:
            yield Finding("warning", "PostgreSQL", "A crash can lose writes. Turn fsync and synchronous_commit on.")
        if spare < 10:
            yield Finding("warning", "PostgreSQL", f"Only {spare} connections are left. Raise max_connections.")
        yield from _logging(connection, "PostgreSQL")
        if is_pooled(connection):
            yield _pooler(one(connection.execute(SQL["build_memory"]))[0])

        if vector := connection.execute(SQL["pgvector"]).fetchone():
            yield _version("pgvector", vector[0])
        else:
            yield Finding("failed", "pgvector", "The server does not have it. Install pgvector 0.8 or newer there.")
        for (schema,) in connection.execute(SQL["closed_pgvector_schema"]):
            remedy = f"Run `GRANT USAGE ON SCHEMA {schema}` for recallq's user."
            yield Finding("failed", "pgvector", f"It is in a schema that this user may not use. {remedy}")

        if missing := migrations.pending(connection):
            yield Finding("failed", "schema", f"It lacks {len(missing)} of its migrations. Run `recallq migrate`.")
            return
        yield Finding("ok", "schema", "up to date")
        for (queue,) in connection.execute(SQL["paused"]):
            yield Finding("warning", "queues", f"{queue} is paused. Resume it with `recallq fleet resume {queue}`.")


def _logging(connection: Connection, subject: str) -> Iterator[Finding]:
    """A session turns off what it may, so this finds only what is left. Errors quote text far more rarely."""
    for name, quiet in NO_LOGGING.items():
        if one(connection.execute("SELECT current_setting(%s)", [name]))[0] != quiet:
            remedy = f"Have a superuser run `ALTER ROLE {connection.info.user} SET {name} = '{quiet}'`."
            verdict: Literal["warning", "failed"] = "warning" if "error" in name else "failed"
            yield Finding(verdict, subject, f"With {name}, its log can hold text that no erasure reaches. {remedy}")


def _pooler(build_megabytes: int) -> Finding:
    if build_megabytes >= _LOW_BUILD_MB:
        return Finding("ok", "pooler", "settings are sent with each transaction")
    return Finding(
        "warning",
        "pooler",
        f"Behind a pooler, a vector index is built in {build_megabytes} MB, which is slow for a large brain. "
        "Run `ALTER ROLE ... SET maintenance_work_mem = '1GB'` for recallq's user.",
    )


def _replica(subject: str, url: str, primary_url: str) -> Iterator[Finding]:
    with _connect(url) as replica, _connect(primary_url) as primary:
        yield from _logging(replica, subject)
        (replayed,) = one(replica.execute(SQL["replayed"]))
        if replayed is None:
            yield Finding("warning", subject, "This is no standby. See that it holds the primary's data.")
        elif (lag := one(primary.execute(SQL["ahead_of"], [replayed]))[0]) > _LAG_BYTES:
            yield Finding("warning", subject, f"{lag / 1e6:.0f} MB behind, so reads go to the primary. See its log.")
        else:
            yield Finding("ok", subject, "keeping up")


def _redis() -> Iterator[Finding]:
    info = broker.client().info()
    if valkey := info.get("valkey_version"):
        yield Finding("ok", "Redis", f"Valkey {valkey}")
    else:
        yield _version("Redis", str(info["redis_version"]))
    if info.get("role") == "slave":
        yield Finding(
            "failed", "Redis", "This is a replica. RECALLQ_REDIS_URL must name the primary, or its sentinels."
        )
    if info.get("redis_mode", info.get("server_mode")) == "sentinel":
        raise StackError("This is a sentinel. Name it as redis+sentinel://HOST:PORT/NAME.")
    try:
        broker.client().eval(_LIKE_OUR_SCRIPTS, 0)
    except redis.ResponseError as error:
        raise StackError(
            f"It refuses Lua scripts that declare no keys: {str(error).rstrip('.')}. Use a single primary that allows "
            "EVAL. Cluster mode and serverless services, such as ElastiCache Serverless, cannot work."
        ) from error
    if info.get("cluster_enabled"):
        yield Finding("failed", "Redis", "Redis Cluster is not supported. Use a single primary.")
    if info.get("maxmemory") and info.get("maxmemory_policy") != "noeviction":
        yield Finding("warning", "Redis", "When full it drops recalls in flight. Set maxmemory-policy to noeviction.")

    workers = asyncio.run(heartbeats.alive())
    counts = {queue: sum(queue in worker.queues for worker in workers) for queue in QUEUES}
    if idle := ",".join(queue for queue, count in counts.items() if not count and SPECS[queue].required):
        yield Finding("failed", "workers", f"None serves {idle}. Start `recallq worker --queues {idle}`.")
    else:
        yield Finding("ok", "workers", ", ".join(f"{count} {queue}" for queue, count in counts.items()))


def _models() -> Iterator[Finding]:
    """Check the models.

    Faults are only warnings, since this machine may run no worker that embeds. No paid service is called.
    """
    for name, model in listed_models().items():
        if model is MULTILINGUAL and not _is_here(MULTILINGUAL):
            yield Finding("ok", "model", f"{name}: {MULTILINGUAL.onnx} is downloaded when a brain needs it")
        elif isinstance(model, Local) and not _is_here(model):
            advice = "A semantic or ingest worker downloads it; with no network, point HF_HOME at a copy."
            yield Finding("warning", "model", f"{name}: {model.onnx} is not on this machine. {advice}")
        elif isinstance(model, Remote) and model.key_env and not os.environ.get(model.key_env):
            advice = "Semantic and ingest workers need it."
            yield Finding("warning", "model", f"{name}: {model.key_env} is not set here. {advice}")
        else:
            yield Finding("ok", "model", f"{name}: {model.onnx if isinstance(model, Local) else model.model}")


def _is_here(model: Local) -> bool:
    from huggingface_hub import try_to_load_from_cache

    if (Path(model.onnx).expanduser() / model.file).is_file():
        return True
    try:
        return isinstance(try_to_load_from_cache(model.onnx, model.file), str)
    except ValueError:  # a folder's path is no repository's name
        return False


def _disk(folder: Path) -> Iterator[Finding]:
    free = shutil.disk_usage(folder).free
    if free < _LOW_DISK_BYTES:
        yield Finding("warning", "disk", f"Only {free / 1e9:.1f} GB is free in {folder}. Make room: writes need it.")
    else:
        yield Finding("ok", "disk", f"{free / 1e9:.0f} GB free")
