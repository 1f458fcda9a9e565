"""A sentence embedding model that runs in this process, on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from recallq_workers.embedding.onnx_model import OnnxModel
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
        self._threads = threads
        self._model = OnnxModel(repo_or_folder, file)
        frame = self._model.tokenizer.encode("").ids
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
        return list(self._model.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def _embed(self, prefix: list[int], text: str) -> Vector:
        """A text longer than the model's window is read in equal parts, and all its tokens are pooled."""
        tokens = self._tokens(text)
        room = max(WINDOW_TOKENS - len(self._opening) - len(prefix) - len(self._closing), WINDOW_TOKENS // 2)
        parts = max(1, -(-len(tokens) // room))
        size = max(1, -(-len(tokens) // parts))
        total = sum(self._pool(prefix + tokens[part * size : (part + 1) * size]) for part in range(parts))
        return np.asarray(total / max(float(np.linalg.norm(total)), 1e-12), np.float32)

    def _pool(self, tokens: list[int]) -> Vector:
        states = self._model.run(self._opening + tokens + self._closing)
        pooled: Vector = states.sum(axis=0) if states.ndim == 2 else states
        return pooled
