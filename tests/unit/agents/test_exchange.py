"""The client's retries, against scripted answers."""

import pickle

import httpx
import pytest

from recallq import Client, NotConnectedError, ProblemError, WaitTimeoutError

JOB = {"id": "j1", "kind": "ingest", "result": None, "error": None, "stages": [], "submitted_at": None}
RUNNING = httpx.Response(202, json={**JOB, "status": "running"})
WRITTEN = {"sources": [{"id": "a", "version": 1, "outcome": "created"}]}
DONE = httpx.Response(200, json={**JOB, "status": "succeeded", "result": WRITTEN})


def refusal(status, **headers):
    return httpx.Response(status, json={"title": "", "status": status, "code": "c", "detail": "No."}, headers=headers)


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr("recallq.client.time.sleep", slept.append)
    return slept


def scripted(*answers, **options):
    """A client whose requests get these answers, the last one for ever; and the requests that it has made."""
    requests = []

    def answer(request):
        given = answers[min(len(requests), len(answers) - 1)]
        requests.append(request)
        if isinstance(given, Exception):
            raise given
        return given

    return Client("http://recallq.test/prefix/", "secret", transport=httpx.MockTransport(answer), **options), requests


def test_a_submit_backs_off_under_one_key_and_then_polls(pauses):
    client, requests = scripted(refusal(429, **{"Retry-After": "3"}), refusal(503), httpx.ReadError(""), RUNNING, DONE)
    assert client.add("text").id == "a"
    assert len({request.headers["Idempotency-Key"] for request in requests[:4]}) == 1
    assert requests[4].url.path == "/prefix/v1/jobs/j1"
    assert 3 <= pauses[0] <= 3.1
    assert pauses[1] <= pauses[2]
    client.add("text")
    assert requests[5].headers["Idempotency-Key"] != requests[0].headers["Idempotency-Key"]


def test_retries_end_with_the_last_refusal(pauses):
    client, requests = scripted(refusal(429), retries=3)
    with pytest.raises(ProblemError) as refused:
        client.add("text")
    assert (refused.value.status, len(requests)) == (429, 4)
    assert pickle.loads(pickle.dumps(refused.value)).status == 429


def test_a_wait_that_would_outlast_the_timeout_is_not_begun(pauses):
    client, _ = scripted(refusal(429, **{"Retry-After": "60"}), timeout=5)
    with pytest.raises(ProblemError):
        client.add("text")
    assert pauses == []


@pytest.mark.parametrize("failure", [httpx.ReadError(""), httpx.Response(504)])
def test_a_call_that_may_have_happened_and_has_no_key_is_not_sent_twice(pauses, failure):
    client, requests = scripted(failure)
    with pytest.raises((NotConnectedError, ProblemError)):
        client.create_token("bot")
    assert len(requests) == 1


def test_an_erasure_whose_answer_was_lost_is_not_reported_as_missing(pauses):
    client, requests = scripted(httpx.ReadError(""), refusal(404))
    client.erase_source("a")
    assert len(requests) == 2
    with pytest.raises(ProblemError):
        client.erase_source("a")


def test_an_absent_service_is_given_up_sooner_than_one_that_restarts(pauses):
    down = httpx.ConnectError("refused")
    absent, requests = scripted(down)
    with pytest.raises(NotConnectedError, match="did not answer"):
        absent.add("text")
    assert len(requests) == 3
    restarting, _ = scripted(RUNNING, *[down] * 6, DONE)
    assert restarting.add("text").id == "a"


@pytest.mark.parametrize(("code", "submits"), [("result_erased", 3), ("job_lost", 3), ("deadline_exceeded", 1)])
def test_a_recall_is_asked_again_only_if_its_failure_was_not_its_own(code, submits):
    error = {"title": "", "status": 500, "code": code, "detail": "No."}
    client, requests = scripted(httpx.Response(200, json={**JOB, "status": "failed", "error": error}))
    with pytest.raises(ProblemError):
        client.recall("anything")
    assert len({request.headers["Idempotency-Key"] for request in requests}) == submits


def test_a_job_that_outlasts_the_timeout_is_named():
    with pytest.raises(WaitTimeoutError) as late:
        scripted(RUNNING, timeout=0.01)[0].add("text")
    assert late.value.job_id == "j1"


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (httpx.Response(200, text="<html>Sign in</html>"), "unexpected_reply"),
        (httpx.Response(302, headers={"Location": "/elsewhere"}), "unexpected_reply"),
        (httpx.Response(200, json={**JOB, "status": "cancelled"}), "cancelled"),
    ],
)
def test_an_answer_without_a_result_is_a_problem(answer, code):
    with pytest.raises(ProblemError) as refused:
        scripted(answer)[0].add("text")
    assert refused.value.code == code


def test_a_caller_hears_once_why_a_job_waits(caplog):
    waiting = {"title": "", "status": 503, "code": "disk_full", "detail": "The disk is full."}
    client, _ = scripted(httpx.Response(202, json={**JOB, "status": "queued", "waiting": waiting}), timeout=0.05)
    with pytest.raises(WaitTimeoutError, match="The disk is full"):
        client.add("text")
    assert caplog.text.count("The disk is full") == 1
