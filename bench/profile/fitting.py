"""The two logistic regressions of `ranking/profile/model.py`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from bench.quality.memory import Embed
from recallq_workers.ingest.describe import embedded_text
from recallq_workers.ingest.passages import Passage
from recallq_workers.ranking.profile.model import BUCKETS, LastingModel, Numbers, length_of, word_features

WORDS_PENALTY = 0.1
HEAD_PENALTY = 0.3
"""Each is multiplied by half the sum of the squared weights."""


class Example(NamedTuple):
    text: str
    vector: Numbers
    lasts: bool


def written_examples(embed: Embed) -> list[Example]:
    """Short facts and long tasks are among them, so that length alone does not tell the two apart."""
    lines = Path(__file__).with_name("examples.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    vectors = embed([embedded_text(Passage(text, "", 0, speaker="user")) for _, text in rows])
    return [Example(text, vector, label == "1") for (label, text), vector in zip(rows, vectors, strict=True)]


def fit(examples: Sequence[Example]) -> LastingModel:
    labels = np.array([example.lasts for example in examples], float)
    places, values = zip(*(word_features(example.text) for example in examples), strict=True)
    used, columns = np.unique(np.concatenate(places), return_inverse=True)
    grams = sparse.csr_matrix((np.concatenate(values), columns, np.cumsum([0, *map(len, places)])))
    words = np.zeros(BUCKETS + 2, np.float16)
    words[used] = _regress(grams, labels, WORDS_PENALTY)

    # One model's vectors lie much closer together than another's, so they are standardised for one penalty to suit all.
    vectors = np.array([example.vector for example in examples], float)
    mean, spread = vectors.mean(axis=0), np.sqrt(vectors.var(axis=0).sum())
    rest = [(length_of(example.text), 1.0) for example in examples]
    head = _regress(np.hstack([(vectors - mean) / spread, rest]), labels, HEAD_PENALTY)
    head[:-2] /= spread
    head[-1] -= head[:-2] @ mean
    return LastingModel(words.astype(float), head.astype(np.float32))


def _regress(rows: Numbers | sparse.csr_matrix, labels: Numbers, penalty: float) -> Numbers:
    def loss_and_gradient(weights: Numbers) -> tuple[float, Numbers]:
        scores = rows @ weights
        loss = (np.logaddexp(0, scores) - labels * scores).sum() + penalty * weights @ weights / 2
        return loss, rows.T @ (special.expit(scores) - labels) + penalty * weights

    return np.asarray(optimize.minimize(loss_and_gradient, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x)
