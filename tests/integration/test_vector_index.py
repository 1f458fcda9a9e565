"""A space with an approximate index answers as an exact scan does, whatever the filter keeps."""

import psycopg

from recallq_shared.jobs import durable
from tests.service import cited
from tests.stack import wait_for

TRADES = ["baker", "welder", "pilot", "nurse", "farmer", "judge", "tailor", "miner", "chemist", "sailor"]
PLACES = ["harbour", "valley", "capital", "desert", "island", "forest", "suburb", "border", "market", "glacier"]


def test_an_indexed_space_finds_what_an_exact_scan_found(stack, brain):
    brain.add(
        *(
            {"id": f"{trade}-{place}-{year}", "text": f"A {trade} moved to the {place} in {year}.", "metadata": labels}
            for trade in TRADES
            for place in PLACES
            for year in range(1990, 1998)
            for labels in [{"most": year > 1990, "few": (trade, year) == ("miner", 1993)}]
        )
    )

    def answers():
        options = {
            "channels": ["semantic"],
            "limit": 5,
            "semantic_min_similarity": -1,
            "headers": {"Cache-Control": "no-cache"},
        }
        filters = [{}, {"most": True}, {"few": True}]
        return [cited(brain.recall("a sailor on an island", metadata=kept, **options)) for kept in filters]

    exact = answers()
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        brain_id, space = connection.execute("SELECT id, space_id FROM brains WHERE name = %s", [brain.name]).fetchone()
        durable.create(connection, brain_id, "index_vectors", {"space": space})
        wait_for(lambda: connection.execute("SELECT indexed FROM spaces WHERE id = %s", [space]).fetchone()[0])
        assert answers() == exact
        assert all(len(answer) == 5 for answer in exact)
        scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = %s"
        wait_for(
            lambda: answers() and connection.execute(scans, [f"vectors_of_space_{space}"]).fetchone()[0], interval=0.5
        )
