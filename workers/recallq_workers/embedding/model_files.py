"""Finding a local model's files, in a folder or on the Hugging Face Hub, and reading what they declare."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants, snapshot_download, try_to_load_from_cache
from huggingface_hub.errors import LocalEntryNotFoundError

from recallq_shared.models import USUAL_WINDOW, Pooling

_POOLINGS: dict[str, Pooling] = {
    "mean": "mean",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",
    "cls": "cls",
    "cls_token": "cls",
    "max": "max",
    "max_tokens": "max",
    "lasttoken": "last",
}
"""By sentence-transformers' names for them."""
_SETTINGS = ("1_Pooling/config.json", "sentence_bert_config.json", "tokenizer_config.json")


def model_folder(repo_or_folder: str, onnx_file: str, *needed: str) -> Path:
    """The folder that holds a model. The network is used only if the ONNX file, or one that is `needed`, is missing."""
    if (folder := Path(repo_or_folder).expanduser()).is_dir():
        return folder
    # A large model keeps its weights beside it, in `model.onnx_data` or the like.
    files = [f"{onnx_file}*", *dict.fromkeys(("tokenizer.json", *_SETTINGS, *needed))]
    cache, revision = _cache(repo_or_folder, onnx_file), None
    with suppress(LocalEntryNotFoundError):
        folder = Path(snapshot_download(repo_or_folder, allow_patterns=files, cache_dir=cache, local_files_only=True))
        if all((folder / name).is_file() for name in (onnx_file, *needed)):
            return folder
        revision = folder.name  # A newer one might not give the vectors that are stored.
    return Path(snapshot_download(repo_or_folder, allow_patterns=files, cache_dir=cache, revision=revision))


def _cache(repo: str, onnx_file: str) -> Path:
    """The image's cache holds the built-in models and is read-only, so any other model goes into the home folder's."""
    cache = Path(constants.HF_HUB_CACHE)
    if not cache.exists() or os.access(cache, os.W_OK) or try_to_load_from_cache(repo, onnx_file):
        return cache
    return Path.home() / ".cache/huggingface/hub"


def declared_pooling(repo_or_folder: str, onnx_file: str) -> Pooling:
    """The mean, if the model does not say."""
    declared = _read_json(repo_or_folder, "1_Pooling/config.json", onnx_file)
    flagged = [key.removeprefix("pooling_mode_") for key, on in declared.items() if on is True and "_mode_" in key]
    named = declared.get("pooling_mode")
    modes = [named] if isinstance(named, str) else named or flagged or ["mean"]
    if len(modes) > 1 or modes[0] not in _POOLINGS:
        raise ValueError(f"{repo_or_folder} pools by {' and '.join(modes)}, which recallq cannot; set `pooling`")
    return _POOLINGS[modes[0]]


def declared_window(repo_or_folder: str, onnx_file: str) -> int:
    """The length that it was trained for. A tokenizer's limit is often far more, so that can only shorten it."""
    if trained := _read_json(repo_or_folder, "sentence_bert_config.json", onnx_file).get("max_seq_length"):
        return int(trained)
    limit = _read_json(repo_or_folder, "tokenizer_config.json", onnx_file).get("model_max_length")
    return int(min(limit or USUAL_WINDOW, USUAL_WINDOW))


def _read_json(repo_or_folder: str, file: str, onnx_file: str) -> dict[str, Any]:
    path = model_folder(repo_or_folder, onnx_file, file) / file
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}
