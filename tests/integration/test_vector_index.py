"""The search of vectors gives one answer, from a worker's exact or compact vectors, a scan or an approximate index."""

from contextlib import contextmanager

import psycopg
import pytest

from recallq_shared.jobs import durable
from recallq_shared.storage.changes import changing
from tests.memory import erase
from tests.service import Service, cited, ok
from tests.stack import Stack, Worker, wait_for

TRADES = ["baker", "welder", "pilot", "nurse", "farmer", "judge", "tailor", "miner", "chemist", "sailor"]
PLACES = ["harbour", "valley", "capital", "desert", "island", "forest", "suburb", "border", "market", "glacier"]
FILTERS = [{}, {"most": True}, {"few": True}]
WORKER = Worker("all", ("lexical", "semantic", "graph", "merge", "ingest"))
SEMANTIC = {"channels": ["semantic"], "semantic_min_similarity": -1, "headers": {"Cache-Control": "no-cache"}}


@pytest.fixture(scope="module")
def stack():
    with Stack(workers=[WORKER]) as running:
        yield running


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


def restart(stack, **env):
    stack.workers["all"].stop()
    stack.add_worker(WORKER, env=env)
    stack.wait_until_ready()


@contextmanager
def without_a_vector(connection, source):
    """As while a source waits for the model."""
    query = "SELECT brain_id, id, digest FROM items WHERE source_key = %s"
    [(brain_id, item, digest)] = connection.execute(query, [source])
    [row] = connection.execute("DELETE FROM vectors WHERE digest = %s RETURNING space_id, digest, embedding", [digest])
    yield
    with changing(connection, brain_id) as change:
        connection.execute("INSERT INTO vectors (space_id, digest, embedding) VALUES (%s, %s, %s)", row)
        change.touch([item])


def test_a_worker_a_scan_and_an_index_find_the_same(stack, service, brain):
    brain.add(
        *(
            {"id": f"{trade}-{place}-{year}", "text": f"A {trade} moved to the {place} in {year}.", "metadata": labels}
            for trade in TRADES
            for place in PLACES
            for year in range(1990, 1998)
            for labels in [{"most": year > 1990, "few": (trade, year) == ("miner", 1993)}]
        )
    )
    # So many are equal that their keys must decide which are found.
    brain.add(*({"id": f"copy-{n}", "text": "The ferry leaves at noon."} for n in range(324)))

    def answers():
        found = [brain.recall("a sailor on an island", metadata=kept, limit=5, **SEMANTIC) for kept in FILTERS]
        return [cited(result) for result in found]

    def copy_found():
        return cited(brain.recall("when is the ferry?", limit=1, **SEMANTIC))

    def lighthouse_found():
        return cited(brain.recall("Lighthouse 7 was painted.", limit=1, **SEMANTIC))

    in_worker, copy = answers(), copy_found()
    assert all(len(answer) == 5 for answer in in_worker)
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        with connection.transaction():
            connection.execute("LOCK TABLE vectors")
            assert len(cited(brain.recall("a nurse in a forest", deadline_seconds=10, **SEMANTIC))) == 10

        # This has room for the brain's compact vectors, and not for its exact ones.
        restart(stack, RECALLQ_MIRROR_MB="3")
        assert (answers(), copy_found()) == (in_worker, copy)
        brain.add(*({"id": f"late-{n}", "text": f"Lighthouse {n} was painted."} for n in range(700)))
        with without_a_vector(connection, "late-7"):
            assert lighthouse_found() != ["late-7"]
        assert lighthouse_found() == ["late-7"]
        ok(erase(brain, "sources", "late-7"))
        assert lighthouse_found() not in (["late-7"], [])

        restart(stack, RECALLQ_MIRROR_MB="1")
        assert (answers(), copy_found()) == (in_worker, copy)

        brain_id, space = connection.execute("SELECT id, space_id FROM brains WHERE name = %s", [brain.name]).fetchone()
        durable.create(connection, brain_id, "index_vectors", {"space": space})
        wait_for(lambda: connection.execute("SELECT indexed FROM spaces WHERE id = %s", [space]).fetchone()[0])
        assert answers() == in_worker
        scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = %s"
        wait_for(
            lambda: answers() and connection.execute(scans, [f"vectors_of_space_{space}"]).fetchone()[0], interval=0.5
        )
