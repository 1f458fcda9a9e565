"""Recalls that are overtaken: by a database that goes back in time, or by an erasure between two of their stages."""

import copy
import signal
from contextlib import contextmanager

import pytest

from bench.drill.rewind import forgotten
from tests.histories import History, answers, assert_alike
from tests.memory import erase, purged
from tests.service import ALL_USERS, Service, cited, ok, problem
from tests.stack import Stack, Worker, wait_for

WORKERS = [Worker("channels", ("lexical", "semantic", "graph", "ingest")), Worker("merge", ("merge",))]
QUESTION = "what is the safe code?"


@pytest.fixture(scope="module")
def stack():
    with Stack(workers=WORKERS) as running:
        yield running


@pytest.fixture(scope="module")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


@contextmanager
def merger_frozen(stack):
    stack.workers["merge"].send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        stack.workers["merge"].send_signal(signal.SIGCONT)


def stopped_at_merge(brain, query, **options):
    job = ok(brain.submit(query, headers={"Cache-Control": "no-cache"}, **options))
    wait_for(lambda: ok(brain.service.get(f"/v1/jobs/{job['id']}"))["stages"][-1]["status"] == "queued", "the channels")
    return job


def texts(result):
    return sorted(item["text"] for item in result["context"]["items"])


def write_code(brain, user, code):
    brain.add({"id": f"{user}-{code}", "text": f"The safe code of {user} is {code}.", "scope": {"user_id": user}})


def wait_for_database(stack, brain):
    stack.wait_until_ready()
    wait_for(lambda: brain.get("status").is_success and brain.get("sources").is_success, "the pools")


@pytest.mark.parametrize("writes_since", [0, 1, 3], ids=["behind", "at the same epoch", "past it"])
def test_after_a_rewind_nobody_is_shown_anothers_text_or_what_was_lost(stack, brain, writes_since):
    brain.add({"id": "shared", "text": "The safe is in the hall."})
    ana, bo = (brain.as_token(scope={"user_id": user}) for user in ("ana", "bo"))
    with forgotten(stack.servers):
        write_code(brain, "ana", 4711)
        lost_job = ok(ana.submit(QUESTION, wait=30, iterative={}, limit=1))
        continuation = ana.service.ended(lost_job)["result"]["iterative"]["continuation"]
        for caller in (brain, ana, bo):
            caller.recall(QUESTION, **ALL_USERS)
    wait_for_database(stack, brain)

    codes = range(100, 100 + writes_since)
    for code in codes:
        write_code(brain, "bo", code)

    shared, of_bo = ["The safe is in the hall."], [f"The safe code of bo is {code}." for code in codes]
    for caller, expected in ((bo, of_bo + shared), (ana, shared), (brain, of_bo + shared)):
        assert texts(caller.recall(QUESTION, **ALL_USERS)) == expected
    assert ok(ana.service.get(f"/v1/jobs/{lost_job['id']}"))["error"]["code"] == "job_lost"
    followed = ana.post("followups", {"continuation": continuation, "followups": [QUESTION]})
    assert problem(followed)[:2] == (410, "continuation_expired")


def test_after_a_rewind_a_brain_that_was_asked_all_along_answers_like_one_that_never_was(stack, service):
    warm, cold = service.new_brain(), service.new_brain()
    histories = {brain: History(1) for brain in (warm, cold)}
    for brain, history in histories.items():
        history.open(brain)
    lost = copy.deepcopy(histories[warm])
    lost.rng.seed(2)
    with forgotten(stack.servers):
        for _ in lost.steps(warm):
            answers(warm)
    wait_for_database(stack, warm)

    # These take the epochs and the item IDs that the workers last saw given to other text.
    for brain, history in histories.items():
        list(history.steps(brain))
    assert_alike(warm, cold)


def test_neither_a_lost_purge_nor_a_recall_in_flight_nor_a_lost_brain_outlives_a_rewind(stack, service, brain):
    brain.add({"id": "shared", "text": "The safe is in the hall."})
    with forgotten(stack.servers):
        write_code(brain, "ana", 4711)
        ok(erase(brain, "sources", "ana-4711"))
        purged(brain)
        lost_brain = service.new_brain()
        write_code(lost_brain, "ana", 4712)
        lost_brain.recall(QUESTION, **ALL_USERS)
        stack.workers["merge"].send_signal(signal.SIGSTOP)
        in_flight = stopped_at_merge(brain, QUESTION)
    stack.workers["merge"].send_signal(signal.SIGCONT)
    wait_for_database(stack, brain)

    assert service.ended(in_flight)["error"]["code"] == "job_lost"
    assert cited(brain.recall(QUESTION, **ALL_USERS)) == ["shared"]
    successor = service.new_brain()
    write_code(successor, "bo", 100)
    assert texts(successor.recall(QUESTION, **ALL_USERS)) == ["The safe code of bo is 100."]


def test_a_recall_outlives_the_erasure_of_what_its_channels_found(stack, brain):
    brain.add(
        {"id": "team", "text": "Heron is led by Ingrid Voss."},
        {"id": "person", "title": "Ingrid Voss", "text": "Ingrid Voss works from Pellam Quay."},
        {"id": "place", "title": "Pellam Quay", "text": "Pellam Quay lies in Bergen."},
    )
    with merger_frozen(stack):
        job = stopped_at_merge(brain, "Where does the lead of Heron work?")
        ok(erase(brain, "sources", "person"))

    ended = brain.service.ended(job)

    assert ended["status"] == "succeeded", ended["error"]
    assert "team" in cited(ended["result"]) and "works from" not in str(ended)
    purged(brain)
    assert ok(brain.service.get(f"/v1/jobs/{job['id']}"))["result"] == ended["result"]
