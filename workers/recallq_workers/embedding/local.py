"""A sentence embedding model that runs in this process, on ONNX Runtime."""

import ctypes
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recallq_shared.checkpoints import checkpoint
from recallq_shared.models import USUAL_WINDOW, Local, Pooling
from recallq_workers.embedding.model_files import declared_pooling, declared_window
from recallq_workers.embedding.onnx_model import OnnxModel
from recallq_workers.ranking.corpus import Vector

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_FILE = "onnx/model_quantized.onnx"
_FEW_TEXTS = 4
"""As in a chat's turn. Starting threads for these would cost more than it saves."""
_POOL: dict[Pooling, Callable[[NDArray[np.float32]], ArrayLike]] = {
    # The sum has the mean's direction, and weighs the parts of a long text by their lengths.
    "mean": lambda states: states.sum(axis=0),
    "max": lambda states: states.max(axis=0),
    "cls": lambda states: states[0],
    "last": lambda states: states[-1],
}


class LocalModel:
    """A model from the Hugging Face Hub or a folder. One instance serves any number of threads."""

    def __init__(
        self,
        repo_or_folder: str = DEFAULT_MODEL,
        file: str = DEFAULT_FILE,
        threads: int = 1,
        query_prefix: str = "",
        passage_prefix: str = "",
        pooling: Pooling = "mean",
        window: int = USUAL_WINDOW,
    ) -> None:
        self.threads, self.pooling, self.window = threads, pooling, window
        self._model = OnnxModel(repo_or_folder, file)
        frame = self._model.tokenizer.encode("").ids
        self._opening, self._closing = frame[:-1], frame[-1:]
        self._query_prefix = self._tokens(query_prefix)
        self._passage_prefix = self._tokens(passage_prefix)
        self.dimension = len(self.embed_query("warm up"))
        # Loading takes much memory for a moment, which glibc would keep: 150 MiB for the multilingual model.
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)

    @classmethod
    def listed_as(cls, model: Local, threads: int = 1) -> Self:
        pooling = model.pooling or declared_pooling(model.onnx, model.file)
        window = model.window or declared_window(model.onnx, model.file)
        return cls(model.onnx, model.file, threads, model.query_prefix, model.passage_prefix, pooling, window)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each text. The texts are divided among `threads` threads."""
        # No batches: an int8 model scales its activations over the whole batch, padding included, so a text's vector
        # would depend on its neighbours. On a CPU, batching saves next to nothing.
        vectors = np.empty((len(texts), self.dimension), np.float32)
        with ThreadPoolExecutor(self.threads, "embed") as pool:
            each = pool.map if len(texts) > _FEW_TEXTS else map
            for row, vector in enumerate(each(partial(self._embed, self._passage_prefix), texts)):
                checkpoint()
                vectors[row] = vector
        return vectors

    @contextmanager
    def embedding_meanwhile(self, texts: Mapping[bytes, str], seconds: float) -> Iterator[dict[bytes, Vector]]:
        """Embed texts during the block and for at most `seconds` after it. The dict then has those that are ready."""
        pool, ready = ThreadPoolExecutor(self.threads, "embed"), dict[bytes, Vector]()
        futures = {key: pool.submit(self._embed, self._passage_prefix, text) for key, text in texts.items()}
        try:
            yield ready
            wait(futures.values(), seconds)
        finally:
            pool.shutdown(cancel_futures=True)
        ready |= {key: each.result() for key, each in futures.items() if not (each.cancelled() or each.exception())}

    def embed_query(self, text: str) -> Vector:
        return self._embed(self._query_prefix, text)

    def _tokens(self, text: str) -> list[int]:
        return list(self._model.tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def _embed(self, prefix: list[int], text: str) -> Vector:
        """A text longer than the model's window is read in equal parts, whose vectors are added up."""
        tokens = self._tokens(text)
        room = max(self.window - len(self._opening) - len(prefix) - len(self._closing), self.window // 2)
        parts = max(1, -(-len(tokens) // room))
        size = max(1, -(-len(tokens) // parts))
        total = sum(self._pool(prefix + tokens[part * size : (part + 1) * size]) for part in range(parts))
        return np.asarray(total / max(float(np.linalg.norm(total)), 1e-12), np.float32)

    def _pool(self, tokens: list[int]) -> Vector:
        states = self._model.run(self._opening + tokens + self._closing)
        # One dimension means that the model has pooled them itself.
        return np.asarray(_POOL[self.pooling](states) if states.ndim == 2 else states)
