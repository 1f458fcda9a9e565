"""Configuration, from the environment."""

from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, Json, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from recallq_shared.access.oidc import Oidc


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RECALLQ_", env_ignore_empty=True, use_attribute_docstrings=True)

    database_url: str = Field(repr=False)
    """The primary PostgreSQL."""
    redis_url: str = Field(repr=False)
    """Redis, as `redis://`, `rediss://`, `unix://` or `redis+sentinel://`."""
    admin_token: SecretStr | None = Field(default=None, min_length=16)
    """The first fleet admin's token."""
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    """A token that may read `/metrics` and nothing else. Without it, that takes a fleet admin's."""
    oidc: Annotated[Json[Oidc] | None, NoDecode] = None
    """The [identity provider](access.md#sign-in-through-an-identity-provider), and what its claims grant."""
    oidc_client_secret: SecretStr | None = None
    """The secret of the pages' client there, unless it is a public client."""
    lexical_database_url: str | None = Field(default=None, repr=False)
    """A replica for the lexical channel."""
    semantic_database_url: str | None = Field(default=None, repr=False)
    """A replica for the semantic channel."""
    graph_database_url: str | None = Field(default=None, repr=False)
    """A replica for the graph channel."""
    graph_budget_seconds: float = Field(default=15, gt=0)
    """What all the graph work of one recall may take together."""
    lease_seconds: int = Field(default=6, ge=3)
    """How long a silent worker keeps a stage and its read slot; after a slow statement, it keeps the slot until the
    deadline. A step of a durable job is kept 2 s longer."""
    continuation_seconds: float = Field(default=900, gt=0)
    """How long the continuation of a two-phase recall is good for."""
    mcp_origins: str = ""
    """Origins other than its own from which a browser may call `/mcp`, separated by commas."""
    max_waiting_recalls: int = Field(default=128, ge=1)
    """How many recalls of one brain may wait before the next gets 429."""
    max_waiting_writes: int = Field(default=20_000, ge=1)
    """How many unfinished jobs one brain may have before the next write gets 429."""
    max_waiting_write_bytes: int = Field(default=8 * 2**30, ge=1)
    """How large their requests may be together, likewise."""
    body_timeout_seconds: float = Field(default=20, gt=0)
    """How long a request's body may stall before it gets 408."""
    detect_languages: bool = True
    """Whether a brain's `language` and `embedding` follow its text until its admin sets them."""
    vector_index_from: int = Field(default=20_000, ge=1)
    """How many items a brain needs before its vectors get an approximate index."""
    mirror_mb: int = Field(default=640, ge=1)
    """MiB in which each worker keeps what it has read of all brains: see [memory](operations.md#a-workers-memory)."""
    alive_file: Path | None = None
    """A file that a worker touches every second, for a health check."""
    log_level: str = "INFO"
    """The least severe level that is logged."""

    def replica_url(self, queue: str) -> str | None:
        url: str | None = getattr(self, f"{queue}_database_url", None)
        return url


@cache
def settings() -> Settings:
    return Settings()  # type: ignore[call-arg]
