"""A sentence embedding model that runs in this process, on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer

from recallq_workers.ranking.corpus import Vector

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_FILE = "onnx/model_quantized.onnx"
WINDOW_TOKENS = 256


class LocalModel:
    """A mean-pooled model from the Hugging Face Hub or a folder. One instance serves any number of threads."""

    def __init__(
        self,
        repo_or_folder: str = DEFAULT_MODEL,
        file: str = DEFAULT_FILE,
        threads: int = 1,
        query_prefix: str = "",
        passage_prefix: str = "",
    ) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        # With these on, ONNX Runtime would keep each thread's peak memory for good, and a memory plan for each text
        # length.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._threads = threads
        self._session = onnxruntime.InferenceSession(
            _locate(repo_or_folder, file), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]
        tokenizer = Tokenizer.from_file(_locate(repo_or_folder, "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        frame = self._tokenizer.encode("").ids
        self._opening, self._closing = frame[:-1], frame[-1:]
        self._query_prefix = self._tokens(query_prefix)
        self._passage_prefix = self._tokens(passage_prefix)
        self.dimension = len(self.embed_query("warm up"))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each text. The texts are divided among `threads` threads."""
        # No batches: an int8 model scales its activations over the whole batch, padding included, so a text's vector
        # would depend on its neighbours. On a CPU, batching saves next to nothing.
        vectors = np.empty((len(texts), self.dimension), np.float32)
        with ThreadPoolExecutor(self._threads, "embed") as pool:
            for row, vector in enumerate(pool.map(partial(self._embed, self._passage_prefix), texts)):
                vectors[row] = vector
        return vectors

    def embed_query(self, text: str) -> Vector:
        return self._embed(self._query_prefix, text)

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def _embed(self, prefix: list[int], text: str) -> Vector:
        """A text longer than the model's window is read in equal parts, and all its tokens are pooled."""
        tokens = self._tokens(text)
        room = max(WINDOW_TOKENS - len(self._opening) - len(prefix) - len(self._closing), WINDOW_TOKENS // 2)
        parts = max(1, -(-len(tokens) // room))
        size = max(1, -(-len(tokens) // parts))
        total = sum(self._pool(prefix + tokens[part * size : (part + 1) * size]) for part in range(parts))
        return np.asarray(total / max(float(np.linalg.norm(total)), 1e-12), np.float32)

    def _pool(self, tokens: list[int]) -> Vector:
        ids = np.array([self._opening + tokens + self._closing], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(self._outputs, {name: known[name] for name in self._inputs})[0][0]
        pooled: Vector = states.sum(axis=0) if states.ndim == 2 else states
        return pooled


def _locate(repo_or_folder: str, file: str) -> str:
    """The path of one of a model's files. The network is used only if it is not yet on this machine."""
    folder = Path(repo_or_folder).expanduser()
    if folder.is_dir():
        if not (folder / file).is_file():
            raise FileNotFoundError(f"the model folder {folder} has no {file}; add it, or name another model")
        return str(folder / file)
    cached = try_to_load_from_cache(repo_or_folder, file)
    return cached if isinstance(cached, str) else str(hf_hub_download(repo_or_folder, file))
