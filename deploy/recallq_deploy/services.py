"""recallq's own processes, as children: the API and the workers."""

import http.client
import json
import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from recallq_deploy.process import Command
from recallq_shared import chat_models, models, rerankers
from recallq_shared.jobs.queues import RECALL_QUEUES, SPECS


@dataclass(frozen=True)
class Worker:
    name: str
    queues: tuple[str, ...]
    concurrency: int | None = None


# A process uses one core, so two share the recalls.
# Ingestion has a process to itself so that it can run at a lower priority.
LOCAL_WORKERS = (Worker("recall", RECALL_QUEUES), Worker("recall-2", RECALL_QUEUES), Worker("ingest", ("ingest",)))
"""A worker that serves all of a recall's queues carries it out for one message."""


def role(*arguments: str) -> list[str]:
    # -P: a folder that happens to be the current one must not supply modules.
    return [sys.executable, "-P", "-m", "recallq_deploy", *arguments]


def only_needed(env: Mapping[str, str], queues: Collection[str] = (), *, is_api: bool = False) -> dict[str, str]:
    """The environment, less the secrets that this process has no use for."""
    keys: dict[bool, set[str | None]] = {True: set(), False: {"RECALLQ_TOKEN"}}
    keys[is_api] |= {"RECALLQ_ADMIN_TOKEN", "RECALLQ_METRICS_TOKEN", "RECALLQ_OIDC_CLIENT_SECRET"}
    for listing, is_needed in (
        (models.VARIABLE, any(SPECS[queue].uses_model for queue in queues if queue in SPECS)),
        (chat_models.VARIABLE, "ingest" in queues),
        (rerankers.VARIABLE, "rerank" in queues),
    ):
        keys[is_needed].update(re.findall(r'"key_env"\s*:\s*"(\w+)"', env.get(listing, "")))
    return {name: value for name, value in env.items() if name not in keys[False] - keys[True]}


def api_command(host: str, port: int, env: Mapping[str, str], name: str = "api") -> Command:
    argv = role("serve", f"--host={host}", f"--port={port}")
    return Command(
        name, argv, only_needed(env, is_api=True), is_ready=lambda: why_not_ready(f"http://{host}:{port}") is None
    )


def worker_command(worker: Worker, env: Mapping[str, str]) -> Command:
    concurrency = [f"--concurrency={worker.concurrency}"] if worker.concurrency else []
    return Command(
        worker.name,
        role("worker", f"--queues={','.join(worker.queues)}", *concurrency),
        only_needed(env, worker.queues),
    )


def why_not_ready(url: str) -> str | None:
    """None once a recall would succeed."""
    status, reply = call(url, "GET", "/readyz")
    return None if status == 200 else reply.get("detail", "The API does not answer.")


def call(url: str, method: str, path: str, token: str | None = None) -> tuple[int | None, dict[str, str]]:
    """The status and the reply, if there is one. Not the real client, which would double the supervisor's memory."""
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=5)
    try:
        connection.request(method, path, headers={"Authorization": f"Bearer {token}"} if token else {})
        response = connection.getresponse()
        return response.status, json.load(response)
    except (OSError, ValueError, http.client.HTTPException):
        return None, {}
    finally:
        connection.close()
