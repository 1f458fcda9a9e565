"""The list of models, and changing a brain from one to another."""

from tests.integration.embedding.conftest import NOTES, nearest, refusing, sql
from tests.provider import KEY
from tests.service import cited, ok, problem
from tests.stack import wait_for


def choose(brain, model):
    return brain.service.patch(brain.path, json={"embedding": model})


def settled(brain):
    def state():
        found = ok(brain.get("embedding"))
        return found if not found["next"] or found["next"]["error"] else None

    return wait_for(state, "the change of model", interval=0.1)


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
        "multilingual",
        "hosted",
        "measured",
        "shortened",
        "mistaken",
        "prefixed",
    ]
    assert not any(secret in listed.text for secret in (KEY, "PROVIDER_KEY", provider.url))
    assert problem(choose(reader, "default"))[0] == 403
    assert problem(choose(hosted, provider.url)) == (422, "invalid", "embedding")


def test_a_refused_text_does_not_stop_a_change_of_model(service, provider):
    brain = service.new_brain()
    brain.add(*NOTES, {"id": "herb", "text": "Brew hemlock."})
    provider.answering = refusing("hemlock")
    choose(brain, "hosted")
    assert (settled(brain)["name"], nearest(brain, "automobile")) == ("hosted", "car")
    wait_for(lambda: [cause["code"] for cause in ok(brain.get("status"))["waiting"]] == ["embedding_refused"])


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
    assert settled(brain) == {"name": "hosted", "dimension": 64, "next": None, "reason": None}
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
