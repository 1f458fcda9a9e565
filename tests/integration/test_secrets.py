"""What a process is given, and what PostgreSQL is let log."""

import json
import secrets

import psycopg
from psycopg.conninfo import make_conninfo

from recallq_deploy import doctor
from recallq_deploy.services import Worker, api_command, worker_command
from recallq_shared.storage.database import connect


def test_a_process_gets_only_the_secrets_that_it_uses():
    keys = {"RECALLQ_MODELS": "EMBED", "RECALLQ_CHAT_MODELS": "CHAT", "RECALLQ_RERANKERS": "RERANK"}
    held = dict.fromkeys(
        [*keys.values(), "RECALLQ_ADMIN_TOKEN", "RECALLQ_OIDC_CLIENT_SECRET", "RECALLQ_TOKEN"], "secret"
    )
    env = held | {listing: json.dumps([{"key_env": key}]) for listing, key in keys.items()}

    def given(*queues):
        return worker_command(Worker("one", queues), env).env.keys() & held

    assert api_command("127.0.0.1", 0, env).env.keys() & held == {"RECALLQ_ADMIN_TOKEN", "RECALLQ_OIDC_CLIENT_SECRET"}
    assert given("lexical", "graph", "merge") == set()
    assert given("semantic", "rerank") == {"EMBED", "RERANK"}
    assert given("ingest") == {"EMBED", "CHAT"}


def test_a_session_stops_the_logging_of_statements_and_doctor_fails_where_it_may_not(servers):
    url, role = servers.create_database(), f"r{secrets.token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {admin.info.dbname} SET log_statement = 'all'; CREATE ROLE {role} LOGIN")
        url = make_conninfo(url, user=role)

        def failures():
            return [found.message for found in doctor._database(url) if "log_statement" in found.message]

        assert f"ALTER ROLE {role} SET log_statement = 'none'" in failures()[0]
        admin.execute(f"GRANT SET ON PARAMETER log_statement TO {role}")
        assert not failures()
    with connect(url, "test") as connection:
        assert connection.execute("SHOW log_statement").fetchone() == ("none",)
