"""Brains that follow their text's language, on the real multilingual model."""

from pathlib import Path

import psycopg
import pytest
from huggingface_hub import snapshot_download

from recallq_shared.models import ENGLISH as ENGLISH_MODEL
from tests.languages import CHINESE, ENGLISH, GERMAN
from tests.service import Brain, Service, cited, ok, problem
from tests.stack import Stack, wait_for

DETECTS = {"RECALLQ_DETECT_LANGUAGES": "true"}


@pytest.fixture(scope="module")
def stack():
    with Stack(env=DETECTS) as running:
        yield running


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


def notes(name, texts):
    return [{"id": f"{name}{number}", "text": text} for number, text in enumerate(texts)]


def sql(stack, query, *params):
    with psycopg.connect(stack.database_url) as connection:
        return connection.execute(query, params).fetchone()


def settled(brain):
    """Its language and its model, once its status shows no work on either."""
    changing = {"detect_languages", "rebuild", "reembed"}
    wait_for(lambda: not changing & ok(brain.get("status"))["background"].keys(), "the change", 120, interval=0.2)
    shown = ok(brain.service.get(brain.path))
    return shown["language"], shown["embedding"]


def copy_of(brain):
    copy = Brain(brain.service, f"{brain.name}-copy")
    archive = brain.get("export").content
    brain.service.result(brain.service.post(f"{copy.path}/import?wait=30", content=archive))
    return copy


def test_an_english_brain_stays_as_it_is(brain):
    brain.add(*notes("en", ENGLISH), *notes("de", GERMAN[:2]))
    assert settled(brain) == ("english", "default")
    assert ok(brain.get("status"))["embedding_reason"] is None


def test_a_brain_moves_by_itself_and_then_answers_in_any_language(brain):
    brain.add(*notes("en", ENGLISH))
    assert settled(brain) == ("english", "default")
    brain.add(*notes("de", GERMAN), *notes("zh", CHINESE))
    assert settled(brain) == ("chinese+german+english", "multilingual")
    assert "not English" in ok(brain.get("status"))["embedding_reason"]

    assert cited(brain.recall("Fahrrad", channels=["lexical"])) == ["de1"]
    assert cited(brain.recall("Welches Instrument spielt mein Kind?"))[0] == "de4"
    across = brain.recall("When does my passport expire?")
    assert (across["status"], cited(across)[0]) == ("results", "zh0")
    assert across["support"] > 0.5
    assert brain.recall("Сколько спутников у Юпитера?")["support"] < across["support"] - 0.15

    copy = copy_of(brain)
    assert settled(copy) == ("chinese+german+english", "multilingual")
    assert "not English" in ok(copy.get("status"))["embedding_reason"]


def test_an_unrelated_question_in_another_language_is_more_likely_unanswered_than_not(brain):
    brain.add(*notes("en", ENGLISH), *notes("de", GERMAN), *notes("zh", CHINESE))
    settled(brain)
    assert brain.recall("Сколько спутников у Юпитера?")["support"] < 0.5


def test_an_admin_s_choice_of_the_defaults_stands_in_a_copy_too(service):
    brain = service.new_brain(embedding="default")
    ok(service.patch(brain.path, json={"language": "english"}))
    brain.add(*notes("de", GERMAN))
    assert settled(brain) == settled(copy_of(brain)) == ("english", "default")


def test_the_built_in_model_does_not_stand_in_for_an_operator_s_of_the_same_name(stack, service):
    brain = service.new_brain(embedding="multilingual")
    brain.add(*notes("en", ENGLISH[:2]))
    mark = "UPDATE spaces SET needs_entry = true WHERE id = (SELECT space_id FROM brains WHERE name = %s) RETURNING id"
    sql(stack, mark, brain.name)
    assert service.ended(ok(brain.submit("key", wait=30)))["error"]["code"] == "embedding_unlisted"
    refused = service.post(f"{brain.path}-copy/import", content=brain.get("export").content)
    assert problem(refused)[:2] == (422, "embedding_unlisted")

    ok(service.patch(brain.path, json={"embedding": "multilingual"}))
    assert settled(brain) == ("english", "multilingual")
    assert cited(brain.recall("Wo ist der Ersatzschlüssel?"))[0] == "en1"


def test_with_no_network_the_move_waits_and_says_so_while_the_brain_serves(tmp_path):
    folder = Path(
        snapshot_download(ENGLISH_MODEL.onnx, allow_patterns=[ENGLISH_MODEL.file], local_files_only=True)
    ).parents[1]
    (tmp_path / folder.name).symlink_to(folder)
    offline = DETECTS | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    with Stack(env=offline) as stack, Service(stack.url, stack.token) as service:
        brain = service.new_brain()
        brain.add(*notes("de", GERMAN))
        wait_for(lambda: ok(brain.get("status"))["waiting"], "the first try")
        status = ok(brain.get("status"))
        assert "is moving" in status["embedding_reason"]
        assert "huggingface.co" in status["waiting"][0]["detail"]
        brain.add({"id": "more", "text": "Der Schornsteinfeger kommt am Montag."})
        assert cited(brain.recall("Schornsteinfeger"))[0] == "more"

        ok(service.patch(brain.path, json={"embedding": "default"}))
        assert ok(brain.get("embedding")) == {"name": "default", "dimension": 384, "next": None, "reason": None}
