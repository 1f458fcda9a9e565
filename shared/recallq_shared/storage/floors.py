"""Each model's similarity floor: the operator's, or else the one that a worker measured and stored for the fleet."""

import hashlib

from recallq_shared.models import USUAL_FLOOR, Model
from recallq_shared.storage.database import named_queries, primary

SQL = named_queries(__file__)
_SHAPES_THE_VECTORS = {"onnx", "file", "pooling", "model", "dimension", "query_prefix", "passage_prefix", "name"}

_measured: dict[Model, float] = {}
"""A stored floor never changes."""


def floor_of(model: Model) -> float:
    floor = known_floor(model)
    return USUAL_FLOOR if floor is None else floor


def known_floor(model: Model) -> float | None:
    if model.min_similarity is not None:
        return model.min_similarity
    if model not in _measured:
        for (floor,) in primary().execute(SQL["read"], [_fingerprint(model)]):
            _measured[model] = floor
    return _measured.get(model)


def store_floor(model: Model, floor: float) -> None:
    primary().execute(SQL["store"], [_fingerprint(model), floor])


def _fingerprint(model: Model) -> bytes:
    return hashlib.sha256(model.model_dump_json(include=_SHAPES_THE_VECTORS).encode()).digest()
