"""The two systems, each started as its users would start it, and spoken to through the same light client."""

import http.client
import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg

from recallq_deploy.home import Home
from recallq_deploy.postgres import Postgres
from recallq_workers.embedding.local import DEFAULT_FILE, DEFAULT_MODEL
from tests.stack import HOST, clean_environment, free_port, wait_for

BATCH = 200
Json = dict[str, Any]


class Endpoint:
    """One kept-alive connection for each thread."""

    def __init__(self, port: int, token: str = "") -> None:
        self.port, self._local = port, threading.local()
        self._headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}

    def call(self, method: str, path: str, body: object = None, **headers: str) -> Any:
        if time.monotonic() - getattr(self._local, "used_at", 0) > 2:
            self._local.connection = http.client.HTTPConnection(HOST, self.port, timeout=900)
        self._local.used_at = 0
        sent = None if body is None else json.dumps(body).encode()
        self._local.connection.request(method, path, sent, self._headers | headers)
        reply = self._local.connection.getresponse()
        content = reply.read()
        self._local.used_at = time.monotonic()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path}: {reply.status} {content[:300]!r}")
        return json.loads(content) if content else None

    def answers(self, path: str) -> bool:
        try:
            self.call("GET", path)
        except (OSError, RuntimeError):
            return False
        return True


class Recallq(Endpoint):
    process: psutil.Process
    database_url: str
    start_seconds: float

    def finish(self, job: Json) -> Json:
        while job["status"] in ("queued", "running"):
            job = self.call("GET", f"/v1/jobs/{job['id']}?wait=60")
        if job["status"] != "succeeded":
            raise RuntimeError(job["error"])
        return job

    def load(self, brain: str, sources: Sequence[Json]) -> None:
        """Returns when all are searchable. Each batch waits for the one before."""
        self.call("PUT", f"/v1/brains/{brain}", {})
        for start in range(0, len(sources), BATCH):
            self.finish(
                self.call("POST", f"/v1/brains/{brain}/sources?wait=60", {"sources": sources[start : start + BATCH]})
            )

    def recall(self, brain: str, query: str, *, cache: bool = False, **options: object) -> Json:
        headers = {} if cache else {"Cache-Control": "no-cache"}
        body = {"query": query, "for_all": ["user_id"], **options}
        return self.finish(self.call("POST", f"/v1/brains/{brain}/recalls?wait=60", body, **headers))

    def ask(self, question: Json) -> Json:
        return self.recall(question["brain"], question["query"])

    def python_mib(self) -> float:
        """The proportional set size of the API, the workers and their supervisor."""
        total = 0
        for process in (self.process, *self.process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss if "python" in process.exe() else 0
        return total / 2**20

    def wait_until_idle(self) -> None:
        with psycopg.connect(self.database_url, autocommit=True) as connection:
            busy = "SELECT FROM jobs WHERE finished_at IS NULL LIMIT 1"
            wait_for(lambda: not connection.execute(busy).rowcount, "background jobs", timeout=3600, interval=0.5)


class Hindsight(Endpoint):
    database_url: str
    start_seconds: float

    def load(self, brain: str, sources: Sequence[Json]) -> None:
        items = [item for source in sources for item in _memories(source)]
        for start in range(0, len(items), BATCH):
            self.call("POST", f"/v1/default/banks/{brain}/memories", {"items": items[start : start + BATCH]})

    def ask(self, question: Json) -> Json:
        body = {"query": question["query"], "max_tokens": 2048}
        return self.call("POST", f"/v1/default/banks/{question['brain']}/memories/recall", body)


def _memories(source: Json) -> Iterator[Json]:
    """The same units that recallq retrieves: a passage, or a message."""
    dated = {"timestamp": source["occurred_at"]} if "occurred_at" in source else {}
    for message in source.get("messages", ()):
        yield {"content": f"{message['speaker']}: {message['text']}", "document_id": message["id"], **dated}
    if "text" in source:
        yield {"content": f"{source.get('title', '')}\n{source['text']}", "document_id": source["id"], **dated}


@contextmanager
def _started(argv: Sequence[object], env: dict[str, str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("ab") as output:
        process = subprocess.Popen(list(map(str, argv)), env=env, stdout=output, stderr=output, cwd=log.parent)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(120)


def _seconds_until(ready: Any, process: subprocess.Popen[bytes], log: Path) -> float:
    started = time.perf_counter()
    wait_for(lambda: process.poll() is not None or ready(), "the start", timeout=600, interval=0.02)
    if process.poll() is not None:
        raise SystemExit(f"It ended while starting. See {log}")
    return time.perf_counter() - started


@contextmanager
def recallq_up(folder: Path) -> Iterator[Recallq]:
    home, port, log = Home(folder), free_port(), folder.with_suffix(".log")
    home.connection.unlink(missing_ok=True)
    with _started(
        [sys.executable, "-m", "recallq", "up", "--home", folder, "--port", port], clean_environment(), log
    ) as up:
        seconds = _seconds_until(home.connection.exists, up, log)
        system = Recallq(port, home.admin_token())
        system.process, system.database_url, system.start_seconds = (
            psutil.Process(up.pid),
            Postgres(home.data).url(),
            seconds,
        )
        yield system


@contextmanager
def hindsight_api(program: Path, database_url: str, log: Path) -> Iterator[Hindsight]:
    """With no LLM and no reranker: its fastest setting, and not its most accurate."""
    system = Hindsight(free_port())
    system.database_url = database_url
    options = {
        "HOST": HOST,
        "PORT": str(system.port),
        "DATABASE_URL": database_url,
        "LLM_PROVIDER": "none",
        "RERANKER_PROVIDER": "rrf",
        "LOG_LEVEL": "warning",
        "EMBEDDINGS_PROVIDER": "onnx",
        "EMBEDDINGS_ONNX_MODEL_ID": DEFAULT_MODEL,
        "EMBEDDINGS_ONNX_FILE": DEFAULT_FILE,
        "EMBEDDINGS_ONNX_DIMENSIONS": "384",
        "EMBEDDINGS_ONNX_MAX_TOKENS": "256",
        "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
        "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
    }
    env = {f"HINDSIGHT_API_{name}": value for name, value in options.items()} | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    with _started([program], clean_environment() | env, log) as api:
        system.start_seconds = _seconds_until(lambda: system.answers("/health"), api, log)
        yield system
