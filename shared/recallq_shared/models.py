"""The embedding models that a brain may choose from. Two are built in, and RECALLQ_MODELS lists more."""

import os
from functools import cache
from typing import Annotated, ClassVar, Literal, TypeGuard

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from recallq_shared.listings import Service, local_or_remote, parse_listing
from recallq_shared.problems import ProblemError, invalid

DEFAULT_MODEL = "default"
VARIABLE = "RECALLQ_MODELS"
USUAL_FLOOR = 0.2
USUAL_WINDOW = 256

Pooling = Literal["mean", "cls", "max", "last"]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
    paid: ClassVar[bool] = False
    """Whether a call costs money, or may."""

    name: str = ""
    dimension: int = Field(ge=1, le=16_000)
    min_similarity: float | None = Field(default=None, ge=-1, lt=1)
    """Below this cosine, a match is noise. If it is not given it is measured: see `storage/floors.py`."""
    english_only: bool = False
    """Its cosine is then no evidence for a question in another language."""
    query_prefix: str = ""
    passage_prefix: str = ""


class Local(Model):
    """An ONNX model that runs in the workers."""

    onnx: str = Field(min_length=1)
    """A repository on the Hugging Face Hub, or a folder."""
    file: str = "onnx/model.onnx"
    pooling: Pooling | None = None
    window: int | None = Field(default=None, ge=16)
    """In tokens. Both are read from the model's own files, unless they are given."""


class Remote(Model, Service):
    """A model behind an endpoint like OpenAI's."""

    paid: ClassVar[bool] = True

    model: str
    send_dimension: bool | Literal["output_dimension"] = False
    """For a model that can shorten its vectors. Others refuse the parameter, and Voyage gives it another name."""
    max_batch: int = Field(default=32, ge=1, le=2048)
    max_tokens: int = Field(default=8192, ge=128)
    max_batch_tokens: int = Field(default=300_000, ge=128)
    timeout_seconds: float = Field(default=60, gt=0)


_Entry = Annotated[Annotated[Local, Tag("onnx")] | Annotated[Remote, Tag("url")], Discriminator(local_or_remote)]
ENGLISH = Local(
    name=DEFAULT_MODEL,
    onnx="Xenova/all-MiniLM-L6-v2",
    file="onnx/model_quantized.onnx",
    dimension=384,
    min_similarity=USUAL_FLOOR,
    english_only=True,
    pooling="mean",
    window=USUAL_WINDOW,
)
MULTILINGUAL = Local(
    name="multilingual",
    onnx="ibm-granite/granite-embedding-97m-multilingual-r2",
    file="model.safetensors",
    dimension=384,
    min_similarity=0.76,
    pooling="cls",
    window=512,
)
MULTILINGUAL_FROM = 0.1
"""The share of a brain's text that must be in other languages than English for the brain to move by itself."""
BUILT_IN = {model.name: model for model in (ENGLISH, MULTILINGUAL)}


def parse_models(listed: str) -> dict[str, Local | Remote]:
    return BUILT_IN | parse_listing(listed, _Entry, VARIABLE, "docs/models.md")


@cache
def listed_models() -> dict[str, Local | Remote]:
    return parse_models(os.environ.get(VARIABLE, ""))


def model_named(name: str) -> Local | Remote:
    """The model that a brain's admin asked for. Raises if it is not listed."""
    if name not in listed_models():
        raise invalid("embedding", f"must be one of the fleet's models: {', '.join(listed_models())}")
    return listed_models()[name]


def model_in_use(name: str) -> Model:
    """A brain's current model.

    If it is no longer listed, this gives defaults, so that the other channels still work.
    """
    return listed_models().get(name) or Model(name=name, dimension=1, min_similarity=USUAL_FLOOR)


def is_usable(model: Model | None, needs_entry: bool) -> TypeGuard[Local | Remote]:
    """Whether the model that is listed under a space's name is the space's own: see `Space.needs_entry`."""
    return model is not None and not (needs_entry and model is MULTILINGUAL)


def unlisted(name: str) -> ProblemError:
    detail = f"The brain's model `{name}` is no longer in {VARIABLE}. List it again, or give the brain another."
    return ProblemError(424, "embedding_unlisted", detail)


def wrong_dimension(name: str, given: int, wanted: int) -> ProblemError:
    detail = (
        f"The model `{name}` gave a vector of {given} dimensions, and the brain's have {wanted}. "
        f"Its operator should correct `dimension` in {VARIABLE}; then choose the model again."
    )
    return ProblemError(424, "embedding_wrong_dimension", detail)
