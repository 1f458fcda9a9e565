"""What a worker keeps from one recall to the next never changes an answer. `test_overtaken.py` adds a rewind."""

from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from msgspec.structs import replace

from recallq_shared.access.eligibility import ItemFilters, indexed
from recallq_shared.claims.revisions import view_of
from recallq_shared.storage.brains import read_brain_state
from recallq_workers.index.mirror import Mirror
from tests.histories import FRESH, History, answers, assert_alike
from tests.service import cited, ok
from tests.stack import wait_for


@pytest.mark.parametrize("seed", [1, 2])
def test_a_brain_asked_after_every_change_answers_like_one_asked_only_at_the_end(service, seed):
    warm, cold = service.new_brain(), service.new_brain()
    for brain in (warm, cold):
        (history := History(seed)).open(brain)
        for _ in history.steps(brain):
            if brain is warm:
                answers(brain)
    assert_alike(warm, cold)


def test_a_mirror_that_followed_every_change_counts_the_items_that_sql_does_at_each_epoch(stack, brain):
    with psycopg.connect(stack.database_url, autocommit=True) as connection:

        def rows(query, params):
            return connection.execute(query, params, binary=True).fetchall()

        def catch_up():
            state = read_brain_state(connection, brain_id)
            views.append(view_of(state, {}).caught_up(state))
            mirror.advance(rows, None, views[-1])

        [(brain_id, generation)] = rows("SELECT id, generation FROM brains WHERE name = %s", [brain.name])
        mirror, views, history = Mirror(brain_id, generation), [], History(3)
        history.open(brain)
        for _ in history.steps(brain):
            catch_up()
        catch_up()
        for view in (
            replace(view, filters=ItemFilters(mode=mode)) for view in views for mode in ("investigation", "history")
        ):
            rule, columns = indexed(view), mirror.columns
            counted = [(item, columns.length[item]) for item in columns.counted(view).nonzero()[0]]
            assert counted == rows(f"SELECT id, length FROM items i WHERE {rule.sql} ORDER BY id", rule.params) != []


def test_an_expiry_hides_a_source_from_a_mask_that_is_kept(stack, brain):
    expiry = datetime.now(UTC) + timedelta(hours=1)
    brain.add(
        {"id": "stays", "text": "The kayak is red."}, {"id": "goes", "text": "A kayak.", "expires_at": str(expiry)}
    )
    assert set(cited(brain.recall("kayak"))) == {"stays", "goes"}
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        [brain_id] = connection.execute("SELECT id FROM brains WHERE name = %s", [brain.name]).fetchone()
        with connection.transaction(), psycopg.connect(stack.database_url, autocommit=True) as other:
            # While the brain is locked nothing can purge the source, so no new epoch tells the workers.
            connection.execute("SELECT FROM brains WHERE id = %s FOR NO KEY UPDATE", [brain_id])
            other.execute("UPDATE sources SET expires_at = now() WHERE brain_id = %s AND key = 'goes'", [brain_id])
            other.execute("UPDATE expiries SET at = now() WHERE brain_id = %s", [brain_id])
            assert cited(brain.recall("kayak")) == ["stays"]


def test_a_worker_takes_the_following_stages_itself(brain):
    brain.add({"text": "The kayak is red."})

    def queue_waits():
        job = ok(brain.submit("kayak", wait=30, channels=["lexical", "graph"], **FRESH))
        assert [(stage["status"], stage["attempts"]) for stage in job["stages"]] == [("succeeded", 1)] * 3
        return [stage["queue_wait_ms"] for stage in job["stages"]]

    # It does so only while it has no other task.
    wait_for(lambda: queue_waits()[1:] == [0, 0], timeout=10)
