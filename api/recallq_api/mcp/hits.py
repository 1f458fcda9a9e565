"""A recall's result as a tool gives it: with fewer fields, unless all are asked for."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict

from recallq.wire.results import Item, Qualifications, Result
from recallq_api.mcp.texts import hits_text
from recallq_api.mcp.tool import Output


class Cited(Output):
    """Give `id`, `version`, `message_id`, `revision` and `bytes` to `open_evidence` to read around the text."""

    model_config = ConfigDict(extra="allow")

    id: str
    version: int | None = None
    message_id: str | None = None
    bytes: list[int]
    title: str | None = None
    speaker: str | None = None
    occurred_at: datetime | None = None
    user_id: str | None = None


class Hit(Output):
    model_config = ConfigDict(extra="allow")

    id: str
    citation: str | None = None
    kind: Literal["fragment", "claim", "code"]
    text: str
    source: Cited
    claim: Qualifications | None = None
    standing: bool | None = None
    profile: bool | None = None
    historical: bool | None = None
    """It has since been replaced or retired."""
    truncated: bool | None = None
    followup: int | None = None
    """The position, from 0, of the follow-up that found it."""


class LeftOut(Output):
    did_not_fit: int
    """Matches that were too large for the budget, which grows with `k`."""
    withheld: int
    """Matches that the mode kept back."""
    not_indexed: int
    """Sources that are stored and not yet searchable."""
    users: bool
    """The connection names no user, so users' own items were not searched."""
    query_bytes: int
    """Of a long query, which is searched by its telling parts."""
    reasons: list[str]
    """Why the search was partial, if it was."""


class Recalled(Output):
    status: Literal["results", "insufficient_support", "no_match"]
    """With `insufficient_support` the hits are only weak leads: do not answer from them as if they were proof."""
    instruction: str
    left_out: LeftOut


def summary_of(result: Result) -> Recalled:
    coverage = result.coverage
    left_out = LeftOut(
        did_not_fit=coverage.left_out,
        withheld=coverage.withheld,
        not_indexed=coverage.not_indexed,
        users=coverage.users_left_out,
        query_bytes=coverage.query_bytes_left_out,
        reasons=coverage.reasons,
    )
    return Recalled(status=result.status, instruction=result.context.instruction, left_out=left_out)


def hits_of(result: Result, snippet_chars: int, *, full: bool) -> list[Hit]:
    return [_hit(_snipped(item, snippet_chars), full=full) for item in result.context.items]


def text_of(result: Result, snippet_chars: int, query: str | None) -> str:
    return hits_text(result, [_snipped(item, snippet_chars) for item in result.context.items], query)


def _hit(item: Item, *, full: bool) -> Hit:
    # Code is cited by its place in a repository.
    place = (
        {"repository", "revision", "path", "symbol", "lines"} if item.source.repository else {"page", "slide", "sheet"}
    )
    lean = dict.fromkeys(Hit.model_fields, True) | {"source": dict.fromkeys({*Cited.model_fields, *place}, True)}
    return Hit.model_validate(item.model_dump(mode="json", exclude_unset=True, include=None if full else lean))


def _snipped(item: Item, chars: int) -> Item:
    """The item cut to its first characters, with its span shortened to match."""
    if not 0 < chars < len(item.text):
        return item
    text, source = item.text[:chars], item.source
    if item.kind != "claim":
        (start, _), (first, _) = source.bytes, source.lines
        span = {"bytes": (start, start + len(text.encode())), "lines": (first, first + text.count("\n", 0, -1))}
        source = source.model_copy(update=span)
    return item.model_copy(update={"text": text, "source": source, "truncated": True})
