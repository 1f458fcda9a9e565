"""Fit the chance that a sentence is evidence: `python -m bench.budget.fit FOLDER...` prints the table.

It uses every second question of the sets that mark their evidence's bytes or give each step's answer.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.budget.brains import offered
from bench.budget.cases import TIGHT_LIMIT, Case, load_cases
from bench.quality.data import Embeddings
from recallq_workers.ranking.packing.sentences import SentenceScorer, sentences_of

DEPTH = 12
"""How many of a question's best fragments give examples."""
RIDGE = 1.0


def examples(case: Case) -> Iterator[tuple[dict[str, float], float]]:
    """Each sentence's features, and the share of it that is evidence."""
    question = case.query.question(TIGHT_LIMIT)
    scorer = SentenceScorer(case.brain.corpus, question)
    for candidate in offered(question, case.rankings[TIGHT_LIMIT])[:DEPTH]:
        item = candidate.item
        parts, first = sentences_of(item), case.brain.origins[item.id].span[0]
        for part, features in zip(parts, scorer.features(item, candidate.chance, parts), strict=True):
            text, start = item.text[part.start : part.end], first + len(item.text[: part.start].encode())
            end = start + len(text.encode())
            marked = sum(max(min(end, b) - max(start, a), 0) for name, a, b in case.query.spans if name == item.source)
            answers = any(source == item.source and answer in text for source, answer in case.answers)
            yield features, 1.0 if answers else min(marked / (end - start), 1.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    embed = Embeddings()
    cases = [case for folder in parser.parse_args().folders for case in load_cases(folder, embed)]
    found = [
        each for case in cases if not case.held_out and (case.query.spans or case.answers) for each in examples(case)
    ]
    rows, labels = np.array([list(features.values()) for features, _ in found]), np.array([label for _, label in found])
    weights = np.zeros(rows.shape[1])
    for _ in range(15):  # Newton's method, for a logistic regression.
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chances * (1 - chances)) @ rows + RIDGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, rows.T @ (chances - labels) + RIDGE * weights)
    print({name: round(weight, 2) for name, weight in zip(found[0][0], weights.tolist(), strict=True)})


if __name__ == "__main__":
    main()
