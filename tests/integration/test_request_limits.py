"""No one request can stall the API or fill its memory."""

import json
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import psycopg
import pytest

from tests.service import Service, ok, problem
from tests.stack import HOST, Stack, wait_for

TIMEOUT = 3


@pytest.fixture(scope="module")
def stack(servers):
    """An API with no workers, which is all that refusals need."""
    env = {
        "RECALLQ_DATABASE_URL": servers.create_database(),
        "RECALLQ_BODY_TIMEOUT_SECONDS": str(TIMEOUT),
        "RECALLQ_MAX_WAITING_WRITES": "4",
        "RECALLQ_MAX_WAITING_WRITE_BYTES": str(2**20),
    }
    with Stack(servers=servers, env=env, workers=(), wait=False) as running:
        wait_for(lambda: socket.socket().connect_ex((HOST, running.port)) == 0, "the API", interval=0.2)
        yield running


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


def peak_memory(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
def test_a_body_of_millions_of_values_is_refused_within_three_times_its_size(stack, brain):
    before = psutil.Process(stack.api.pid).memory_info().rss
    for member in (b"{},", b"[],", b"0,", b'"\\"",'):
        body = b'{"sources":[' + member * (31 * 2**20 // len(member)) + b"{}]}"
        for path in (f"{brain.path}/sources", "/mcp"):
            assert problem(brain.service.post(path, content=body)) == (422, "limit_exceeded", "body")
    assert peak_memory(stack.api) - before < 3 * len(body)


def test_commas_and_brackets_in_a_text_do_not_count_as_values(brain):
    text = '{"a\\", [,' * 700_000
    assert brain.post("sources", {"sources": [{"id": "a", "text": text}]}).status_code == 202
    assert ok(brain.get("sources/a"))["text"] == text


def test_a_large_body_is_judged_and_repeated_like_a_small_one(brain):
    sources, key = [{"text": "word " * 300_000}], {"Idempotency-Key": "once"}
    assert problem(brain.post("sources", {"sources": [*sources, {"txt": "a"}]}))[1:] == (
        "unknown_field",
        "sources[1].txt",
    )
    assert len({ok(brain.post("sources", {"sources": sources}, headers=key))["id"] for _ in range(2)}) == 1


def test_a_brain_with_too_much_waiting_refuses_writes_and_nothing_else(service, brain):
    def write(text, to=brain, **options):
        return to.post("sources", {"sources": [{"id": text[:9], "text": text}]}, **options)

    key = {"Idempotency-Key": "first"}
    jobs = [ok(write("first", headers=key)), *(ok(write(f"note {number}")) for number in range(3))]
    refusal = write("refused")
    assert (problem(refusal)[:2], refusal.headers["Retry-After"]) == ((429, "too_many_writes"), "5")
    assert problem(brain.get("sources/refused"))[0] == 404
    assert ok(write("first", headers=key))["id"] == jobs[0]["id"]
    other = service.new_brain()
    assert [write(text, other).status_code for text in ("word " * 300_000, "more")] == [202, 429]
    ok(service.delete(f"/v1/jobs/{jobs[0]['id']}"))
    assert write("refused").status_code == 202
    assert service.delete(brain.url("sources", "note 0")).status_code == 204


def test_a_stalled_body_is_answered_and_closed_on_every_route(stack, brain):
    kinds = {"sources": "application/json", "files": "multipart/form-data; boundary=b", "import": "application/gzip"}
    paths = {f"{brain.path}/{name}": kind for name, kind in kinds.items()} | {"/mcp": "application/json"}
    with ExitStack() as cleanup:
        lines = [cleanup.enter_context(socket.create_connection((HOST, stack.port), 60)) for _ in paths]
        for line, (path, kind) in zip(lines, paths.items(), strict=True):
            headers = f"Host: test\r\nAuthorization: Bearer {stack.token}\r\nContent-Type: {kind}\r\nContent-Length: 99"
            line.sendall(f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n{{".encode())
        for line in lines:
            reply = b"".join(iter(lambda line=line: line.recv(4096), b""))
            assert json.loads(reply.partition(b"\r\n\r\n")[2])["code"] == "body_timeout"


def test_connections_that_died_in_the_pool_cost_the_caller_nothing(stack, brain):
    others = "FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'recallq-%'"
    with psycopg.connect(stack.database_url, autocommit=True) as database:
        for number in range(3):
            assert brain.post("sources", {"sources": [{"text": f"Note {number}."}]}).status_code == 202
            assert database.execute(f"SELECT pg_terminate_backend(pid, 30000) {others}").rowcount >= 2


def test_every_list_in_a_request_has_a_bound(service):
    document = ok(service.get("/openapi.json"))
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    waiting, seen, lists = [[each.get("requestBody"), each.get("parameters")] for each in operations], set(), []
    while waiting:
        if isinstance(part := waiting.pop(), list):
            waiting += part
        elif isinstance(part, dict):
            waiting += part.values()
            lists += [part] if part.get("type") == "array" else []
            if (name := part.get("$ref", "").rpartition("/")[2]) and name not in seen:
                seen.add(name)
                waiting.append(document["components"]["schemas"][name])
    assert len(lists) > 20
    assert [each for each in lists if "maxItems" not in each] == []


def test_too_many_messages_or_channels_are_refused_with_the_limit(brain):
    chat = brain.post("sources", {"sources": [{"messages": [{"text": "Hi"}] * 100_001}]})
    assert problem(chat) == (422, "limit_exceeded", "sources[0].messages")
    assert "100000" in chat.json()["detail"]
    assert problem(brain.submit("mill", channels=["lexical"] * 101)) == (422, "limit_exceeded", "channels")
