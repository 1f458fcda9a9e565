from tests.service import cited, ok
from tests.stack import wait_for

NOTES = [
    {"id": "haus", "text": "Die Häuser am Fluss werden im Frühling gestrichen."},
    {"id": "rad", "text": "Fahrräder stehen hinter dem Lager."},
]


def found(brain, query):
    return cited(brain.recall(query, channels=["lexical"]))


def test_a_brain_stems_in_its_own_language(service):
    brain = service.new_brain(language="german")
    brain.add(*NOTES)
    assert (found(brain, "Haus"), found(brain, "Fahrrad")) == (["haus"], ["rad"])


def test_a_new_language_takes_effect_on_what_the_brain_already_holds(service, brain):
    brain.add(*NOTES)
    assert found(brain, "Haus") == []
    ok(service.patch(brain.path, json={"language": "german"}))
    wait_for(lambda: ok(service.get(brain.path))["language"] == "german", "the rebuild", interval=0.1)
    assert found(brain, "Haus") == ["haus"]
