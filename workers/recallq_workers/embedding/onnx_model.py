"""A transformer and its tokenizer from the Hugging Face Hub or a folder, run on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer


class OnnxModel:
    def __init__(self, repo_or_folder: str, file: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        # With these on, ONNX Runtime would keep each thread's peak memory for good, and a memory plan for each text
        # length.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            locate(repo_or_folder, file), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]
        tokenizer = Tokenizer.from_file(locate(repo_or_folder, "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()

    def run(self, tokens: Sequence[int], types: Sequence[int] | None = None) -> NDArray[np.float32]:
        """The model's first output for one text. `types` tell the two texts of a pair apart."""
        ids = np.array([tokens], np.int64)
        type_ids = np.zeros_like(ids) if types is None else np.array([types], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": type_ids}
        output: NDArray[np.float32] = self._session.run(self._outputs, {name: known[name] for name in self._inputs})[0][
            0
        ]
        return output


def locate(repo_or_folder: str, file: str) -> str:
    """The path of one of a model's files. The network is used only if it is not yet on this machine."""
    folder = Path(repo_or_folder).expanduser()
    if folder.is_dir():
        if not (folder / file).is_file():
            raise FileNotFoundError(f"the model folder {folder} has no {file}; add it, or name another model")
        return str(folder / file)
    cached = try_to_load_from_cache(repo_or_folder, file)
    return cached if isinstance(cached, str) else str(hf_hub_download(repo_or_folder, file))
