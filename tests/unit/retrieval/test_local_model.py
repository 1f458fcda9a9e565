import statistics

import numpy as np
import pytest

from bench.quality import workplace
from bench.quality.measuring import figures
from recallq_shared.models import MULTILINGUAL
from recallq_workers.embedding.calibration import measure_floor
from recallq_workers.embedding.local import LocalModel


@pytest.fixture(scope="module")
def model():
    return LocalModel(threads=2)


def test_a_vector_has_unit_length_and_ignores_its_batch(model):
    batch = model.embed(["The kettle is broken.", "A much longer text about ships. " * 20, ""])
    assert batch.shape == (3, model.dimension)
    assert np.allclose(np.linalg.norm(batch, axis=1), 1)
    assert np.array_equal(batch[0], model.embed(["The kettle is broken."])[0])


def test_the_end_of_a_long_text_is_embedded(model):
    opening = "The committee met and adjourned. " * 60
    volcano, tax = model.embed([opening + "Lava poured from the volcano. " * 9, opening + "Income tax is due. " * 9])
    query = model.embed_query("volcanic eruption")
    assert volcano @ query > tax @ query + 0.05


def test_a_special_token_is_read_as_text(model):
    assert np.array_equal(model.embed_query("a [SEP] b"), model.embed_query("a [ sep ] b"))


def test_a_folder_without_the_model_names_the_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"model_quantized\.onnx"):
        LocalModel(str(tmp_path))


def test_tickets_notes_and_chats_are_recalled(model):
    measured = {name: statistics.fmean(values) for name, values in figures(workplace.data_set(model.embed)) if values}
    assert measured["recall"] >= 0.87
    assert measured["abstains wrongly"] <= 0.13
    assert measured["abstains rightly"] >= 0.6


def test_the_multilingual_model_gives_the_vectors_of_its_original():
    """The numbers are from transformers on PyTorch, in float32. The last text is longer than a local layer can see."""
    texts = [
        "The kettle is broken.",
        "Der Wasserkocher ist kaputt.",
        "水壶坏了。",
        "Чайник сломался, и мы купили новый. " * 20,
    ]
    first_numbers = [
        [-0.056, 0.013, 0.004, 0.003, 0.009, 0.019, 0.035, 0.068],
        [-0.077, 0.014, 0.008, -0.009, -0.007, 0.030, 0.028, 0.073],
        [-0.074, 0.009, 0.036, 0.015, 0.003, 0.043, 0.037, 0.068],
        [-0.042, 0.031, -0.005, -0.015, -0.013, 0.023, 0.050, 0.030],
    ]
    model = LocalModel.listed_as(MULTILINGUAL)
    vectors = model.embed(texts)
    assert np.allclose(vectors[:, :8], first_numbers, atol=0.006)
    assert np.allclose(vectors @ vectors[0], [1, 0.885, 0.877, 0.806], atol=0.01)
    assert measure_floor(model.embed, model.embed) == pytest.approx(MULTILINGUAL.min_similarity, abs=0.011)
