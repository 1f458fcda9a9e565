import json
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
from tests.memory import erase, purged
from tests.provider import KEY, Provider
from tests.service import Service, cited, ok, problem
from tests.stack import Stack, wait_for

GRAPH_BUDGET_MS = 3000
NOTES = [{"id": "car", "text": "The car stands outside."}, {"id": "doctor", "text": "A doctor visits on Mondays."}]


@pytest.fixture(scope="module")
def running_provider():
    with Provider() as running:
        yield running


@pytest.fixture
def provider(running_provider):
    running_provider.reset()
    yield running_provider
    running_provider.open.set()


@pytest.fixture(scope="module")
def stack(running_provider):
    hosted = {"url": running_provider.url, "model": "bag", "dimension": 64, "key_env": "PROVIDER_KEY"}
    # With a floor given, the provider gets no calls to measure one, and the tests can count the rest.
    measured, hosted = hosted, hosted | {"min_similarity": 0.2}
    local = {"onnx": "Xenova/all-MiniLM-L6-v2", "file": "onnx/model_quantized.onnx"}
    models = {
        "hosted": hosted,
        "measured": measured,
        "shortened": hosted | {"dimension": 48, "send_dimension": True},
        "mistaken": hosted | {"dimension": 100},
        "prefixed": local | {"dimension": 384, "query_prefix": "query: ", "passage_prefix": "passage: "},
    }
    env = {
        "RECALLQ_MODELS": json.dumps(models),
        "PROVIDER_KEY": KEY,
        "RECALLQ_GRAPH_BUDGET_SECONDS": str(GRAPH_BUDGET_MS / 1000),
        "RECALLQ_VECTOR_INDEX_FROM": "150",
    }
    with Stack(env=env) as running:
        yield running
        assert KEY not in running.log_text()


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


@pytest.fixture
def hosted(service, provider):
    brain = service.new_brain(embedding="hosted")
    brain.add(*NOTES)
    provider.reset()
    return brain


def sql(stack, query, *params):
    with psycopg.connect(stack.database_url) as connection:
        cursor = connection.execute(query, params)
        return cursor.fetchall() if cursor.description else None


def choose(brain, model):
    return brain.service.patch(brain.path, json={"embedding": model})


def settled(brain):
    def state():
        found = ok(brain.get("embedding"))
        return found if not found["next"] or found["next"]["error"] else None

    return wait_for(state, "the change of model", interval=0.1)


def nearest(brain, query, **options):
    return cited(brain.recall(query, channels=["semantic"], **options))[0]


def stage(service, job, name):
    return next(stage for stage in ok(service.get(f"/v1/jobs/{job['id']}"))["stages"] if stage["name"] == name)


def test_a_floor_that_is_not_given_is_measured_once_for_the_fleet(service, provider, stack):
    for model in ("measured", "measured", "hosted", "prefixed"):
        service.new_brain(embedding=model).add(*NOTES)
    floors = {model["name"]: model["min_similarity"] for model in ok(service.get("/v1/models"))["items"]}
    assert floors["default"] == floors["hosted"] == 0.2 != floors["measured"]
    stored = sql(stack, "SELECT min_similarity FROM model_floors")
    assert sorted(stored) == sorted([(floors["measured"],), (floors["prefixed"],)])
    assert sum("hedgehogs" in text for text in provider.paid) == 1


def test_the_list_shows_no_endpoint_and_only_an_admin_chooses_from_it(hosted, provider):
    reader = hosted.as_token("writer")
    listed = reader.service.get("/v1/models")
    assert [model["name"] for model in ok(listed)["items"]] == [
        "default",
        "hosted",
        "measured",
        "shortened",
        "mistaken",
        "prefixed",
    ]
    assert not any(secret in listed.text for secret in (KEY, "PROVIDER_KEY", provider.url))
    assert problem(choose(reader, "default"))[0] == 403
    assert problem(choose(hosted, provider.url)) == (422, "invalid", "embedding")


def test_waiting_for_the_provider_is_not_charged_to_the_graph_budget(service, hosted, provider):
    provider.open.clear()
    job = ok(hosted.submit("automobile"))
    wait_for(lambda: stage(service, job, "semantic")["run_ms"] > GRAPH_BUDGET_MS, interval=0.2)
    provider.open.set()
    job = service.ended(job)
    assert (job["status"], cited(job["result"])[0], len(provider.calls)) == ("succeeded", "car", 1)


def test_a_query_and_its_history_are_embedded_in_one_call(hosted, provider):
    result = hosted.recall("where is it?", history=[{"role": "user", "content": "tell me about the automobile"}])
    assert cited(result)[0] == "car"
    assert [len(call["input"]) for call in provider.calls] == [2]


def test_a_failing_provider_fails_the_recall_after_one_call(hosted, provider):
    provider.script = [(500, {}, {})]
    error = ok(hosted.submit("automobile", wait=30))["error"]
    assert (error["code"], error["stage"], len(provider.calls)) == ("embedding_unavailable", "semantic", 1)


def test_a_stage_that_runs_again_uses_the_vector_that_it_bought(stack, service, hosted, provider):
    end_waiting = (
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE application_name = 'recallq-semantic' AND wait_event_type = 'Lock'"
    )
    with psycopg.connect(stack.database_url) as blocker:
        blocker.execute("LOCK vectors")
        job = ok(hosted.submit("physician", channels=["semantic"]))
        wait_for(lambda: sql(stack, end_waiting))
    job = service.ended(job)
    assert (cited(job["result"])[0], job["stages"][0]["attempts"], len(provider.calls)) == ("doctor", 2, 1)


def test_a_task_that_is_delivered_again_after_its_worker_died_does_not_pay_twice(stack, service, hosted, provider):
    provider.open.clear()
    job = ok(hosted.submit("physician", channels=["semantic"]))
    wait_for(lambda: provider.calls)
    stack.workers["semantic"].kill()
    provider.open.set()
    stack.workers["semantic"].start()
    assert (service.ended(job)["error"]["code"], len(provider.calls)) == ("embedding_interrupted", 1)
    stack.wait_until_ready()


def add_later(brain, *sources):
    return ok(brain.post("sources", {"sources": sources}))


def look(brain, job):
    return ok(brain.service.get(f"/v1/jobs/{job['id']}"))


def waiting(brain, job):
    return wait_for(lambda: look(brain, job)["waiting"], "the job to wait", interval=0.1)


def hurried(brain, job):
    brain.service.post(f"/v1/fleet/jobs/{job['id']}/retry")
    return brain.service.ended(job)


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


def refusing(word, status=400):
    return lambda texts: any(word in text for text in texts) and (status, {}, {})


def test_a_refused_text_names_its_source_and_lets_the_rest_go_on(service, hosted, provider):
    provider.answering = refusing("hemlock")
    sources = [{"id": f"n{n}", "text": f"Herb {'hemlock' if n == 17 else n} grows."} for n in range(50)]
    job = service.ended(add_later(hosted, *sources))
    assert (job["error"]["code"], job["error"]["field"]) == ("embedding_refused", "sources[17]")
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


def test_a_refused_text_does_not_stop_a_change_of_model(service, provider):
    brain = service.new_brain()
    brain.add(*NOTES, {"id": "herb", "text": "Brew hemlock."})
    provider.answering = refusing("hemlock")
    choose(brain, "hosted")
    assert (settled(brain)["name"], nearest(brain, "automobile")) == ("hosted", "car")
    wait_for(lambda: [cause["code"] for cause in ok(brain.get("status"))["waiting"]] == ["embedding_refused"])


def manual(sections):
    filler = " ".join(["Oil the hinges and wipe the frame."] * 35)
    return {"id": "manual", "text": "\n\n".join(f"# Part p{n}\n\n{filler}" for n in range(sections))}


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


def test_the_old_vectors_serve_until_the_new_are_whole(stack, service, provider):
    brain = service.new_brain()
    brain.add({"id": "car", "text": "The car is being repaired."})
    brain.add(*NOTES)
    provider.open.clear()
    assert ok(choose(brain, "hosted"))["embedding"] == "default"
    wait_for(lambda: provider.calls)
    brain.add({"id": "late", "text": "Parcels arrive at noon."})
    assert nearest(brain, "when do deliveries come?") == "late"
    assert ok(brain.get("embedding"))["next"]["name"] == "hosted"
    provider.open.set()
    assert settled(brain) == {"name": "hosted", "dimension": 64, "next": None}
    assert [nearest(brain, query) for query in ("parcels arrive", "physician visits")] == ["late", "doctor"]
    history = brain.recall("being repaired", channels=["semantic"], mode="history")["context"]["items"][0]
    assert history["text"] == "The car is being repaired."

    sql(stack, "UPDATE jobs SET due_at = now() WHERE kind = 'drop_space'")
    wait_for(lambda: not sql(stack, "SELECT FROM spaces WHERE replaced_at IS NOT NULL"))
    assert not sql(stack, "SELECT FROM vectors WHERE space_id NOT IN (SELECT id FROM spaces)")


def test_a_large_brain_changes_its_dimension_and_has_its_index_before_the_swap(stack, hosted):
    hosted.add(*({"id": f"n{number}", "text": f"Ledger line {number}."} for number in range(200)))
    choose(hosted, "shortened")
    assert settled(hosted)["dimension"] == 48
    vectors = "SELECT count(*) FROM vectors WHERE space_id = s.id"
    space = f"SELECT indexed, ({vectors}) FROM spaces s JOIN brains b ON b.space_id = s.id WHERE name = %s"
    assert sql(stack, space, hosted.name) == [(True, 202)]
    assert nearest(hosted, "a physician visits on Mondays") == "doctor"


def test_a_change_to_a_wrong_dimension_stops_and_says_why_while_the_brain_goes_on(hosted):
    choose(hosted, "mistaken")
    assert settled(hosted)["next"]["error"]["code"] == "embedding_wrong_dimension"
    assert nearest(hosted, "automobile") == "car"
    choose(hosted, "hosted")
    assert ok(hosted.get("embedding"))["next"] is None


def test_the_last_choice_stands_and_may_be_another_local_model(hosted, provider):
    provider.open.clear()
    for model in ("shortened", "prefixed", "shortened", "prefixed"):
        ok(choose(hosted, model))
    provider.open.set()
    assert settled(hosted)["name"] == "prefixed"
    assert nearest(hosted, "medical appointment") == "doctor"


def test_a_brain_whose_model_is_taken_off_the_list_keeps_its_other_channels(stack, hosted):
    sql(stack, "UPDATE spaces SET model = 'gone' WHERE id = (SELECT space_id FROM brains WHERE name = %s)", hosted.name)
    assert cited(hosted.recall("car", channels=["lexical"])) == ["car"]
    assert ok(hosted.submit("car", wait=30))["error"]["code"] == "embedding_unlisted"
    choose(hosted, "hosted")
    assert settled(hosted)["name"] == "hosted"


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
