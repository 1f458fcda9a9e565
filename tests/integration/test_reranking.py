import json

import pytest
from onnx import TensorProto, helper

from recallq_workers.embedding.local import DEFAULT_FILE, DEFAULT_MODEL
from recallq_workers.embedding.model_files import model_folder
from tests.provider import KEY, Provider
from tests.service import Service, cited, ok, problem, used
from tests.stack import Stack, wait_for

NOTES = [
    {"id": "short", "text": "The boiler is serviced in May."},
    {"id": "long", "text": "Each spring a fitter from town comes round, and the boiler is serviced by her."},
]
QUESTION = "when is the boiler serviced?"


class Reranking(Provider):
    """It prefers the passage that speaks of a fitter, and answers as Cohere or TEI does."""

    def answer(self, path, authorization, call):
        self.calls.append(call)
        self.open.wait()
        if self.script:
            return self.script.pop(0)
        if (path, authorization) != ("/v1/rerank", f"Bearer {KEY}"):
            return 401, {}, {}
        scores = [0.9999 if "fitter" in text else 0.0001 for text in call.get("documents") or call["texts"]]
        name = "score" if "texts" in call else "relevance_score"
        listed = sorted(({"index": at, name: score} for at, score in enumerate(scores)), key=lambda each: -each[name])
        return 200, {}, listed if "texts" in call else {"results": listed, "usage": {"total_tokens": 31}}


def longest_wins(folder):
    """A cross-encoder whose score is the number of tokens in the passage."""
    graph = helper.make_graph(
        [
            helper.make_node("Cast", ["token_type_ids"], ["marks"], to=TensorProto.FLOAT),
            helper.make_node("ReduceSum", ["marks"], ["logits"]),
        ],
        "length",
        [helper.make_tensor_value_info("token_type_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 1])],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "tokenizer.json").symlink_to(model_folder(DEFAULT_MODEL, DEFAULT_FILE) / "tokenizer.json")
    return {"onnx": str(folder), "file": "model.onnx"}


@pytest.fixture(scope="module")
def reranking():
    with Reranking() as running:
        yield running


@pytest.fixture(scope="module")
def fleet(reranking, tmp_path_factory):
    hosted = {"url": reranking.url, "key_env": "RERANK_KEY"}
    listed = {
        "local": longest_wins(tmp_path_factory.mktemp("reranker")),
        "cohere": hosted | {"model": "rerank-v3.5"},
        "tei": hosted | {"api": "tei"},
        "missing": {"onnx": str(tmp_path_factory.mktemp("empty"))},
    }
    env = {"RECALLQ_RERANKERS": json.dumps(listed), "RERANK_KEY": KEY}
    with Stack(env=env) as stack, Service(stack.url, stack.token) as admin:
        yield admin


@pytest.fixture
def using(fleet, reranking):
    def new_brain(reranker):
        brain = fleet.new_brain(reranker=reranker)
        brain.add(*NOTES)
        return brain

    reranking.reset()
    yield new_brain
    reranking.open.set()


@pytest.mark.parametrize("reranker", ["local", "cohere", "tei"])
def test_a_reranker_is_used_only_when_asked_for_and_as_a_stage_of_its_own(fleet, using, reranker):
    brain = using(reranker)
    assert cited(brain.recall(QUESTION)) == ["short", "long"]
    job = fleet.ended(ok(brain.submit(QUESTION, wait=30, rerank=True, explain=True)))
    assert cited(job["result"]) == ["long", "short"]
    assert "rerank" in json.dumps(job["stages"])
    assert job["result"]["explain"][0]["signals"]["reranker"] > 0


def test_only_what_the_caller_may_see_is_sent_to_the_service(using, reranking):
    brain = using("cohere")
    brain.add({"id": "private", "text": "Bo's boiler is serviced in secret.", "scope": {"user_id": "bo"}})
    brain.recall(QUESTION, rerank=True, scope={"user_id": "ana"})
    [call] = reranking.calls
    assert (call["model"], sorted(call["documents"])) == ("rerank-v3.5", sorted(note["text"] for note in NOTES))


def test_a_bridge_survives_a_reranker_that_thinks_nothing_of_it(using):
    brain = using("tei")
    brain.add(
        {"id": "first", "text": "The Falcon pump was installed by a fitter, Noor Haddad."},
        {"id": "bridge", "text": "Noor Haddad is employed by Brightwater Systems."},
    )
    assert "bridge" in cited(brain.recall("who employs the installer of the Falcon pump?", rerank=True, limit=3))


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ((429, {}, {}), "reranker_unavailable"),
        ((401, {}, {}), "reranker_refused"),
        ((200, {}, {"results": [{"index": 0, "relevance_score": 1}]}), "reranker_bad_reply"),
    ],
)
def test_a_failing_service_fails_the_recall_after_one_call_or_makes_it_partial(fleet, using, reranking, answer, code):
    brain = using("cohere")
    reranking.script += [answer, answer]
    assert fleet.ended(ok(brain.submit(QUESTION, wait=30, rerank=True)))["error"]["code"] == code
    partial = brain.recall(QUESTION, rerank=True, on_channel_failure="partial")
    assert (cited(partial)[0], partial["coverage"]["reasons"], len(reranking.calls)) == (
        "short",
        [f"rerank: {code}"],
        2,
    )


def test_a_hanging_service_is_given_up_at_the_deadline(fleet, using, reranking):
    brain = using("cohere")
    reranking.open.clear()
    job = fleet.ended(ok(brain.submit(QUESTION, wait=30, rerank=True, deadline_seconds=1)))
    assert job["error"]["code"] in ("reranker_timeout", "deadline_exceeded")


def test_a_reranker_that_is_not_there_is_named(fleet, using, brain):
    assert problem(brain.submit(QUESTION, rerank=True)) == (422, "no_reranker", "rerank")
    assert problem(fleet.new_brain().submit(QUESTION, rerank=True)) == (422, "no_reranker", "rerank")
    assert problem(fleet.put("/v1/brains/other", json={"reranker": "unlisted"}))[::2] == (422, "reranker")
    job = fleet.ended(ok(using("missing").submit(QUESTION, wait=30, rerank=True)))
    assert job["error"]["code"] == "reranker_unavailable"


def test_the_tokens_that_the_service_reports_are_the_brains_usage(using):
    brain = using("cohere")
    brain.recall(QUESTION, rerank=True)
    assert wait_for(lambda: used(brain, "rerank_tokens"), "the count") == 31
