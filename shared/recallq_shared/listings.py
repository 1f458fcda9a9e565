"""Lists of models that an operator gives as JSON in a variable, each entry under its name."""

from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from recallq.wire.base import BrainName


class Service(BaseModel):
    """Where a model is served over HTTP, and how its key is sent."""

    url: str = Field(pattern=r"^https?://[^/@\s]+(/\S*)?$", repr=False)
    key_env: str | None = Field(default=None, pattern=r"^[A-Z][A-Z0-9_]*$")
    """The name of the variable that holds the key, which only the workers that call the service need."""
    key_header: str | None = Field(default=None, pattern=r"^[A-Za-z][A-Za-z0-9-]*$")
    """A header that takes the bare key, such as Azure's `api-key`. Without it, the key is a bearer token."""


def parse_listing(listed: str, entry: Any, variable: str, page: str) -> dict[str, Any]:
    """The entries, each with its `name` filled in. `entry` is their type, and `page` their documentation.

    Raises ValueError, which quotes nothing of the list: a key may have been put there by mistake.
    """
    try:
        entries: dict[str, Any] = TypeAdapter(dict[BrainName, entry]).validate_json(listed or "{}")
    except ValidationError as error:
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        # Where an entry may be of two kinds, its name is followed by the kind, which the operator did not write.
        name, *rest = first["loc"] or ("",)
        place = ".".join(map(str, (name, *(rest if isinstance(entry, type) else rest[1:]))))
        raise ValueError(f"{variable}{f', {place}' if place else ''}: {first['msg']}. See {page}.") from None
    return {name: each.model_copy(update={"name": name}) for name, each in entries.items()}


def local_or_remote(entry: Any) -> str:
    return "onnx" if isinstance(entry, dict) and "onnx" in entry else "url"
