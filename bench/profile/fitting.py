"""The logistic regression of `ranking/profile/model.py`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from recallq_workers.ranking.profile.model import BUCKETS, Weights, features

Example = tuple[str, bool]
"""A message, and whether it tells something that lasts."""
PENALTY = 0.1
"""Times half the sum of the squared weights."""


def written_examples() -> list[Example]:
    """Short facts and long tasks are among them, so that length alone does not tell the two apart."""
    lines = Path(__file__).with_name("examples.tsv").read_text(encoding="utf-8").splitlines()
    return [(line[2:], line[0] == "1") for line in lines if not line.startswith("#")]


def fit(examples: Sequence[Example]) -> Weights:
    places, values = zip(*(features(text) for text, _ in examples), strict=True)
    used, columns = np.unique(np.concatenate(places), return_inverse=True)
    rows = sparse.csr_matrix((np.concatenate(values), columns, np.cumsum([0, *map(len, places)])))
    labels = np.array([lasts for _, lasts in examples], float)

    def loss_and_gradient(weights: Weights) -> tuple[float, Weights]:
        scores = rows @ weights
        loss = (np.logaddexp(0, scores) - labels * scores).sum() + PENALTY * weights @ weights / 2
        return loss, rows.T @ (special.expit(scores) - labels) + PENALTY * weights

    weights = np.zeros(BUCKETS + 2, np.float16)
    weights[used] = optimize.minimize(loss_and_gradient, np.zeros(len(used)), jac=True, method="L-BFGS-B").x
    return weights.astype(np.float64)
