"""Finding a local model's files, in a folder or on the Hugging Face Hub, and reading what they declare."""

import json
import logging
import mmap
import os
import re
from pathlib import Path, PurePosixPath
from typing import Any

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError

from recallq_shared.models import USUAL_WINDOW, Pooling

log = logging.getLogger(__name__)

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
_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f])")
"""How a tensor in an ONNX file names the file that holds its weights: the key, then the length of the name."""


def locate(repo_or_folder: str, file: str) -> str:
    """The path of one of a model's files. The network is used only if it is not yet on this machine."""
    folder = Path(repo_or_folder).expanduser()
    if folder.is_dir():
        if not (folder / file).is_file():
            raise FileNotFoundError(f"the model folder {folder} has no {file}; add it, or name another model")
        return str(folder / file)
    known = _look_up(repo_or_folder, file)
    if isinstance(known, str):
        return known
    if known is not None:
        raise FileNotFoundError(f"{repo_or_folder} has no {file}")
    try:
        return str(hf_hub_download(repo_or_folder, file, cache_dir=_caches()[-1]))
    except RemoteEntryNotFoundError as error:
        raise FileNotFoundError(f"{repo_or_folder} has no {file}") from error
    except LocalEntryNotFoundError as error:
        # A mirror's 404 may lack the header by which the Hub's client knows a missing file.
        if isinstance(cause := error.__cause__, HfHubHTTPError) and cause.response.status_code == 404:
            raise FileNotFoundError(f"{repo_or_folder} has no {file}") from error
        raise


def locate_with_weights(repo_or_folder: str, file: str) -> str:
    """As `locate`, for an ONNX file. A large one keeps its weights in other files, which must lie beside it."""
    path = locate(repo_or_folder, file)
    with Path(path).open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        names = {content[found.end() : found.end() + ord(found[1])] for found in _LOCATION.finditer(content)}
    for name in map(PurePosixPath, map(bytes.decode, names)):
        if name.is_absolute() or ".." in name.parts:
            raise ValueError(f"{file} names weights outside its own folder")
        locate(repo_or_folder, str(PurePosixPath(file).parent / name))
    return path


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
    try:
        return dict(json.loads(Path(locate(repo_or_folder, file)).read_bytes()))
    except LocalEntryNotFoundError:
        # A cache that an earlier release filled has the model without these files, and must go on working offline.
        if not isinstance(_look_up(repo_or_folder, onnx_file), str):
            raise
        log.warning("a model's settings could not be fetched; using the usual ones", extra={"file": file})
    except FileNotFoundError:
        pass
    return {}


def _look_up(repo: str, file: str) -> object:
    """A path; or None if the caches do not know the file; or anything else if they know that there is none."""
    found = (try_to_load_from_cache(repo, file, cache_dir=cache) for cache in _caches())
    return next((each for each in found if each is not None), None)


def _caches() -> list[Path]:
    """Downloads go to the last. If the Hub's cache is read-only, as the image's is, that is the user's own."""
    cache = Path(constants.HF_HUB_CACHE)
    if cache.exists() and not os.access(cache, os.W_OK):
        return [cache, Path.home() / ".cache/huggingface/hub"]
    return [cache]
