"""The semantic channel: the items whose embeddings are nearest to the question's."""

from collections.abc import Sequence

import numpy as np

from recallq_workers.ranking import constants, roles
from recallq_workers.ranking.bm25 import as_ids
from recallq_workers.ranking.corpus import Corpus, Vector
from recallq_workers.ranking.findings import Question, SemanticMatches
from recallq_workers.ranking.languages import model_reads_script


def texts_to_embed(question: Question) -> list[str]:
    """The question alone. If it has a history, also that history followed by the question."""
    if before := " ".join(filter(None, (question.asked_before, question.answered_before[:200]))):
        return [question.text, f"{before} {question.text}"]
    return [question.text]


def search(corpus: Corpus, question: Question, vectors: Sequence[Vector]) -> SemanticMatches:
    """`vectors` are those of `texts_to_embed`."""
    depth = constants.SEMANTIC_DEPTH + question.limit
    nearest = corpus.nearest(vectors[0], depth) if model_reads_script(question) else []
    if len(nearest) == depth:
        nearest += _crowded_out(corpus, question, vectors[0], nearest)
    cosines = {item: cosine for item, cosine in nearest if cosine >= question.min_similarity}
    in_context = search(corpus, question, vectors[1:]) if len(vectors) > 1 else None
    return SemanticMatches(cosines, vectors[0].astype(np.float32).tobytes(), in_context)


def _crowded_out(
    corpus: Corpus, question: Question, vector: Vector, nearest: list[tuple[int, float]]
) -> list[tuple[int, float]]:
    """If second-hand items fill `nearest`, such as an assistant's replies, search again without them."""
    said = roles.Roles(question.text, corpus.postings(roles.TERMS))
    wanted = question.limit + constants.SPARE
    if not said.second_hand or said.is_first_hand(as_ids([item for item, _ in nearest])).sum() >= wanted:
        return []
    return corpus.nearest(vector, wanted, np.concatenate([each.items for each in said.second_hand]).tolist())
