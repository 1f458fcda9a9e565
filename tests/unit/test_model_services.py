"""The ways in which real model services differ, played by a stand-in."""

import math

import numpy as np
import pytest

from recallq_shared.chat_models import ChatEndpoint
from recallq_shared.models import Remote
from recallq_shared.problems import ProblemError
from recallq_shared.rerankers import RemoteReranker
from recallq_workers.embedding.remote import RemoteModel
from recallq_workers.extraction.endpoint import CallError, ask
from recallq_workers.reranking.remote import ask_service
from tests.chat_model import completion
from tests.provider import KEY, Provider

PROMPT = [{"role": "user", "content": "word " * 500}]
VLLM_TOO_LONG = (400, {}, {"error": {"message": "This model's maximum context length is 512 tokens."}})
TEI_TOO_LONG = (422, {}, {"message": "Input validation error: `inputs` must have less than 512 tokens. Given: 534"})


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("PROVIDER_KEY", KEY)
    with Provider() as running:
        yield running


@pytest.fixture
def entry(provider, request):
    return {"name": request.node.name, "url": provider.url, "model": "m", "key_env": "PROVIDER_KEY"}


def embed(entry, texts=("text",)):
    return RemoteModel(Remote(**entry, dimension=64), 64).embed(texts)


def rerank(entry):
    return ask_service(RemoteReranker(**entry), "query", ["a", "b"], 30)


def chat(entry):
    return ask(ChatEndpoint(**entry), PROMPT)


def failure(call, entry):
    with pytest.raises((CallError, ProblemError)) as caught:
        call(entry)
    return caught.value


def scored(*scores, under="results"):
    return 200, {}, {under: [{"index": at, "relevance_score": score} for at, score in enumerate(scores)]}


@pytest.mark.parametrize("call", [embed, rerank, chat])
@pytest.mark.parametrize(
    ("status", "said", "ending", "advice"),
    [
        (429, "insufficient_quota", "_quota", "billing"),
        (400, "API key not valid. Please pass a valid API key.", "_refused", "the key"),
        (404, "No such model", "_refused", "`url` and `model`"),
        (503, "Overloaded", "_unavailable", "503"),
    ],
)
def test_every_client_reads_a_refusal_alike(provider, entry, call, status, said, ending, advice):
    provider.script = [(status, {}, {"error": f"{said} {KEY}"})]
    error = failure(call, entry | {"key_header": "api-key"})
    problem = error.problem if call is chat else error
    assert problem.code.endswith(ending)
    assert advice in problem.detail
    assert KEY not in problem.detail
    assert (provider.last_headers["api-key"], provider.last_headers["Authorization"]) == (KEY, None)
    assert call is not chat or error.kind == "outage"


def test_a_reasoning_model_refuses_the_usual_parameters_only_once(provider, entry):
    said = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    provider.script = [(400, {}, {"error": {"message": said, "param": "max_tokens"}}), completion([]), completion([])]
    assert chat(entry).text == chat(entry).text == '{"claims": []}'
    assert [len(call.keys() & {"temperature", "max_tokens"}) for call in provider.calls] == [2, 0, 0]


def test_a_refusal_is_blamed_on_the_batch_only_if_the_model_takes_another(provider, entry):
    refusal = (400, {}, {"error": {"param": "temperature"}})
    provider.script = [refusal, refusal, refusal, completion([])]
    own = entry | {"parameters": {"temperature": 0.2}}
    assert [failure(chat, own).kind for _ in range(2)] == ["outage", "unusable"]
    assert {call["temperature"] for call in provider.calls} == {0.2}


def test_a_prompt_that_ollama_has_cut_does_not_count_as_read(provider, entry):
    for tokens in (4096, 4095, 2050, 300, 700):
        reply = completion([])[2] | {"system_fingerprint": "fp_ollama", "usage": {"prompt_tokens": tokens}}
        provider.script.append((200, {}, reply))
    assert [failure(chat, entry).kind for _ in range(4)] == ["too_long"] * 4
    assert chat(entry).input_tokens == 700


@pytest.mark.parametrize("refusal", [VLLM_TOO_LONG, TEI_TOO_LONG])
def test_a_text_past_the_models_window_is_embedded_whole_in_parts(provider, entry, refusal):
    provider.answering = lambda texts: refusal if max(map(len, texts)) > 300 else None
    texts = ["short", " ".join(f"word{number}" for number in range(200)), "brief"]
    vectors = embed(entry | {"passage_prefix": "p: "}, texts)
    assert np.allclose(np.linalg.norm(vectors, axis=1), [1, 1, 1])
    assert "".join(part[len("p: ") :] for part in provider.paid) == "".join(texts)


def test_vllm_is_asked_to_truncate_once_it_has_refused(provider, entry):
    provider.script = [VLLM_TOO_LONG, scored(0.5, 0.5)]
    assert rerank(entry) == [0, 0]
    assert [call.get("truncate_prompt_tokens") for call in provider.calls] == [None, -1]


def test_voyage_gets_only_what_it_takes_and_its_scores_are_read(provider, entry):
    embed(entry | {"send_dimension": "output_dimension"})
    assert provider.calls == [{"model": "m", "input": ["text"], "output_dimension": 64}]
    provider.script = [scored(0.5, 0.75, under="data")]
    assert rerank(entry) == pytest.approx([0, math.log(3)])


def test_a_rerankers_scale_does_not_change_from_one_reply_to_the_next(provider, entry):
    provider.script = [scored(0.75, 0.1), scored(0.75, -0.1), scored(6, -4), scored(0.75, 0.1)]
    assert rerank(entry)[0] == rerank(entry)[0] == pytest.approx(math.log(3))
    assert [rerank(entry | {"name": "raw"}) for _ in range(2)] == [[6, -4], [0.75, 0.1]]
