"""What a worker keeps from one recall to the next never changes an answer."""

import random
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from tests.service import ALL_USERS, cited, ok
from tests.stack import wait_for

THINGS = ["kayak", "violin", "passport", "ladder", "telescope", "bicycle", "stove", "hammock"]
PEOPLE = ["Ines Calder", "Tomas Brandt", "Noor Haddad"]
USERS = ["ada", "ben"]
FRESH = {"headers": {"Cache-Control": "no-cache"}}


def writes(rng, count):
    """Each takes a brain. Most append; the others edit what earlier ones wrote."""
    said = {user: [] for user in USERS}

    def message(number):
        text = f"I lent the {rng.choice(THINGS)} to {rng.choice(PEOPLE)}, with the {rng.choice(THINGS)} ({number})."
        return {"id": f"m{number}", "speaker": "user", "text": text, "occurred_at": f"2025-03-01T10:{number % 60:02}Z"}

    for number in range(count):
        user, kind = rng.choice(USERS), rng.random()
        scope, messages = {"user_id": user}, said[user]
        if kind < 0.7 or len(messages) < 6:
            messages += (added := [message(2 * number), message(2 * number + 1)])
            yield lambda brain, user=user, scope=scope, added=added: brain.append(user, *added, scope=scope)
        elif kind < 0.85:
            messages[rng.randrange(len(messages))] = message(2 * number)
            source = {"id": user, "scope": scope, "messages": list(messages)}
            yield lambda brain, source=source: brain.add(source)
        else:
            source = {"id": "shared", "text": f"{rng.choice(PEOPLE)} mends every {rng.choice(THINGS)}.", **ALL_USERS}
            yield lambda brain, source=source: brain.add(source)


def answers(brain):
    asked = [(f"who has my {thing}?", user) for thing, user in zip(THINGS, USERS, strict=False)]
    results = [brain.recall(query, scope={"user_id": user}, explain=True, **FRESH) for query, user in asked]
    return [
        (result["context"]["items"], [(row["id"], row["score"]) for row in result["explain"]]) for result in results
    ]


@pytest.mark.parametrize("seed", [1, 2])
def test_a_brain_asked_after_every_write_answers_like_one_asked_only_at_the_end(service, seed):
    warm, cold = service.new_brain(), service.new_brain()
    for write in writes(random.Random(seed), 16):
        write(warm)
        write(cold)
        last = answers(warm)
    for (items, scores), (cold_items, cold_scores) in zip(last, answers(cold), strict=True):
        assert items == cold_items != []
        assert dict(scores) == pytest.approx(dict(cold_scores), abs=1e-3)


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
