import networkx as nx
import pytest

from tests.integration.code.shop import graphs


def edges(view):
    labels = {vertex["id"]: vertex["label"] for vertex in view["vertices"]}
    return {(labels[edge["start"]], edge["relation"], labels[edge["end"]]) for edge in view["edges"]}


def routes(view):
    labels = {vertex["id"]: vertex["label"] for vertex in view["vertices"]}
    return [[labels[vertex] for vertex in path["vertices"]] for path in view["paths"]]


def test_a_view_follows_the_relations_and_the_direction_that_are_asked_for(shop):
    asked = {"start": ["charge_card"], "relations": ["calls"], "hops": 1}
    assert edges(graphs(shop, "views", direction="in", **asked)) == {("renew", "calls", "charge_card")}
    assert edges(graphs(shop, "views", direction="out", **asked)) == {
        ("charge_card", "calls", "validate"),
        ("charge_card", "calls", "post_entry"),
    }


def test_repositories_are_linked_by_their_packages(shop):
    view = graphs(shop, "views", start=["code:ledger:pyproject.toml"], relations=["depends_on"])
    assert [(edge["start"], edge["evidence"]) for edge in view["edges"]] == [
        ("code:shop:pyproject.toml", "pyproject.toml:3 pypi:ledger")
    ]


def test_a_path_crosses_repositories_and_depends_on_the_manifest(shop):
    asked = {"start": "checkout", "end": "post_entry", "direction": "out"}
    assert routes(graphs(shop, "paths", manifest=shop.production, **asked)) == [
        ["checkout", "charge_card", "post_entry"]
    ]
    assert routes(graphs(shop, "paths", **asked)) == []
    assert routes(graphs(shop, "paths", manifest=shop.production, hops=1, **asked)) == []


def test_a_path_leads_from_a_person_through_documents_to_code(shop):
    [route] = routes(graphs(shop, "paths", start="dmitri vasko", end="shop.pay.validate"))
    assert [route[at] for at in (0, 2, 4, 5)] == ["Dmitri Vasko", "Orla Quennell", "charge_card", "validate"]
    assert graphs(shop, "paths", start="Dmitri Vasko", end="validate", kind="knowledge")["reasons"] == [
        "not_found: end"
    ]


def test_every_vertex_of_a_view_can_be_started_from(shop):
    view = graphs(shop, "views", start=["runbook"], hops=3)
    assert {"source", "fragment", "entity", "function", "file"} <= {vertex["kind"] for vertex in view["vertices"]}
    ids = [vertex["id"] for vertex in view["vertices"]][:20]
    assert graphs(shop, "views", start=ids, hops=1)["start"] == ids


@pytest.mark.parametrize("bound", [{"max_vertices": 3}, {"max_edges": 2}])
def test_a_view_keeps_to_its_bounds_and_says_so(shop, bound):
    view = graphs(shop, "views", start=["charge_card"], **bound)
    assert (len(view["vertices"]), len(view["edges"]), view["partial"], view["reasons"]) == (3, 2, True, list(bound))


def test_an_overview_is_laid_out_and_exported(shop):
    view = graphs(shop, "views", layout=True, graphml=True)
    graph = nx.parse_graphml(view["graphml"])
    assert set(graph) == {vertex["id"] for vertex in view["vertices"]}
    assert graph.number_of_edges() == len(view["edges"]) > 5
    assert all(max(abs(vertex["x"]), abs(vertex["y"])) <= 1 for vertex in view["vertices"])


def test_the_explorer_sees_what_a_recall_would(brain):
    reports = {"subject": "Orla Quennell", "relation": "reports_to", "object": "Dmitri Vasko"}
    brain.add(
        {"id": "a", "text": "Orla Quennell leads <b>Heron</b> \x1b.", "scope": {"project": "p1"}},
        {"id": "b", "text": "She has a new manager.", "relations": [reports], "scope": {"project": "p2"}},
    )
    assert ("Orla Quennell", "reports_to", "Dmitri Vasko") in edges(graphs(brain, "views", start=["Orla Quennell"]))
    narrow = graphs(brain, "views", start=["Orla Quennell"], scope={"project": "p1"}, graphml=True, layout=True)
    assert "Vasko" not in str(narrow) and "entity:heron" in nx.parse_graphml(narrow["graphml"])
    assert graphs(brain, "views", scope={"project": "p3"}, layout=True)["vertices"] == []
