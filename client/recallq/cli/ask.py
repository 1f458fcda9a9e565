"""`recallq ask` and `recallq followup`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from recallq.cli import options
from recallq.cli.commands import Commands
from recallq.cli.context import print_result, print_text
from recallq.cli.failure import Exit, Failure
from recallq.cli.terminal import print_json
from recallq.connection import DEFAULT_BRAIN

if TYPE_CHECKING:
    from recallq.wire.results import Result

app = Commands()
SIZE, CHANNELS, GRAPH, FILTERS, TIME = "Size and detail", "Channels", "Graph", "Filters", "Mode and time"


def _option(panel: str, help: str, *flags: str, metavar: str | None = None) -> Any:
    return typer.Option(*flags, help=help, metavar=metavar, rich_help_panel=panel)


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    """What is left out takes the service's default."""
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def _lookup(exact: str) -> dict[str, str]:
    kind, _, id = exact.partition(":")
    if kind not in ("source", "claim", "code") or not id:
        raise Failure("--exact takes source:ID, claim:ID or code:NAME.", Exit.BAD_INPUT)
    return {"kind": kind, "id": id}


def _messages(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (ValueError, RecursionError):
        example = '[{"role": "user", "content": "..."}]'
        raise Failure(
            f"--history: {file} must hold a JSON list of messages, such as {example}", Exit.BAD_INPUT
        ) from None


def _show(result: "Result", as_json: bool) -> None:
    (print_json if as_json else print_result if result.text is None else print_text)(result)


@app.command()
def ask(
    scope: options.WholeScope,
    filters: options.Filters,
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUERY", help="The question, or - to read it. Without one, list a scope's newest."),
    ] = None,
    brain: options.Brain = DEFAULT_BRAIN,
    as_json: options.Json = False,
    home: options.Home = None,
    history: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The conversation so far, which the question may lean on: a JSON list."),
    ] = None,
    in_prompt: Annotated[
        str | None, _option(FILTERS, "Leave out a conversation's last messages.", metavar="ID:COUNT")
    ] = None,
    limit: Annotated[int | None, _option(SIZE, "At most this many items, 1 to 50 (10).", "--limit", "-n")] = None,
    context_bytes: Annotated[int | None, _option(SIZE, "The budget, 1,024 to 262,144 (8,192).")] = None,
    context_tokens: Annotated[int | None, _option(SIZE, "A budget in tokens, 256 to 65,536.")] = None,
    format: Annotated[
        Literal["json", "text"] | None, _option(SIZE, "With text, print the context for a model's prompt.")
    ] = None,
    excerpts: Annotated[bool, _option(SIZE, "Quote sentences where whole fragments do not fit.")] = True,
    standing_share: Annotated[
        float | None, _option(SIZE, "The most of the budget that standing facts take, 0 to 0.5 (0.25).")
    ] = None,
    profile: Annotated[
        bool, _option(SIZE, "Add what lasts about the user of --user-id. It needs no question.", "--profile")
    ] = False,
    source_diversity: Annotated[bool, _option(SIZE, "Keep room for sources that are not yet present.")] = True,
    keep_duplicates: Annotated[bool, _option(SIZE, "Show each item of the same text.", "--keep-duplicates")] = False,
    include_metadata: Annotated[list[str] | None, _option(SIZE, "Metadata keys to show.", metavar="KEY,...")] = None,
    explain: Annotated[
        bool, _option(SIZE, "Show each candidate's score, and why any was left out.", "--explain")
    ] = False,
    expect: Annotated[
        list[str] | None, _option(SIZE, "Say what became of this source or message. It may be repeated.", metavar="ID")
    ] = None,
    iterative: Annotated[bool, _option(SIZE, "Allow `recallq followup`, and show leads.", "--iterative")] = False,
    max_followups: Annotated[int | None, _option(SIZE, "For each round, 0 to 8 (3). Implies --iterative.")] = None,
    channels: Annotated[
        list[str] | None, _option(CHANNELS, "Of exact, lexical, semantic and graph (all).", metavar="NAME,...")
    ] = None,
    exact: Annotated[
        str | None, _option(CHANNELS, "Pin a source, claim or code fact first.", metavar="KIND:ID")
    ] = None,
    semantic_min_similarity: Annotated[float | None, _option(CHANNELS, "The least cosine (the model's own).")] = None,
    rerank: Annotated[bool, _option(CHANNELS, "Have the brain's reranker score the best.", "--rerank")] = False,
    on_channel_failure: Annotated[
        Literal["refuse", "partial"], _option(CHANNELS, "Fail, or answer without the lost channel.")
    ] = "refuse",
    deadline_seconds: Annotated[float | None, _option(CHANNELS, "Shorten the deadline.")] = None,
    cache: Annotated[bool, _option(CHANNELS, "Accept an answer from the cache.")] = True,
    graph_kind: Annotated[
        Literal["knowledge", "repository", "combined"] | None,
        _option(GRAPH, "By default knowledge, or combined in a brain with code."),
    ] = None,
    graph_direction: Annotated[Literal["in", "out", "both"] | None, _option(GRAPH, "Edges to follow (both).")] = None,
    graph_hops: Annotated[int | None, _option(GRAPH, "1 to 3 (2).")] = None,
    graph_relations: Annotated[list[str] | None, _option(GRAPH, "Follow only these.", metavar="NAME,...")] = None,
    manifest: Annotated[str | None, _option(GRAPH, "See the code of this manifest's snapshots.", metavar="ID")] = None,
    project_only: Annotated[bool, _option("Scope", "Leave out what has no project.", "--project-only")] = False,
    all_projects: Annotated[bool, _option("Scope", "Lift the project filter.", "--all-projects")] = False,
    for_all: options.ForAll = None,
    operation: options.Operation = None,
    collection: Annotated[str | None, _option(FILTERS, "Only this collection.", metavar="NAME")] = None,
    metadata: Annotated[
        list[str] | None, _option(FILTERS, "Only with this value. KEY:=JSON for one not text.", metavar="KEY=TEXT")
    ] = None,
    speaker: Annotated[str | None, _option(FILTERS, "Only this speaker's messages.", metavar="NAME")] = None,
    occurred_from: Annotated[str | None, _option(FILTERS, "From this ISO 8601 date or time.", metavar="TIME")] = None,
    occurred_before: Annotated[str | None, _option(FILTERS, "Before this date or time.", metavar="TIME")] = None,
    trusted_only: Annotated[
        bool, _option(FILTERS, "Only trusted sources, and accepted claims.", "--trusted-only")
    ] = False,
    mode: Annotated[
        Literal["investigation", "strict_accepted", "strict_operational", "history"] | None,
        _option(TIME, "Which claims and versions are seen (investigation)."),
    ] = None,
    knowledge_at: Annotated[str | None, _option(TIME, "What the brain knew then.", metavar="TIME")] = None,
    fact_at: Annotated[str | None, _option(TIME, "What held then.", metavar="TIME")] = None,
    reference_time: Annotated[str | None, _option(TIME, 'What "last week" counts from (now).', metavar="TIME")] = None,
) -> None:
    """Ask a question, and get the passages that answer it, each with its source.

    For example: `recallq ask "who signs off on Vault changes?" --project atlas --limit 5`
    """
    text = sys.stdin.read() if query == ["-"] else " ".join(query) if query else None
    graph = {
        "kind": graph_kind,
        "direction": graph_direction,
        "hops": graph_hops,
        "relations": options.listed(graph_relations),
    }
    recall = _given(
        {
            "history": history and _messages(history),
            "in_prompt": in_prompt and dict(zip(("source_id", "messages"), in_prompt.rsplit(":", 1), strict=False)),
            "limit": limit,
            "context_bytes": context_bytes,
            "context_tokens": context_tokens,
            "format": format,
            "excerpts": excerpts,
            "standing_share": standing_share,
            "profile": profile or None,
            "source_diversity": source_diversity,
            "keep_duplicates": keep_duplicates,
            "include_metadata": options.listed(include_metadata),
            "explain": explain,
            "expect": expect,
            "rerank": rerank or None,
            "channels": options.listed(channels),
            "exact": exact and _lookup(exact),
            "semantic_min_similarity": semantic_min_similarity,
            "on_channel_failure": on_channel_failure,
            "deadline_seconds": deadline_seconds,
            "graph": _given(graph),
            "manifest": manifest,
            "scope": scope,
            "all_projects": all_projects,
            "project_only": project_only,
            "for_all": options.dimensions(for_all),
            "operation": operation,
            "collection": collection,
            "metadata": options.metadata_of(metadata),
            "speaker": speaker,
            "occurred_from": occurred_from,
            "occurred_before": occurred_before,
            "trusted_only": trusted_only,
            "mode": mode,
            "knowledge_at": knowledge_at,
            "fact_at": fact_at,
            "reference_time": reference_time,
        }
    )
    recall |= filters
    if iterative or max_followups is not None:
        recall["iterative"] = _given({"max_followups": max_followups})
    with options.connect(brain, home) as client:
        _show(client.recall(text, cache=cache, **recall), as_json)


@app.command()
def followup(
    queries: Annotated[
        list[str], typer.Argument(metavar="QUERY...", help="What the last answer lacked, each in quotes.")
    ],
    continuation: Annotated[
        str, typer.Option(metavar="TEXT", help="From `recallq ask --iterative`, or the last round.")
    ],
    client: options.BrainClient,
    as_json: options.Json = False,
) -> None:
    """Go on from `recallq ask --iterative`, and get only new items."""
    _show(client.followup(continuation, queries), as_json)
