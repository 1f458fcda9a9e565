"""`recallq up` as a person runs it."""

import json
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from tests.stack import Servers, clean_environment, free_port, wait_for

RECALLQ = Path(sys.executable).with_name("recallq")
FACT = "The spare key to the greenhouse hangs behind the barometer."


class Up:
    def __init__(self, home, log, port=None, env=None, options=()):
        self.home, self.log, self.port = home, log, port or free_port()
        with log.open("wb") as output:
            argv = [RECALLQ, "up", "--home", home, "--port", str(self.port), *options]
            self.process = subprocess.Popen(argv, stdout=output, stderr=output, env=clean_environment() | (env or {}))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def ready(self):
        wait_for(lambda: self.process.poll() is not None or self.url in self.log.read_text(), "the start", 240)
        assert self.process.poll() is None, self.log.read_text()
        self.token = json.loads((self.home / "connection.json").read_text())["token"]
        return self

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def refusal(self):
        assert self.process.wait(120) == 1
        assert "Traceback" not in self.log.read_text()
        return " ".join(self.log.read_text().split())

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def call(self, method, path, body):
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx.request(method, f"{self.url}/v1/brains/home{path}", json=body, headers=headers, timeout=70)

    def remember(self):
        self.call("PUT", "", {}).raise_for_status()
        job = self.call("POST", "/sources?wait=60", {"sources": [{"id": "key", "text": FACT}]}).json()
        assert job["status"] == "succeeded"

    def recalls_the_fact(self):
        try:
            result = self.call("POST", "/recalls?wait=10", {"query": "where is the spare key?"}).json().get("result")
        except httpx.TransportError:
            return False
        return bool(result) and [item["text"] for item in result["context"]["items"]] == [FACT]


def alive(processes):
    def lives(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if lives(process)]


class TestWhileRunning:
    @pytest.fixture(scope="class")
    @classmethod
    def up(cls, tmp_path_factory):
        folder = tmp_path_factory.mktemp("up")
        home = folder / ("a home, with 'odd' characters: 100% é " + "long " * 20).strip()
        with Up(home, folder / "up.log") as up:
            up.ready().remember()
            yield up

    def test_it_recalls_from_a_home_with_a_long_odd_path(self, up):
        assert up.recalls_the_fact()

    def test_other_users_can_reach_neither_the_token_nor_the_servers(self, up):
        assert stat.S_IMODE((up.home / "connection.json").stat().st_mode) == 0o600
        assert stat.S_IMODE((up.home / "data").stat().st_mode) == 0o700
        family = {child.pid for child in up.family()}
        listening = [c for c in psutil.net_connections("inet") if c.pid in family and c.status == psutil.CONN_LISTEN]
        assert {tuple(c.laddr) for c in listening} == {("127.0.0.1", up.port)}

    def test_it_prints_a_sign_in_link_and_never_the_token(self, up):
        assert f"{up.url}/#signin=" in up.log.read_text()
        assert up.token not in up.log.read_text()

    def test_a_second_one_in_the_same_home_is_refused_and_harms_nothing(self, up, tmp_path):
        with Up(up.home, tmp_path / "second.log") as second:
            assert f"in use by another recallq (process {up.process.pid})" in second.refusal()
        assert (up.home / "connection.json").exists()

    def test_doctor_finds_the_home_and_nothing_wrong(self, up):
        doctor = subprocess.run([RECALLQ, "doctor", "--home", up.home], capture_output=True, env=clean_environment())
        assert doctor.returncode == 0, doctor.stdout
        assert b"pgvector" in doctor.stdout

    def test_it_starts_again_each_child_that_dies(self, up):
        children = psutil.Process(up.process.pid).children()
        for child in children:
            child.kill()
        wait_for(lambda: not alive(children), "the children to die")
        wait_for(up.recalls_the_fact, "the system to come back", 180, interval=0.5)
        assert len(alive(psutil.Process(up.process.pid).children())) == len(children)


def test_after_kill_9_it_starts_offline_with_its_data_and_sigint_leaves_nothing(tmp_path):
    home = tmp_path / "home"
    with Up(home, tmp_path / "first.log") as first:
        first.ready().remember()
        orphans = first.family()
    # Every download would go through this proxy, which accepts nothing.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        offline = dict.fromkeys(("https_proxy", "http_proxy", "HTTPS_PROXY", "HTTP_PROXY"), address)
        with Up(home, tmp_path / "second.log", first.port, offline | {"no_proxy": "", "NO_PROXY": ""}) as second:
            assert second.ready().token == first.token
            assert not alive(orphans)
            assert second.recalls_the_fact()
            family = second.family()
            second.process.send_signal(signal.SIGINT)
            assert second.process.wait(90) == 0
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert not alive(family)
    assert not (home / "connection.json").exists()


def test_given_two_urls_it_installs_nothing_and_sigterm_stops_it(tmp_path):
    with Servers() as servers:
        env = {
            "RECALLQ_DATABASE_URL": servers.database_url,
            "RECALLQ_REDIS_URL": servers.redis_url,
            "RECALLQ_PROGRAMS_DIR": str(tmp_path / "programs"),
        }
        with Up(tmp_path / "home", tmp_path / "up.log", env=env) as up:
            up.ready().remember()
            family = up.family()
            up.process.terminate()
            assert up.process.wait(90) == 0
    assert not alive(family)
    assert not (tmp_path / "programs").exists()
    assert not (tmp_path / "home" / "data" / "postgres").exists()


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with Up(tmp_path / "home", tmp_path / "up.log", port) as up:
            assert f"Port {port} is in use" in up.refusal()


def test_a_home_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with Up(tmp_path / "file" / "home", tmp_path / "up.log") as up:
        assert "as the home folder" in up.refusal()


def test_the_demo_answers_a_two_hop_question_with_its_path(tmp_path):
    env = clean_environment() | {"COLUMNS": "200"}
    demo = subprocess.run([RECALLQ, "demo", "--home", tmp_path], capture_output=True, text=True, env=env)
    assert demo.returncode == 0, demo.stderr
    assert "The Bedrock team maintains it" in demo.stdout
    assert "graph" in demo.stdout
    assert not (tmp_path / "connection.json").exists()
