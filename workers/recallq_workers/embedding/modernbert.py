"""A ModernBERT encoder, built for ONNX Runtime from its original weights in a safetensors file."""

import json
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

_TYPES = {"BF16": ml_dtypes.bfloat16, "F16": np.float16, "F32": np.float32}
_KIND = {"model_type": "modernbert", "hidden_activation": "silu"} | dict.fromkeys(
    ("attention_bias", "mlp_bias", "norm_bias"), False
)
"""The settings in `config.json` that the graph takes for granted."""
_CONTRIB = "com.microsoft"
_BLOCK = 128
"""How many weights share a scale. Activations are scaled in such blocks too, so that an outlier spoils only its own."""


class ModernBert:
    def __init__(self, file: Path) -> None:
        self._config = json.loads(file.with_name("config.json").read_bytes())
        if any(self._config.get(key) != value for key, value in _KIND.items()):
            raise ValueError(f"{file} is not of the built-in multilingual model's kind; name an ONNX file instead")
        self._file = file
        self._token_vectors = _tensors(file)["embeddings.tok_embeddings.weight"]

    def inputs(self, tokens: Sequence[int]) -> dict[str, NDArray[Any]]:
        """Most of the weights are the tokens' vectors. They stay in the file, since a language needs few of them."""
        positions = np.arange(len(tokens))
        is_near = abs(positions[:, None] - positions) <= self._config["local_attention"] // 2
        inputs = {"tokens": self._token_vectors[list(tokens)][None], "window": np.where(is_near, 0, -1e9)[None, None]}
        half = self._config["hidden_size"] // self._config["num_attention_heads"] // 2
        for reach in ("global", "local"):
            angles = np.outer(positions, self._config[f"{reach}_rope_theta"] ** -(np.arange(half) / half))
            inputs |= {f"{reach}_cos": np.cos(angles), f"{reach}_sin": np.sin(angles)}
        return {name: values.astype(np.float32) for name, values in inputs.items()}

    def onnx(self) -> bytes:
        """The layers, as a model that takes `inputs` and gives a vector for each token."""
        config, graph = self._config, _Graph(_tensors(self._file), self._config["norm_eps"])
        heads, start = config["num_attention_heads"], graph.constant(np.zeros(1, np.int64))
        states = graph.norm("tokens", "embeddings.norm")
        for number in range(config["num_hidden_layers"]):
            layer, reach = f"layers.{number}", "local" if number % config["global_attn_every_n_layers"] else "global"
            normed = graph.norm(states, f"{layer}.attn_norm") if number else states
            queries, keys, values = graph.split(graph.linear(normed, f"{layer}.attn.Wqkv"), 3)
            queries, keys = (
                graph.add("RotaryEmbedding", each, start, f"{reach}_cos", f"{reach}_sin", domain=_CONTRIB)
                for each in (queries, keys)
            )
            window = ("", "", "window") if reach == "local" else ()
            seen = graph.add("MultiHeadAttention", queries, keys, values, *window, num_heads=heads, domain=_CONTRIB)
            states = graph.add("Add", states, graph.linear(seen, f"{layer}.attn.Wo"))
            inner, gate = graph.split(graph.linear(graph.norm(states, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi"), 2)
            gated = graph.add("Mul", graph.add("Mul", inner, graph.add("Sigmoid", inner)), gate)
            states = graph.add("Add", states, graph.linear(gated, f"{layer}.mlp.Wo"))
        return graph.serialized(list(self.inputs([0])), graph.norm(states, "final_norm"))


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self._weights, self._epsilon = weights, epsilon
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
        self._model = helper.make_model(helper.make_graph([], "encoder", [], []), opset_imports=versions, ir_version=9)
        self._graph = self._model.graph

    def constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def split(self, whole: str, count: int) -> list[str]:
        parts = [f"{whole}.{part}" for part in range(count)]
        self._graph.node.append(helper.make_node("Split", [whole], parts, axis=-1, num_outputs=count))
        return parts

    def norm(self, states: str, name: str) -> str:
        return self.add("LayerNormalization", states, self.constant(self._weight(name)), epsilon=self._epsilon)

    def linear(self, states: str, name: str) -> str:
        """In 8 bits."""
        weight = self._weight(name)
        rows, columns = weight.shape
        blocks = weight.reshape(rows, -1, _BLOCK)
        scales = np.maximum(abs(blocks).max(axis=2, keepdims=True), 1e-12) / 127
        stored = self.constant((np.rint(blocks / scales) + 128).astype(np.uint8)), self.constant(scales.ravel())
        shape = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK}
        return self.add("MatMulNBits", states, *stored, accuracy_level=4, domain=_CONTRIB, **shape)

    def serialized(self, inputs: list[str], output: str) -> bytes:
        self._graph.input.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in inputs)
        self._graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
        return bytes(self._model.SerializeToString())

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._weights[f"{name}.weight"].astype(np.float32)


def _tensors(file: Path) -> dict[str, NDArray[Any]]:
    """Views of the file, which the safetensors package would copy into each process's memory."""
    with file.open("rb") as opened:
        mapped = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(mapped[:8], "little")
    return {
        name: np.ndarray(entry["shape"], _TYPES[entry["dtype"]], mapped, start + entry["data_offsets"][0])
        for name, entry in json.loads(mapped[8:start]).items()
        if name != "__metadata__"
    }
