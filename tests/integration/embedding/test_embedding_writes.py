"""Writes whose vectors come from a service that is slow, down or refusing."""

import threading
from datetime import datetime, timedelta

import psycopg
import pytest
import redis

from recallq_shared.jobs.broker import key
from recallq_workers.embedding.batches import PROBE
from recallq_workers.jobs.scheduler import SERVICE_THREADS
from recallq_workers.jobs.steps import MAX_ATTEMPTS
from recallq_workers.jobs.sweeps import BACKLOG
from tests.integration.embedding.conftest import NOTES, nearest, refusing, sql
from tests.memory import erase, purged
from tests.service import cited, ok
from tests.stack import wait_for


def add_later(brain, *sources):
    return ok(brain.post("sources", {"sources": sources}))


def look(brain, job):
    return ok(brain.service.get(f"/v1/jobs/{job['id']}"))


def waiting(brain, job):
    return wait_for(lambda: look(brain, job)["waiting"], "the job to wait", interval=0.1)


def hurried(brain, job):
    brain.service.post(f"/v1/fleet/jobs/{job['id']}/retry")
    return brain.service.ended(job)


def manual(sections):
    filler = " ".join(["Oil the hinges and wipe the frame."] * 35)
    return {"id": "manual", "text": "\n\n".join(f"# Part p{n}\n\n{filler}" for n in range(sections))}


def test_a_hanging_service_holds_up_no_other_brain_and_no_words(stack, service, hosted, provider):
    provider.open.clear()
    jobs = [add_later(hosted, {"id": f"n{n}", "text": f"Lighthouse number {n}."}) for n in range(12)]
    wait_for(lambda: len(provider.calls) > 2)
    assert service.new_brain().append("chat", {"text": "Still here."})["outcome"] == "created"
    wait_for(lambda: len(cited(hosted.recall("lighthouse", channels=["lexical"], limit=20))) == len(jobs))
    assert hosted.recall("lighthouse", channels=["lexical"])["coverage"]["not_indexed"] == len(jobs)
    assert {look(hosted, job)["finished_at"] for job in jobs} == {None}
    assert ok(hosted.get("sources/n0"))["state"] == "indexing"
    with redis.Redis.from_url(stack.redis_url) as broker:
        wait_for(lambda: broker.llen(BACKLOG) >= len(jobs) - 2 * SERVICE_THREADS, "the backlog that KEDA reads")
    provider.open.set()
    assert {service.ended(job)["status"] for job in jobs} == {"succeeded"}
    assert hosted.recall("lighthouse", channels=["lexical"])["coverage"]["not_indexed"] == 0


def test_a_small_write_passes_a_bulk_load_of_its_own_brain(service, hosted, provider):
    released = threading.Event()
    provider.answering = lambda texts: "hinges" in texts[0] and not released.wait(120)
    jobs = [add_later(hosted, {**manual(40), "id": f"m{n}", "title": f"Manual {n}"}) for n in range(6)]
    wait_for(lambda: len(provider.calls) >= 4)
    hosted.append("chat", {"id": "m", "text": "Parcels arrive at noon."})
    assert nearest(hosted, "parcels arrive at noon") == "m"
    released.set()
    assert {service.ended(job)["status"] for job in jobs} == {"succeeded"}


def test_a_write_outwaits_an_outage_and_everybody_is_told_why(stack, service, hosted, provider):
    provider.answering = lambda texts: (503, {}, {})
    job = add_later(hosted, {"id": "late", "text": "Parcels arrive at noon."})
    assert waiting(hosted, job)["code"] == "embedding_unavailable"
    status, coverage = ok(hosted.get("status")), hosted.recall("parcels", channels=["lexical"])["coverage"]
    assert (status["not_indexed"], [cause["code"] for cause in status["waiting"]]) == (1, ["embedding_unavailable"])
    assert (coverage["not_indexed"], coverage["waiting"]) == (1, ["embedding_unavailable"])
    assert [outage["code"] for outage in ok(service.get("/v1/fleet"))["outages"]] == ["embedding_unavailable"]
    assert ok(service.get(f"/v1/fleet/jobs/{job['id']}"))["waiting"]["retry_at"]

    def tried_often():
        ok(service.post(f"/v1/fleet/jobs/{job['id']}/retry"))
        assert ok(service.get("/v1/fleet"))["outages"], "a retry does not hide the outage"
        return len(provider.calls) > MAX_ATTEMPTS

    wait_for(tried_often, interval=0.2)
    provider.answering = None
    ended = hurried(hosted, job)
    assert (ended["status"], ended["waiting"], nearest(hosted, "parcels arrive")) == ("succeeded", None, "late")
    wait_for(lambda: ok(hosted.get("status"))["waiting"] == [], interval=0.2)


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ((429, {"Retry-After": "55"}, {}), "embedding_unavailable"),
        ((429, {}, {"error": {"code": "insufficient_quota"}}), "embedding_quota"),
    ],
)
def test_a_long_pause_is_kept_and_no_finished_batch_is_paid_for_again(hosted, provider, answer, code):
    provider.answering = lambda texts: len(provider.calls) == 3 and answer
    job = add_later(hosted, manual(120))
    cause = waiting(hosted, job)
    assert (cause["code"], len(provider.calls)) == (code, 3)
    assert datetime.fromisoformat(cause["retry_at"]) - datetime.fromisoformat(job["submitted_at"]) > timedelta(
        seconds=54
    )
    ingest = next(queue for queue in ok(hosted.service.get("/v1/fleet"))["queues"] if queue["name"] == "ingest")
    assert (ingest["depth"], ingest["running"]) == (1, 0)
    earlier, later = (look(hosted, job)["stages"][0]["queue_wait_ms"] for _ in range(2))
    assert later > earlier
    assert (hurried(hosted, job)["status"], len(provider.paid), len(set(provider.paid))) == ("succeeded", 120, 120)


def test_vectors_that_could_not_be_stored_are_not_bought_again(stack, hosted, provider):
    end_waiting = "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE relation = 'vectors'::regclass AND NOT granted"
    with psycopg.connect(stack.database_url) as blocker:
        provider.open.clear()
        job = add_later(hosted, {"text": "Parcels arrive at noon."})
        wait_for(lambda: provider.calls)
        blocker.execute("LOCK vectors IN SHARE MODE")
        provider.open.set()
        wait_for(lambda: sql(stack, end_waiting))
    assert (hosted.service.ended(job)["status"], len(provider.calls)) == ("succeeded", 1)


def test_a_refused_text_names_its_source_and_lets_the_rest_go_on(service, hosted, provider):
    provider.answering = refusing("hemlock")
    sources = [{"id": f"n{n}", "text": f"Herb {'hemlock' if n == 17 else n} grows."} for n in range(50)]
    job = service.ended(add_later(hosted, *sources))
    assert (job["error"]["code"], job["error"]["field"]) == ("embedding_refused", "sources[17]")
    assert "`n17`" in ok(service.get(f"/v1/fleet/jobs/{job['id']}"))["error"]["detail"]
    assert job["error"]["detail"].endswith("Refused: `n17`.")
    paid = [text for text in provider.paid if text != PROBE]
    assert sorted(paid) == sorted(source["text"] for source in sources if source["id"] != "n17")
    found = hosted.recall("hemlock", channels=["lexical"])
    assert (cited(found), found["coverage"]["not_indexed"]) == (["n17"], 1)
    assert found["coverage"]["waiting"] == ["embedding_refused"]
    provider.answering = None
    assert hosted.add(sources[17])[0]["outcome"] == "unchanged"
    assert (ok(hosted.get("status"))["not_indexed"], provider.paid[-1]) == (0, "Herb hemlock grows.")


def test_a_refused_message_stops_no_later_append_and_its_name_is_erased_with_it(service, hosted, provider):
    provider.answering = refusing("hemlock")
    job = ok(hosted.post("sources/chat/messages?wait=30", {"messages": [{"id": "m1", "text": "Brew hemlock."}]}))
    assert service.ended(job)["error"]["detail"].endswith("Refused: `chat` (message `m1`).")
    provider.calls.clear()
    hosted.append("chat", {"id": "m2", "text": "Parcels arrive at noon."})
    assert len(provider.calls) == 1
    ok(erase(hosted, "sources", "chat"))
    assert "chat" not in look(hosted, job)["error"]["detail"]


def test_a_text_that_always_gets_500_is_found_out_and_its_file_is_named(stack, service, hosted, provider):
    provider.answering = refusing("hemlock", 500)
    files = [("file", (f"{herb}.md", f"Brew {herb}.")) for herb in ("hemlock", "mint")]
    job = ok(service.post(f"{hosted.path}/files", files=files))
    waiting(hosted, job)
    wait_for(lambda: sql(stack, "UPDATE jobs SET waits = 4 WHERE id = %s AND status = 'queued' RETURNING 1", job["id"]))
    reports = hurried(hosted, job)["result"]["files"]
    assert [(report["name"], len(report["warnings"])) for report in reports] == [("hemlock.md", 1), ("mint.md", 0)]


def test_a_wrong_key_is_told_at_once_and_the_vectors_follow_when_it_is_mended(service, hosted, provider):
    provider.answering = lambda texts: (401, {}, {})
    error = service.ended(add_later(hosted, {"id": "late", "text": "Parcels arrive at noon."}))["error"]
    assert (error["code"], "the key" in error["detail"]) == ("embedding_refused", True)
    provider.answering = None
    wait_for(lambda: not ok(hosted.get("status"))["not_indexed"], interval=0.2)
    assert nearest(hosted, "parcels arrive") == "late"
    dead = {"brain": hosted.name, "dead": True}
    wait_for(lambda: not ok(service.get("/v1/fleet/jobs", params=dead))["items"], "it to leave the dead", interval=0.2)


def test_a_large_source_is_embedded_over_several_steps_and_paid_for_once(stack, service, hosted, provider):
    job = service.ended(ok(hosted.post("sources", {"sources": [manual(900)]})))
    embedded = [text for call in provider.calls for text in call["input"]]
    assert (job["status"], len(embedded), len(set(embedded))) == ("succeeded", 900, 900)
    assert ok(hosted.get("status"))["not_indexed"] == 0
    assert hosted.recall("p7", channels=["lexical"])["context"]["items"][0]["source"]["heading"] == "Part p7"


def test_erasing_a_source_that_is_half_embedded_takes_its_vectors(stack, hosted, provider):
    provider.answering = lambda texts: provider.open.clear()
    job = ok(hosted.post("sources", {"sources": [manual(200)]}))
    wait_for(lambda: len(provider.calls) == 2)
    ok(erase(hosted, "sources", "manual"))
    purged(hosted)
    provider.answering = None
    provider.open.set()
    hosted.service.ended(job)
    vectors = "SELECT count(*) FROM vectors JOIN brains USING (space_id) WHERE name = %s"
    assert (sql(stack, vectors, hosted.name), len(provider.calls)) == ([(len(NOTES),)], 2)
    assert "manual" not in cited(hosted.recall("hinges", mode="history"))


def test_a_disk_too_full_to_record_a_failure_is_not_taken_for_a_dead_worker(stack, service):
    """The drill fills a real disk. Here triggers choose which statements find no room: all but the claim of a step."""
    brain = service.new_brain()
    sql(
        stack,
        """CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER no_room BEFORE INSERT ON items EXECUTE FUNCTION no_room();
        CREATE TRIGGER no_room BEFORE UPDATE OF waiting ON jobs EXECUTE FUNCTION no_room()""",
    )
    job = add_later(brain, {"id": "late", "text": "Parcels arrive at noon."})
    lapse = "UPDATE jobs SET due_at = now() WHERE id = %s RETURNING attempts"
    with redis.Redis.from_url(stack.redis_url) as broker:
        for _ in range(MAX_ATTEMPTS + 1):
            wait_for(lambda: broker.exists(key(f"unrecorded:{job['id']}")))
            [(tried,)] = sql(stack, lapse, job["id"])
            wait_for(lambda tried=tried: look(brain, job)["stages"][0]["attempts"] > tried)
    assert waiting(brain, job)["code"] == ok(service.get("/readyz"))["warning"] == "disk_full"
    assert [cause["code"] for cause in ok(brain.get("status"))["waiting"]] == ["disk_full"]
    sql(stack, "DROP FUNCTION no_room CASCADE")
    assert service.ended(job)["status"] == "succeeded"
