"""The rerankers that a brain may choose from. The fleet's operator lists them in RECALLQ_RERANKERS."""

import os
from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from recallq_shared.listings import Service, local_or_remote, parse_listing
from recallq_shared.problems import ProblemError

VARIABLE = "RECALLQ_RERANKERS"
DEFAULT_RERANKER = "default"
"""A brain that has chosen none uses the one of this name, if the operator lists it."""


class _Reranker(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = ""
    candidates: int = Field(default=16, ge=2, le=64)
    """How many of a recall's best items it scores."""


class LocalReranker(_Reranker):
    """An ONNX cross-encoder that runs in the workers."""

    onnx: str = Field(min_length=1)
    """A repository on the Hugging Face Hub, or a folder."""
    file: str = "onnx/model.onnx"
    max_tokens: int = Field(default=384, ge=64, le=8192)
    """Of a query and a passage together. The rest of the passage is not read."""


class RemoteReranker(_Reranker, Service):
    """A service with a `/rerank` endpoint."""

    api: Literal["cohere", "tei"] = "cohere"
    """Jina, Voyage and vLLM speak Cohere's."""
    model: str | None = None


Reranker = LocalReranker | RemoteReranker
_Entry = Annotated[
    Annotated[LocalReranker, Tag("onnx")] | Annotated[RemoteReranker, Tag("url")], Discriminator(local_or_remote)
]


@cache
def listed_rerankers() -> dict[str, Reranker]:
    return parse_listing(os.environ.get(VARIABLE, ""), _Entry, VARIABLE, "docs/models.md")


def reranker_of(chosen: str | None) -> Reranker:
    """That of a brain, given the name that its admin chose."""
    if reranker := listed_rerankers().get(chosen or DEFAULT_RERANKER):
        return reranker
    if not listed_rerankers():
        detail = f"This service has no reranker. Its operator can list one in {VARIABLE}."
    elif chosen:
        detail = f"The brain's reranker `{chosen}` is no longer in {VARIABLE}. List it again, or choose another."
    else:
        detail = f"The brain has no reranker. Its admin can set `reranker` to one of: {', '.join(listed_rerankers())}."
    raise ProblemError(422, "no_reranker", detail, field="rerank")
