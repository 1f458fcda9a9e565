"""docker-compose.yml's own commands, environment and health checks, run as plain processes.

What Docker would supply is stood in for: its network by loopback ports, each /tmp by a folder, and the PostgreSQL
image's entry point by the initdb that it runs.
"""

import json
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

import httpx
import psycopg
import pytest

from recallq.wire.queues import QUEUES
from recallq_deploy.process import Command, Process
from recallq_deploy.programs import provide
from tests.stack import clean_environment, free_port, temporary_folder, wait_for

ROOT = Path(__file__).parents[2]
SECRETS = {
    name: secrets.token_hex(24)
    for name in ("POSTGRES_PASSWORD", "DATABASE_PASSWORD", "REDIS_PASSWORD", "RECALLQ_ADMIN_TOKEN")
}


def compose_config(env, folder=ROOT):
    program = shutil.which("docker-compose") or provide(["docker-compose"]) / "docker-compose"
    argv = [program, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(argv, cwd=folder, env={"PATH": os.defpath, **env}, capture_output=True, text=True)


class Host:
    """Runs the services of a compose file on this machine."""

    def __init__(self, services, folder, cleanup):
        self.services, self.folder, self.cleanup = services, folder, cleanup
        self.ports = {port: str(free_port()) for port in ("5432", "6379", "8787")}
        self.path = os.pathsep.join([str(provide()), str(Path(sys.executable).parent), os.defpath])
        self.processes = {}

    def localise(self, name, word):
        if word in self.ports:
            return self.ports[word]
        for port, local in self.ports.items():
            word = word.replace(f":{port}", f":{local}").replace(f"-p {port}", f"-p {local}")
        for old, new in [("@postgres:", "@127.0.0.1:"), ("@redis:", "@127.0.0.1:"), ("0.0.0.0", "127.0.0.1")]:
            word = word.replace(old, new)
        return word.replace("/tmp/", f"{self.folder / name}/").replace("$$", "$")

    def environment(self, name):
        own = {key: self.localise(name, value) for key, value in self.services[name]["environment"].items()}
        return clean_environment() | {"PATH": self.path, "PGPORT": self.ports["5432"]} | own

    def start(self, name):
        service, env, cwd = self.services[name], self.environment(name), self.folder / name
        cwd.mkdir()
        argv, user, stop_signal = [self.localise(name, word) for word in service["command"]], None, signal.SIGTERM
        if name == "postgres":
            user, stop_signal = self.initdb(env, cwd), signal.SIGINT
            argv += ["-D", cwd / "data", "-k", ""]
        elif name == "redis":
            argv += ["--bind", "127.0.0.1", "--port", self.ports["6379"]]
        elif name == "database-user":
            argv[-1], env["PGHOST"] = service["volumes"][0]["source"], "127.0.0.1"
        else:
            argv = ["recallq", *argv]
        process = Process(Command(name, argv, env, cwd, user, stop_signal), self.folder / "logs")
        self.processes[name] = process
        self.cleanup.callback(process.stop if name == "postgres" else process.kill)
        process.start()
        if name == "postgres":
            self.wait_until(name, "service_healthy")
            login = {"user": env["POSTGRES_USER"], "password": env["POSTGRES_PASSWORD"], "dbname": "postgres"}
            with psycopg.connect(host="127.0.0.1", port=env["PGPORT"], autocommit=True, **login) as connection:
                connection.execute(f"CREATE DATABASE {env['POSTGRES_DB']}")

    def initdb(self, env, cwd):
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        if user:
            self.folder.chmod(0o711)
            os.chown(cwd, user.pw_uid, user.pw_gid)
        script = """(umask 077; echo "$POSTGRES_PASSWORD" > password) && initdb data --no-sync --no-locale \
            --username "$POSTGRES_USER" --pwfile password --auth scram-sha-256 $POSTGRES_INITDB_ARGS"""
        Process(Command("initdb", ["sh", "-c", script], env, cwd, user), self.folder / "logs").finish()
        return user

    def is_healthy(self, name):
        process = self.processes[name]
        if not process.running:
            raise process.failure(process.ending())
        kind, *words = (self.localise(name, word) for word in self.services[name]["healthcheck"]["test"])
        argv = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return subprocess.run(argv, env=self.environment(name), capture_output=True).returncode == 0

    def wait_until(self, name, condition):
        process = self.processes[name]
        if condition == "service_healthy":
            wait_for(lambda: self.is_healthy(name), f"{name} to be healthy", 180, interval=0.3)
        else:
            wait_for(lambda: not process.running, f"{name} to finish", 180)
            assert process.exit_code == 0, process.log_tail()

    def up(self):
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        for name in TopologicalSorter(needs).static_order():
            for dependency, need in needs[name].items():
                self.wait_until(dependency, need["condition"])
            self.start(name)
        for name in self.services.keys() - {"migrate", "database-user"}:
            self.wait_until(name, "service_healthy")


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_for_a_secret(missing):
    refused = compose_config({name: value for name, value in SECRETS.items() if name != missing})
    assert refused.returncode != 0
    assert missing in refused.stderr


def test_compose_gives_each_secret_only_to_the_services_that_need_it(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in SECRETS.items()))
    keys = {name: secrets.token_hex(8) for name in ("embedding", "chat", "rerank")}
    for name, key in keys.items():
        (tmp_path / f"{name}.env").write_text(f"{name.upper()}_KEY={key}\n")
    services = json.loads(compose_config(SECRETS, tmp_path).stdout)["services"]

    def holders(secret):
        return {name for name, service in services.items() if secret in json.dumps(service)}

    assert holders(SECRETS["RECALLQ_ADMIN_TOKEN"]) == {"api"}
    assert holders(SECRETS["POSTGRES_PASSWORD"]) == {"postgres", "database-user"}
    assert [holders(key) for key in keys.values()] == [{"semantic", "ingest"}, {"ingest"}, {"rerank"}]


def test_the_compose_services_become_healthy_recall_and_drain():
    config = compose_config(SECRETS)
    assert config.returncode == 0, config.stderr
    with ExitStack() as cleanup:
        host = Host(json.loads(config.stdout)["services"], cleanup.enter_context(temporary_folder()), cleanup)
        host.up()
        brain = f"http://127.0.0.1:{host.ports['8787']}/v1/brains/fleet"
        with httpx.Client(headers={"Authorization": f"Bearer {SECRETS['RECALLQ_ADMIN_TOKEN']}"}, timeout=70) as http:
            http.put(brain, json={}).raise_for_status()
            http.post(f"{brain}/sources?wait=60", json={"sources": [{"text": "The ferry leaves at noon."}]})
            job = http.post(f"{brain}/recalls?wait=60", json={"query": "when does the ferry leave?"}).json()
        (item,) = job["result"]["context"]["items"]
        assert item["text"] == "The ferry leaves at noon."
        assert {"lexical", "semantic"} <= set(item["channels"])

        with psycopg.connect(host.environment("api")["RECALLQ_DATABASE_URL"]) as connection:
            assert connection.info.parameter_status("is_superuser") == "off"
        # A database whose tables the superuser made, as a restored one is, passes to the service's user.
        env = host.environment("database-user") | {"PGHOST": "127.0.0.1"}
        script = [
            "--command",
            "REASSIGN OWNED BY recallq_service TO recallq",
            "--file",
            ROOT / "deploy/database-user.sql",
        ]
        owners = ["--tuples-only", "--command", "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'public'"]
        ran = subprocess.run(["psql", "--quiet", *script, *owners], env=env, capture_output=True, text=True, check=True)
        assert ran.stdout.split() == ["recallq_service"]

        workers = [host.processes[name] for name, service in host.services.items() if "worker" in service["command"]]
        for worker in workers:
            worker.ask_to_stop()
        for worker in workers:
            worker.wait_or_kill(60)
        assert [worker.exit_code for worker in workers] == [0] * len(QUEUES)
