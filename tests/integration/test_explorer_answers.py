"""The explorer says "none" only when there is none, and helps with a name that it does not know."""

from itertools import combinations, pairwise

import networkx as nx
import pytest

from tests.integration.code.shop import graphs
from tests.service import ALL_USERS, cited, problem

NOTES = {
    "heron.md": ("Heron runbook", "Heron is our order database. It is maintained by Priya Raman."),
    "billing.md": ("Billing", "Our invoices are stored in Heron. They are checked by Tom Becker."),
    "audit.md": ("Audit", "The books were signed by Professor Tom Becker and by Ines Duarte."),
    "travel.md": ("Travel", "Flights are booked by Ines Duarte.\n\n## Kestrel\n\nIt holds the receipts."),
    "tools.md": ("Tools", "Receipts are scanned into Kestrel by Doctor Wanda Okafor."),
    "a/readme.md": ("Garden", "The roses are pruned by Lena Hartwig."),
    "b/readme.md": ("Kitchen", "The oven is cleaned by Omar Siddiq."),
}


@pytest.fixture(scope="module")
def notes(service):
    brain = service.new_brain()
    brain.add(*({"id": id, "title": title, "text": text} for id, (title, text) in NOTES.items()))
    brain.add({"id": "diary", "text": "Lunch was with Tomasz Beckenbauer.", "scope": {"user_id": "ana"}})
    return brain


def labels(view):
    return [vertex["label"] for vertex in view["vertices"]]


def test_a_name_that_is_also_a_files_name_joins_two_notes(notes):
    [path] = graphs(notes, "paths", start="Priya Raman", end="Tom Becker")["paths"]
    assert path["vertices"][2] == "entity:heron"
    assert "Heron" in labels(graphs(notes, "views", start=["heron.md"], hops=2))


def test_a_path_is_found_from_either_end_wherever_the_whole_graph_has_one(notes):
    whole = graphs(notes, "views", start=list(NOTES), hops=8, max_vertices=500)
    graph = nx.Graph((edge["start"], edge["end"]) for edge in whole["edges"])
    ends = ["entity:priya raman", "entity:tom becker", "entity:ines duarte", "entity:kestrel", "entity:lena hartwig"]
    assert nx.has_path(graph, ends[0], ends[3])
    assert not nx.has_path(graph, "entity:lena hartwig", "entity:omar siddiq")
    for pair in combinations(ends, 2):
        hops = nx.shortest_path_length(graph, *pair) if nx.has_path(graph, *pair) else None
        for start, end in (pair, pair[::-1]):
            view = graphs(notes, "paths", start=start, end=end, limit=1)
            assert [len(path["edges"]) for path in view["paths"]] == ([hops] if hops else []), pair
            assert not view["partial"], pair


def test_a_search_that_runs_out_of_hops_is_partial(notes):
    view = graphs(notes, "paths", start="Priya Raman", end="Tom Becker", hops=3)
    assert (view["paths"], view["partial"], view["reasons"]) == ([], True, ["hops"])


def test_a_speaker_is_either_end_of_a_path_through_six_notes_but_joins_no_others(brain):
    people = ["Priya Raman", "Tom Becker", "Ines Duarte", "Omar Siddiq", "Lena Hartwig", "Wanda Okafor", "Kenji Mori"]
    brain.add(*({"text": f"We saw {one} talk to {other}."} for one, other in pairwise(people)))
    brain.append("one", {"speaker": "Ana Silva", "text": "I had lunch with Priya Raman."})
    brain.append("other", {"speaker": "Ana Silva", "text": "I have never met Zofia Nowak."})
    for start, end in (("Ana", "Kenji Mori"), ("Kenji Mori", "Ana Silva")):
        [path] = graphs(brain, "paths", start=start, end=end)["paths"]
        assert len(path["edges"]) == 14
        assert "said_by" in (path["edges"][0]["relation"], path["edges"][-1]["relation"])
    assert graphs(brain, "paths", start="Zofia Nowak", end="Priya Raman")["paths"] == []
    assert [vertex["label"] for vertex in graphs(brain, "names", text="silv")["vertices"]] == ["Ana Silva"]


def test_a_shorter_form_finds_its_name_and_a_surname_gets_suggestions(notes):
    assert graphs(notes, "views", start=["Wanda Okafor"], hops=1)["start"]
    view = graphs(notes, "paths", start="Raman", end="Zebedee")
    assert view["suggestions"] == {"start": ["Priya Raman"], "end": []}


def test_names_are_suggested_from_what_the_caller_may_see(notes):
    assert {"Tom Becker", "Tomasz Beckenbauer"} <= set(labels(graphs(notes, "names", text="beck", **ALL_USERS)))
    assert "Tomasz Beckenbauer" not in labels(graphs(notes, "names", text="beck"))
    assert labels(graphs(notes, "names", text="HERON run")) == ["Heron runbook"]
    ben = notes.as_token(scope={"user_id": "ben"})
    assert "Tom Becker" in labels(graphs(ben, "names", text="beck"))
    assert "Beckenbauer" not in str([graphs(ben, "names", text="beck"), graphs(ben, "views", start=["Beckenbauer"])])


def test_all_the_neighbours_of_a_vertex_come_in_pages(brain):
    brain.add(*({"id": f"n{number}", "text": f"Order {number} is kept in Heron."} for number in range(32)))
    asked = {"start": ["Heron"], "hops": 1, "max_vertices": 25}
    first = graphs(brain, "views", **asked)
    second = graphs(brain, "views", after=first["next"], **asked)
    assert [(len(page["edges"]), page["next"], page["partial"]) for page in (first, second)] == [
        (24, 24, True),
        (8, None, False),
    ]
    assert len({edge["start"] for edge in first["edges"] + second["edges"]}) == 32
    assert problem(brain.post("graphs/views", {"start": ["Heron"], "after": 24})) == (422, "invalid", "after")


PAIRS = {
    "a name that opens a sentence": (True, "Tobias will call.", "Tobias should bring a ladder."),
    "a name that is a word": (True, "The lease was signed by Hope.", "Hope will fetch a ladder."),
    "a name without capitals": (True, "lunch is with priya", "priya has a ladder"),
    "two long forms of a name": (True, "It was Dr Omar Siddiq.", "We thanked Professor Omar Siddiq."),
    "a clipped first name": (True, "Edward James Solomon is a roofer.", "We hired Ed Solomon."),
    "another first name": (False, "John Okafor is a roofer.", "We hired Joan Okafor."),
    "two people's initials": (False, "John Okafor is a roofer.", "Joan Okafor is a baker."),
    "a script without spaces": (True, "备份由王伟负责", "王伟住在上海"),
    "a heading": (False, "# Roof\n\n## Summary\n\nIt leaks.", "# Oven\n\n## Summary\n\nIt smokes."),
    "a title": (False, "# Meeting Notes\n\nIt leaks.", "# Meeting Notes\n\nIt smokes."),
    "a label": (False, "Next Steps: mend it.", "Next Steps: clean it."),
    "small talk": (False, "yeah i dont know, it leaks", "yeah i dont know if it smokes"),
}


@pytest.mark.parametrize("shared", PAIRS)
def test_recall_and_the_explorer_agree_on_what_links_two_notes(brain, shared):
    is_link, *texts = PAIRS[shared]
    marks = ("4711", "4712")
    brain.add(*({"id": f"{mark}.md", "text": f"{text} {mark}"} for mark, text in zip(marks, texts, strict=True)))
    for start, end in (marks, marks[::-1]):
        assert (f"{end}.md" in cited(brain.recall(start, channels=["lexical", "graph"]))) == is_link
        assert bool(graphs(brain, "paths", start=f"{start}.md", end=f"{end}.md")["paths"]) == is_link


@pytest.mark.parametrize("name", ["Tobias", "Will", "Hope"])
def test_a_name_that_only_opens_a_sentence_is_a_place_to_start(brain, name):
    brain.add({"id": "note", "text": f"{name} will call Mei."})
    assert len(graphs(brain, "paths", start=name, end="Mei")["paths"]) == 1
