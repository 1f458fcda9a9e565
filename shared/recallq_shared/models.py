"""The embedding models that a brain may choose from."""

from dataclasses import dataclass

from recallq_shared.problems import invalid

DEFAULT_MODEL = "default"


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    dimension: int
    min_similarity: float
    """Below this cosine, a match is noise."""
    paid: bool = False


_MODELS = {DEFAULT_MODEL: Model(DEFAULT_MODEL, dimension=384, min_similarity=0.2)}


def model_named(name: str) -> Model:
    if name not in _MODELS:
        raise invalid("embedding", f"must be one of the fleet's models: {', '.join(_MODELS)}")
    return _MODELS[name]
