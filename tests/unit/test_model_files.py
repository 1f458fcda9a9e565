"""A local model is read as its own files describe it."""

import json
import shutil

import numpy as np
import pytest

from recallq_shared.models import USUAL_FLOOR, Local, listed_models
from recallq_shared.storage.brains import Space
from recallq_workers import embedding
from recallq_workers.embedding import model_files
from recallq_workers.embedding.calibration import measure_floor
from recallq_workers.embedding.local import DEFAULT_FILE, DEFAULT_MODEL, LocalModel
from recallq_workers.embedding.model_files import declared_pooling, declared_window, model_folder

TEXT = "The ferry leaves at noon."


def folder_with(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return str(folder)


@pytest.fixture(scope="module")
def default():
    return LocalModel.listed_as(listed_models()["default"])


@pytest.mark.parametrize(
    ("declared", "pooling"),
    [
        ({}, "mean"),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False, "include_prompt": True}, "cls"),
        ({"pooling_mode_lasttoken": True}, "last"),
        ({"pooling_mode": "max"}, "max"),
    ],
)
def test_pooling_is_what_the_model_declares(tmp_path, declared, pooling):
    assert declared_pooling(folder_with(tmp_path, {"1_Pooling/config.json": declared}), DEFAULT_FILE) == pooling


def test_a_pooling_that_is_not_supported_is_named(tmp_path):
    folder = folder_with(tmp_path, {"1_Pooling/config.json": {"pooling_mode_weightedmean_tokens": True}})
    with pytest.raises(ValueError, match="weightedmean"):
        declared_pooling(folder, DEFAULT_FILE)


@pytest.mark.parametrize(
    ("files", "window"),
    [
        ({}, 256),
        ({"sentence_bert_config.json": {"max_seq_length": 512}}, 512),
        ({"tokenizer_config.json": {"model_max_length": 128}}, 128),
        ({"tokenizer_config.json": {"model_max_length": 1e30}}, 256),
    ],
)
def test_the_window_is_what_the_model_declares(tmp_path, files, window):
    assert declared_window(folder_with(tmp_path, files), DEFAULT_FILE) == window


def test_an_entry_overrides_what_the_files_declare(tmp_path, default):
    declared = {"1_Pooling/config.json": {"pooling_mode": "cls"}, "sentence_bert_config.json": {"max_seq_length": 64}}
    entry = Local(onnx=folder_with(tmp_path, declared), file="model.onnx", dimension=384)
    (tmp_path / "model.onnx").symlink_to(model_folder(DEFAULT_MODEL, DEFAULT_FILE) / DEFAULT_FILE)
    (tmp_path / "tokenizer.json").symlink_to(model_folder(DEFAULT_MODEL, DEFAULT_FILE) / "tokenizer.json")
    assert LocalModel.listed_as(entry).embed_query(TEXT) @ default.embed_query(TEXT) < 0.9
    pinned = LocalModel.listed_as(entry.model_copy(update={"pooling": "mean", "window": 256}))
    assert np.array_equal(pinned.embed_query(TEXT * 20), default.embed_query(TEXT * 20))


def test_a_space_from_the_first_release_keeps_the_pooling_of_its_stored_vectors(tmp_path, default, monkeypatch):
    folder = folder_with(tmp_path, {"1_Pooling/config.json": {"pooling_mode": "cls"}})
    (tmp_path / "model.onnx").symlink_to(model_folder(DEFAULT_MODEL, DEFAULT_FILE) / DEFAULT_FILE)
    (tmp_path / "tokenizer.json").symlink_to(model_folder(DEFAULT_MODEL, DEFAULT_FILE) / "tokenizer.json")
    listed = {"own": Local(name="own", onnx=folder, file="model.onnx", dimension=384)}
    monkeypatch.setattr(embedding, "listed_models", lambda: listed)
    old, new = (embedding.embed_passages(Space(1, "own", 384, False, kept), [TEXT])[0] for kept in (True, False))
    assert np.array_equal(old, default.embed_query(TEXT))
    assert old @ new < 0.9


def test_a_model_on_the_hub_that_declares_nothing_gets_the_usual_settings():
    assert (declared_pooling(DEFAULT_MODEL, DEFAULT_FILE), declared_window(DEFAULT_MODEL, DEFAULT_FILE)) == (
        "mean",
        256,
    )


def test_a_model_is_downloaded_once_and_past_a_read_only_cache(tmp_path, monkeypatch, default):
    (image := tmp_path / "image").mkdir()
    monkeypatch.setattr(model_files.constants, "HF_HUB_CACHE", str(image))
    # No mode makes a folder read-only to root.
    monkeypatch.setattr(model_files.os, "access", lambda path, _mode: path != image)
    monkeypatch.setenv("HOME", str(tmp_path))
    folder = model_folder(DEFAULT_MODEL, DEFAULT_FILE)
    assert folder.is_relative_to(tmp_path / ".cache") and not list(image.iterdir())
    assert [file.name for file in folder.rglob("*.onnx")] == ["model_quantized.onnx"]

    monkeypatch.setattr(model_files.constants, "HF_HUB_OFFLINE", True)
    entry = Local(onnx=DEFAULT_MODEL, file=DEFAULT_FILE, dimension=384)
    assert np.array_equal(LocalModel.listed_as(entry).embed_query(TEXT), default.embed_query(TEXT))


def test_a_cache_with_only_the_model_and_its_tokenizer_works_offline(tmp_path, monkeypatch, default):
    whole, repo = model_folder(DEFAULT_MODEL, DEFAULT_FILE), tmp_path / "models--some--model"
    (snapshot := repo / "snapshots" / whole.name).mkdir(parents=True)
    shutil.copytree(whole.parent.parent / "refs", repo / "refs")
    (snapshot / "model.onnx").symlink_to(whole / DEFAULT_FILE)
    (snapshot / "tokenizer.json").symlink_to(whole / "tokenizer.json")
    monkeypatch.setattr(model_files.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(model_files.constants, "HF_HUB_OFFLINE", True)
    entry = Local(onnx="some/model", file="model.onnx", dimension=384)
    assert np.array_equal(LocalModel.listed_as(entry).embed_query(TEXT), default.embed_query(TEXT))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"has no model\.onnx"):
        LocalModel(str(tmp_path), "model.onnx")


def test_the_measured_floor_is_the_default_models_and_follows_a_models_offset(default):
    floor = measure_floor(default.embed, default.embed)
    assert floor == pytest.approx(USUAL_FLOOR, abs=0.011)

    def crowded(texts):
        """Every cosine becomes 0.75 + a quarter of what it was, much as with the E5 models."""
        return np.pad(default.embed(texts) / 2, [(0, 0), (0, 1)], constant_values=0.75**0.5)

    assert measure_floor(crowded, crowded) == pytest.approx(0.75 + floor / 4, abs=0.011)
