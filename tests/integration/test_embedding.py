import json

import psycopg
import pytest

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
    local = {"onnx": "Xenova/all-MiniLM-L6-v2", "file": "onnx/model_quantized.onnx"}
    models = {
        "hosted": hosted,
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


def test_the_list_shows_no_endpoint_and_only_an_admin_chooses_from_it(hosted, provider):
    reader = hosted.as_token("writer")
    listed = reader.service.get("/v1/models")
    assert [model["name"] for model in ok(listed)["items"]] == [
        "default",
        "hosted",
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


def manual(sections):
    filler = " ".join(["Oil the hinges and wipe the frame."] * 35)
    return {"id": "manual", "text": "\n\n".join(f"# Part p{n}\n\n{filler}" for n in range(sections))}


def test_a_large_source_is_embedded_over_several_steps_and_paid_for_once(stack, service, hosted, provider):
    job = service.ended(ok(hosted.post("sources", {"sources": [manual(900)]})))
    embedded = [text for call in provider.calls for text in call["input"]]
    assert (job["status"], len(embedded), len(set(embedded))) == ("succeeded", 900, 900)
    # Each step raises `lease` when it begins, and again if another must follow.
    assert sql(stack, "SELECT lease FROM jobs WHERE id = %s", job["id"]) == [(5,)]
    assert sql(stack, "SELECT 1 FROM draft_vectors") == []
    assert hosted.recall("p7", channels=["lexical"])["context"]["items"][0]["source"]["heading"] == "Part p7"


def test_erasing_a_source_that_is_half_embedded_takes_its_vectors(stack, hosted):
    ok(hosted.post("sources", {"sources": [manual(2000)]}))
    wait_for(lambda: sql(stack, "SELECT 1 FROM draft_vectors LIMIT 1"))
    ok(erase(hosted, "sources", "manual"))
    purged(hosted)
    assert sql(stack, "SELECT 1 FROM draft_vectors") == []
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
