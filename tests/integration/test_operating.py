"""The commands and procedures of docs/deployment.md, as an operator follows them."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psycopg
import pytest

from recallq.wire.queues import QUEUES
from recallq_deploy.programs import server_program
from tests.stack import Servers, Stack, Worker, clean_environment, free_port, wait_for

EVERYTHING = [Worker("old", QUEUES)]


@pytest.fixture(scope="module")
def own_servers():
    with Servers() as servers:
        yield servers


def recallq(*arguments, **settings):
    env = clean_environment() | {f"RECALLQ_{name.upper()}": value for name, value in settings.items()}
    argv = [Path(sys.executable).with_name("recallq"), *arguments]
    ended = subprocess.run(argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert "Traceback" not in ended.stdout
    return ended.returncode, ended.stdout


def call(stack, path, body, method="POST", **headers):
    headers["Authorization"] = f"Bearer {stack.token}"
    url = f"{stack.url}/v1/brains/harbour{path}"
    return httpx.request(method, url, json=body, headers=headers, timeout=70).raise_for_status().json()


def write(stack, text):
    call(stack, "", {}, "PUT")
    assert call(stack, "/sources?wait=60", {"sources": [{"id": "ferry", "text": text}]})["status"] == "succeeded"


def recalled(stack, **headers):
    job = call(stack, "/recalls?wait=60", {"query": "when does the ferry leave?"}, **headers)
    assert job["status"] == "succeeded", job["error"]
    return [item["text"] for item in job["result"]["context"]["items"]]


def test_bad_settings_are_named_and_their_values_never_shown():
    status, said = recallq("serve", admin_token="hunter2")
    assert status == 1
    assert all(name in said for name in ("RECALLQ_DATABASE_URL", "RECALLQ_REDIS_URL", "RECALLQ_ADMIN_TOKEN"))
    assert "hunter2" not in said
    status, said = recallq("migrate", database_url="postgresql://me:hunter2%zz@127.0.0.1/db")
    assert (status, "Percent-encode" in said, "hunter2" in said) == (1, True, False)


def test_an_unknown_queue_is_refused_with_the_real_ones():
    status, said = recallq("worker", "--queues", "graph,marge")
    assert status == 1
    assert "no queue marge" in said
    assert "merge" in said


def test_doctor_names_each_fault_and_migrate_mends_the_schema(own_servers):
    settings = {"database_url": own_servers.create_database(), "redis_url": f"redis://127.0.0.1:{free_port()}"}
    status, said = recallq("doctor", **settings)
    assert status == 1
    assert "Run `recallq migrate`" in said
    assert "RECALLQ_REDIS_URL is right" in said

    assert "Applied 0001" in recallq("migrate", **settings)[1]
    status, said = recallq("doctor", **settings | {"redis_url": own_servers.redis_url})
    assert status == 1
    assert "up to date" in said
    assert "Start `recallq worker --queues lexical,semantic,graph,merge,ingest`" in said


def test_a_user_who_may_not_create_the_extension_is_told_whom_to_ask(own_servers):
    url = own_servers.create_database()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE plain LOGIN; ALTER DATABASE {connection.info.dbname} OWNER TO plain")
        status, said = recallq("migrate", database_url=url.replace("recallq@", "plain@"))
        assert (status, "Have a superuser run `CREATE EXTENSION vector`" in said) == (1, True)
        connection.execute("CREATE EXTENSION vector")
    assert recallq("migrate", database_url=url.replace("recallq@", "plain@"))[0] == 0


def test_workers_are_replaced_unnoticed_and_a_dump_restores_to_the_same_answers(own_servers, tmp_path):
    dump, restored = tmp_path / "recallq.dump", own_servers.create_database()
    with Stack(servers=own_servers, workers=EVERYTHING) as stack, ThreadPoolExecutor() as pool:
        write(stack, "The ferry leaves at noon.")
        call(stack, "/sources?wait=60", {"sources": [{"id": "gone", "text": "The ferry leaves early for Ana."}]})
        subprocess.run([server_program("pg_dump"), "-Fc", "-f", dump, "-d", stack.database_url], check=True)
        assert recallq("erase", "source", "gone", "--yes", "--brain=harbour", url=stack.url, token=stack.token)[0] == 0
        assert recallq("erase", "log", tmp_path / "log", url=stack.url, token=stack.token)[0] == 0
        assert "source" in recallq("erase", "log", url=stack.url, token=stack.token)[1]
        write(stack, "The ferry leaves at dusk.")

        replaced = threading.Event()

        def keep_recalling():
            while not replaced.wait(0.05):
                assert recalled(stack, **{"Cache-Control": "no-cache"}) == ["The ferry leaves at dusk."]

        caller = pool.submit(keep_recalling)
        try:
            stack.add_worker(Worker("new", QUEUES), {"RECALLQ_ALIVE_FILE": str(tmp_path / "alive")})
            wait_for((tmp_path / "alive").exists, "the new worker", 120)
            stack.workers["old"].stop(60)
        finally:
            replaced.set()
        caller.result()
        assert stack.workers["old"].exit_code == 0
        assert recalled(stack) == ["The ferry leaves at dusk."]

    options = ["--no-owner", "--no-privileges", "--no-comments", "--exit-on-error"]
    subprocess.run([server_program("pg_restore"), *options, "-d", restored, dump], check=True)
    for said in ("(1 source)", "(none applied)"):
        assert said in recallq("migrate", "--erasures", tmp_path / "log", database_url=restored)[1]
    with Stack(servers=own_servers, workers=EVERYTHING, env={"RECALLQ_DATABASE_URL": restored}) as stack:
        assert recalled(stack) == ["The ferry leaves at noon."]
        write(stack, "The ferry leaves at dawn.")
        assert recalled(stack) == ["The ferry leaves at dawn."]
