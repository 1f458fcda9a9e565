"""The matrix in which a worker keeps vectors."""

import numpy as np

from recallq_workers.index.vector_cache import Matrix


def test_a_matrix_scores_exactly_the_items_that_it_was_given_in_whatever_order_they_came():
    rng = np.random.default_rng(0)
    vectors, query = rng.normal(size=(500, 16)).astype(np.float16), rng.normal(size=16).astype(np.float32)
    matrix, given = Matrix(16), set()
    for size in (1, 3, 40, 40, 200):
        ids = rng.choice(500, size, replace=False).astype(np.int32)
        matrix.add(ids, vectors[ids], most_rows=300)
        given.update(ids.tolist())
        assert matrix.count == len(given)
        for asked in (ids[:5], np.arange(1000, dtype=np.int32)):
            found, cosines = matrix.cosines(asked, query)
            assert found.tolist() == [item for item in asked if item in given]
            assert matrix.lacking(asked).tolist() == [item for item in asked if item not in given]
            assert np.allclose(cosines, vectors[found] @ query, atol=1e-4)


def test_equal_vectors_tie_wherever_they_stand():
    rng = np.random.default_rng(0)
    ids, vector, matrix = np.arange(103, dtype=np.int32), rng.normal(size=384).astype(np.float16), Matrix(384)
    matrix.add(ids, np.tile(vector, (len(ids), 1)), most_rows=200)
    assert len(set(matrix.cosines(ids, rng.normal(size=384).astype(np.float32))[1].tolist())) == 1
