"""A transformer and its tokenizer from the Hugging Face Hub or a folder, run on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from recallq_workers.embedding.model_files import model_folder


class OnnxModel:
    def __init__(self, repo_or_folder: str, file: str) -> None:
        is_onnx = not file.endswith(".safetensors")
        needed = ["tokenizer.json"] if is_onnx else ["tokenizer.json", "config.json"]
        folder = model_folder(repo_or_folder, file, *needed)
        for name in (file, *needed):
            if not (folder / name).is_file():
                raise FileNotFoundError(f"{repo_or_folder} has no {name}; add it, or name another model")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        # With these on, ONNX Runtime would keep each thread's peak memory for good, and a memory plan for each text
        # length.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        model: Path | bytes = folder / file
        self._encoder = None
        if not is_onnx:
            from recallq_workers.embedding.modernbert import ModernBert

            self._encoder = ModernBert(folder / file)
            model = self._encoder.onnx()
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self.tokenizer = tokenizer.compile()

    def run(self, tokens: Sequence[int], types: Sequence[int] | None = None) -> NDArray[np.float32]:
        """The model's first output for one text. `types` tell the two texts of a pair apart."""
        ids = np.array([tokens], np.int64)
        type_ids = np.zeros_like(ids) if types is None else np.array([types], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": type_ids}
        known["position_ids"] = np.arange(len(tokens), dtype=np.int64)[None]
        if self._encoder:
            known |= self._encoder.inputs(tokens)
        [batch] = self._session.run(self._outputs, {name: known[name] for name in self._inputs})
        return np.asarray(batch[0])
