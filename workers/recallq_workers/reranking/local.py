"""A cross-encoder that runs in this process, on ONNX Runtime."""

import time
from collections.abc import Sequence

from recallq_shared.checkpoints import checkpoint
from recallq_workers.embedding.onnx_model import OnnxModel

MAX_QUERY_CHARS = 600


class CrossEncoder:
    """A model with one output, such as ms-marco-MiniLM-L6-v2. One instance serves any number of threads."""

    def __init__(self, repo_or_folder: str, file: str, max_tokens: int) -> None:
        self._model, self._max_tokens = OnnxModel(repo_or_folder, file), max_tokens
        self._score("warm", "up")

    def score(self, query: str, passages: Sequence[str], seconds: float) -> list[float]:
        """One at a time, so that no score depends on the others, and the deadline is looked at between them."""
        deadline, scores = time.monotonic() + seconds, []
        for passage in passages:
            checkpoint()
            if time.monotonic() > deadline:
                raise TimeoutError
            scores.append(self._score(query[:MAX_QUERY_CHARS], passage))
        return scores

    def _score(self, query: str, passage: str) -> float:
        pair = self._model.tokenizer.encode((query, passage), encode_special_tokens=True)
        ids, types = list(pair.ids), list(pair.type_ids)
        # The last token closes the pair, and stays.
        del ids[self._max_tokens - 1 : -1], types[self._max_tokens - 1 : -1]
        return float(self._model.run(ids, types).item())
