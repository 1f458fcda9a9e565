"""The graph channel in a recall that sees code."""

from recallq.wire.recall import GraphKind
from recallq_workers.ranking import constants
from recallq_workers.ranking.channels import knowledge
from recallq_workers.ranking.channels.code.edges import CodeGraph
from recallq_workers.ranking.channels.code.parts import Part
from recallq_workers.ranking.channels.code.walk import Walk
from recallq_workers.ranking.channels.knowledge.anchors import choose_anchors
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Found, Neighbourhood, Question
from recallq_workers.ranking.matching import Matching

MAX_EDGES = 4_500
"""Each may lead to another vertex, and a recall reads at most 5,000 of those."""
MAX_EDGES_BESIDE_KNOWLEDGE = 2_000
"""What a walk over the knowledge graph always leaves of a recall's 20,000."""


def discover(corpus: Corpus, graph: CodeGraph, kind: GraphKind, question: Question, found: Found) -> Neighbourhood:
    if kind == "knowledge":
        return _knowledge_in(Part(corpus, graph.items.lack), question, found)
    if kind == "repository":
        found = Part(corpus, graph.items.hold).found(found)
    matching = Matching(corpus, question, found)
    if not (anchors := choose_anchors(corpus, matching)):
        return Neighbourhood("no_eligible_anchors", [], {})
    in_prose = {item.id for item, _ in anchors if kind == "combined" and item.id not in graph.programs}
    walk = Walk(corpus, graph, question, matching)
    walk.run(anchors, MAX_EDGES_BESIDE_KNOWLEDGE if in_prose else MAX_EDGES)
    discovered = walk.discovered
    result = Neighbourhood("available", [anchor.item.id for anchor in anchors], {})
    if in_prose:
        # Programs are kept out of it: two functions that share a word are not linked by it.
        known = _knowledge_in(Part(corpus, graph.programs.lack), question, found)
        result.bounds_reached = known.bounds_reached
        for item, discovery in known.discovered.items():
            if discovery.anchor in in_prose and (item not in discovered or discovered[item].score < discovery.score):
                discovered[item] = discovery
    best = sorted(discovered, key=lambda item: -round(discovered[item].score, 12))
    result.discovered = {item: discovered[item] for item in best[: constants.MAX_NEIGHBOURS]}
    result.state = "available" if best else "no_neighbors"
    if anchors[0].item.id in graph.programs and (not best or walk.lacks_calls(anchors[0].item)):
        result.unresolved = graph.unresolved()
    if walk.crowded or len(best) > constants.MAX_NEIGHBOURS:
        result.bounds_reached.append("neighbors")
    if graph.cut_short:
        result.bounds_reached.append("edges")
    return result


def _knowledge_in(part: Part, question: Question, found: Found) -> Neighbourhood:
    return knowledge.discover(part, question, Matching(part, question, part.found(found)))
