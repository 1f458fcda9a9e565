"""Possible calls, constants, and answers that are empty only as far as is known."""

import pytest

from recallq.wire.graphs import GraphView
from recallq.wire.results import Result
from recallq_api.mcp.texts import graph_text, hits_text
from tests.integration.code.shop import facts_of, graphs, names, publish
from tests.integration.code.test_explorer import edges, routes
from tests.service import ok

WORDS = ["exact", "lexical", "graph"]
UNRESOLVED = ["unresolved_references: 7"]
HTTP = {
    "http.py": """
        MAX_REDIRECTS = 20

        class Transport:
            def handle_request(self): ...

        class Socket(Transport):
            def handle_request(self): ...

        class Client:
            def __enter__(self: T) -> T: ...

            def send(self, transport: Transport, limit=MAX_REDIRECTS):
                transport.handle_request()

        def fetch():
            with Client() as client:
                client.send()

        def retry_hook(): ...
        """
}


@pytest.fixture(scope="module")
def http(service):
    brain = service.new_brain()
    publish(brain, "http", HTTP, coverage={"unresolved": 7})
    return brain


def test_a_path_leads_through_with_to_an_override_which_is_marked_as_possible(http):
    view = graphs(http, "paths", start="fetch", end="Socket.handle_request", direction="out", relations=["calls"])
    assert (routes(view), view["partial"]) == ([["fetch", "Client.send", "Socket.handle_request"]], False)
    assert [(edge["relation"], edge["family"], edge["evidence"], edge["code"]) for edge in view["edges"]] == [
        ("calls", "structural", "http.py:18", "client.send()"),
        ("calls", "inferred", "possible: http.py:14", "transport.handle_request()"),
    ]


def test_a_witness_says_that_a_call_is_only_possible(http):
    result = http.recall("what calls Socket.handle_request?", channels=WORDS, format="text")
    assert '<-calls "possible: http.py:14"-' in result["text"]
    assert not result["coverage"]["partial"]


def test_a_constant_is_found_by_name_and_leads_to_its_users(http):
    assert names(http.recall(exact={"kind": "code", "id": "MAX_REDIRECTS"})) == ["MAX_REDIRECTS"]
    view = graphs(http, "views", start=["MAX_REDIRECTS"], relations=["uses"], hops=1)
    assert (edges(view), view["partial"]) == ({("Client.send", "uses", "MAX_REDIRECTS")}, False)


def test_an_empty_answer_says_how_many_references_are_unresolved(http):
    answers = [
        graphs(http, "views", start=["retry_hook"], direction="in", hops=1),
        graphs(http, "paths", start="fetch", end="retry_hook", direction="out", relations=["calls"]),
        http.recall("what calls retry_hook?", channels=WORDS)["coverage"],
    ]
    assert [(answer["partial"], answer["reasons"]) for answer in answers] == [(True, UNRESOLVED)] * 3


def test_the_texts_for_an_agent_carry_the_doubt(http):
    callers = GraphView(**graphs(http, "views", start=["Socket.handle_request"], direction="in", hops=1))
    assert '-calls-> Socket.handle_request ("possible: http.py:14")' in graph_text(callers, [callers.edges])
    nothing = GraphView(**graphs(http, "views", start=["retry_hook"], relations=["calls"]))
    assert "but one may exist" in graph_text(nothing, []) and UNRESOLVED[0] in graph_text(nothing, [])
    assert UNRESOLVED[0] in hits_text(Result(**http.recall("what calls retry_hook?", channels=WORDS)), [], None)


def test_an_answer_that_no_reference_could_change_is_not_partial(http):
    assert not graphs(http, "views", start=["retry_hook"], relations=["has_method"])["partial"]
    assert not http.recall("retry_hook", channels=WORDS)["coverage"]["partial"]


def test_a_revision_that_is_sent_again_with_more_facts_becomes_head_and_its_citations_still_open(brain):
    bare = [{"path": file["path"], "text": file["text"]} for file in facts_of("http", HTTP)]
    first = publish(brain, "http", bare)
    [cited] = [item["source"] for item in brain.recall(exact={"kind": "code", "id": "http.py"})["context"]["items"]]
    assert publish(brain, "http", HTTP)["id"] != first["id"]
    assert names(brain.recall(exact={"kind": "code", "id": "MAX_REDIRECTS"})) == ["MAX_REDIRECTS"]
    evidence = ok(brain.post("evidence", {"source_id": cited["id"], "revision": "v1", "bytes": cited["bytes"]}))
    assert evidence["text"].startswith("MAX_REDIRECTS = 20")
