import json

import numpy as np
import pytest

from recallq_shared.models import Remote, parse_models
from recallq_shared.problems import ProblemError
from recallq_workers.embedding.remote import RemoteModel
from tests.provider import KEY, Provider, vector


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("PROVIDER_KEY", KEY)
    with Provider() as running:
        yield running


def model(provider, **settings):
    listed = Remote(name="hosted", url=provider.url, model="m", dimension=64, key_env="PROVIDER_KEY", **settings)
    return RemoteModel(listed, 64)


def failure(call, *arguments):
    with pytest.raises(ProblemError) as caught:
        call(*arguments)
    return caught.value


def test_vectors_are_of_unit_length_and_in_the_order_of_their_texts(provider):
    texts = [f"word{number}" for number in range(5)]
    wanted = np.array([vector(text, 64) for text in texts])
    got = model(provider, max_batch=2).embed(texts)
    assert np.allclose(got, wanted / np.linalg.norm(wanted, axis=1, keepdims=True))
    assert [len(call["input"]) for call in provider.calls] == [2, 2, 1]
    assert "dimensions" not in provider.calls[0]


def test_no_call_passes_a_limit_and_no_part_of_a_text_is_left_out(provider):
    text = "Zürich " * 100 + "東京" * 100
    got = model(provider, max_tokens=128, max_batch_tokens=300, passage_prefix="p: ").embed([text, "short"])
    sent = [part for call in provider.calls for part in call["input"]]
    assert got.shape == (2, 64)
    assert "".join(part.removeprefix("p: ") for part in sent) == text + "short"
    assert max(len(part.encode()) for part in sent) <= 128
    assert max(len("".join(call["input"]).encode()) for call in provider.calls) <= 300


def test_an_empty_account_is_told_from_a_rate_limit(provider):
    provider.script = [(429, {}, {"error": {"code": code}}) for code in ("insufficient_quota", "rate_limit_exceeded")]
    quota, rate = (failure(model(provider).embed, ["text"]) for _ in range(2))
    assert (quota.code, rate.code, len(provider.calls)) == ("embedding_quota", "embedding_unavailable", 2)
    assert "billing" in quota.detail


@pytest.mark.parametrize(("header", "seconds"), [("90", 90), ("Fri, 01 Jan 2100 00:00:00 GMT", 3600)])
def test_a_pause_is_left_to_the_job(provider, header, seconds):
    provider.script = [(429, {"Retry-After": header}, {})]
    assert failure(model(provider).embed, ["text"]).retry_after == seconds
    assert len(provider.calls) == 1


def test_a_query_is_never_tried_again(provider):
    provider.script = [(503, {}, {})]
    assert failure(model(provider).embed_queries, ["text"], 30).code == "embedding_unavailable"
    assert len(provider.calls) == 1
    provider.open.clear()
    assert failure(model(provider).embed_queries, ["text"], 0.2).code == "embedding_timeout"


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (401, {"error": f"Incorrect key {KEY}"}, "embedding_refused"),
        (302, {}, "embedding_refused"),
        (200, "<html>", "embedding_bad_reply"),
        (200, {"data": []}, "embedding_bad_reply"),
        (200, {"data": [{"index": 1, "embedding": [1] * 64}]}, "embedding_bad_reply"),
        (200, {"data": [{"index": 0, "embedding": [0] * 64}]}, "embedding_bad_reply"),
        (200, {"data": [{"index": 0, "embedding": [1] * 65}]}, "embedding_wrong_dimension"),
    ],
)
def test_an_answer_that_would_not_improve_is_not_paid_for_again(provider, status, body, code):
    provider.script = [(status, {}, body)]
    problem = failure(model(provider).embed, ["text"])
    assert (problem.status, problem.code, len(provider.calls)) == (424, code, 1)
    assert KEY not in problem.detail


@pytest.mark.parametrize(
    ("entry", "place"),
    [
        ({"url": "https://example.org/v1", "model": "m", "dimension": 8, "key": KEY}, "a.key"),
        ({"url": f"https://user:{KEY}@example.org/v1", "model": "m", "dimension": 8}, "a.url"),
        ({"url": "https://example.org/v1", "model": "m", "dimension": 8, "key_env": KEY}, "a.key_env"),
        ({"onnx": "org/model"}, "a.dimension"),
    ],
)
def test_a_fault_in_the_list_is_named_and_not_quoted(entry, place):
    with pytest.raises(ValueError, match=f"RECALLQ_MODELS, {place}:") as caught:
        parse_models(json.dumps({"a": entry}))
    assert KEY not in str(caught.value)
