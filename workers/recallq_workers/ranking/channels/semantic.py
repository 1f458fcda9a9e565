"""The semantic channel: the items whose embeddings are nearest to the question's."""

import numpy as np

from recallq_workers.ranking.corpus import Corpus, Vector
from recallq_workers.ranking.findings import Question, SemanticMatches

DEPTH = 30
"""How many matches go on to the later stages, besides the limit."""


def search(corpus: Corpus, question: Question, vector: Vector) -> SemanticMatches:
    nearest = corpus.nearest(vector, DEPTH + question.limit)
    cosines = {item: cosine for item, cosine in nearest if cosine >= question.min_similarity}
    return SemanticMatches(cosines, vector.astype(np.float32).tobytes())
