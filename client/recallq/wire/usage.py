"""What a brain has used."""

from datetime import date

from recallq.wire.base import Reply


class Usage(Reply):
    """One day, in UTC. Tokens are those that a model's service reported, so a local model has none."""

    day: date
    recalls: int
    """Recalls and follow-up rounds that were admitted, however they ended."""
    cache_hits: int
    """Those of them that were answered from the cache."""
    writes: int
    """Batches, appends, uploads, claims, snapshots and imports that succeeded."""
    bytes_stored: int
    """The text of sources, with their old versions, and of code: at the end of the day, or now if that is today."""
    embedding_tokens: int
    rerank_tokens: int
    chat_input_tokens: int
    chat_output_tokens: int
