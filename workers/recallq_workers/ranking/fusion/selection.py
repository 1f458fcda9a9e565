"""Put the candidates in order, taking each for what it adds to those before it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from recallq_workers.ranking import weights
from recallq_workers.ranking.findings import Candidate, Question
from recallq_workers.ranking.matching import Matching
from recallq_workers.ranking.query import Scores, as_ids

SOFTNESS = 0.25


def graph_gain(own: Scores, chance: Scores) -> Scores:
    """A bridge matches the question badly by itself, so the graph lifts it to the place that its path has earned."""
    lift = weights.GRAPH["bias"] + weights.GRAPH["chance"] * np.log(chance + 1e-12) + weights.GRAPH["own"] * own
    return np.asarray(SOFTNESS * np.logaddexp(0.0, lift / SOFTNESS) * (chance > 0))


def select(matching: Matching, question: Question, ranked: Sequence[Candidate]) -> list[Candidate]:
    """`ranked` is in order of score. Its first stays first: nothing outranks the best match by being linked to it."""
    if not ranked:
        return []
    bm25 = matching.query.bm25(as_ids([candidate.item.id for candidate in ranked]))
    is_text = np.array([not candidate.item.message_id for candidate in ranked])
    sought = is_text * (1.0 if matching.query.asks else weights.NOVELTY_FOR_STATEMENTS)
    exact = np.array([matching.exact.get(candidate.item.id, 0.0) for candidate in ranked])
    per_word = {
        "novelty": bm25 * sought * (weights.FUSION["novelty"] * matching.by_words / matching.best_bm25),
        "newly_named": bm25 * sought * (weights.FUSION["newly_named"] * exact / (bm25.sum(axis=0) + 1e-9)),
    }
    scores = np.array([candidate.score for candidate in ranked])
    chances = np.array([candidate.discovery.score if candidate.discovery else 0.0 for candidate in ranked])
    sources = np.array([hash(candidate.item.source) for candidate in ranked])
    gains = {name: np.zeros(len(ranked)) for name in (*per_word, "graph", "repeat")}
    totals, lacking = scores, np.ones(len(bm25))
    left = list(range(len(ranked)))
    taken: Counter[str] = Counter()
    chosen = []
    for place in range(len(ranked)):
        at = left.pop(0)
        candidate = ranked[at]
        candidate.signals |= {name: gain for name, values in gains.items() if (gain := values.item(at))}
        candidate.score = totals.item(at)
        chosen.append(candidate)
        if place < question.limit and (is_text[at] or not place):
            if question.source_diversity and is_text[at] and candidate.item.kind == "fragment":
                taken[candidate.item.source] += 1
                discount = weights.FUSION["repeat"] * (2 - 0.5 ** (taken[candidate.item.source] - 1))
                gains["repeat"][sources == sources[at]] = discount
            if not place or lacking @ bm25[:, at]:
                lacking *= bm25[:, at] == 0
                gains |= {name: lacking @ values for name, values in per_word.items()}
                own = scores + gains["novelty"] + gains["newly_named"]
                gains["graph"] = graph_gain(own, chances)
            totals = own + gains["graph"] + gains["repeat"]
            left = sorted(sorted(left), key=(-totals.round(6)).tolist().__getitem__)
    return chosen
