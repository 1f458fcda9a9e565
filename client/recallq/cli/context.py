"""A recall's result, laid out for a person."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from recallq.cli.terminal import console, line, print_table, safe

if TYPE_CHECKING:
    from recallq.wire.results import (
        Attribution,
        Expected,
        Explained,
        Item,
        Qualifications,
        Result,
        Round,
        Vertex,
        Witness,
    )

_INDENT = 3
_STATUS = {
    "no_match": "Nothing matches.",
    "insufficient_support": "Insufficient support: there are only weak leads, or the mode withheld the matches.",
}


def print_result(result: "Result") -> None:
    if result.status in _STATUS:
        console().print(_STATUS[result.status], style="yellow", soft_wrap=True)
    for number, item in enumerate(result.context.items, start=1):
        _print_item(number, item)
    for remark in _remarks(result):
        console().print(line(remark), style="dim", soft_wrap=True)
    _print_extras(result)


def print_text(result: "Result") -> None:
    """The text alone goes to standard output, so that it can be piped into a prompt."""
    print(safe(result.text or ""), end="")
    with redirect_stdout(sys.stderr):
        _print_extras(result)


def fate(expected: "Expected") -> str:
    """What became of it, in one line."""
    name = f"{expected.id} in {expected.source}" if expected.source else expected.id
    outcome = f"kept out by {', '.join(expected.filters)}" if expected.filters else expected.outcome.replace("_", " ")
    places = {"overall": expected.rank, **{f"in {channel}": rank for channel, rank in expected.ranks.items()}}
    ranks = ", ".join(f"#{rank} {where}" for where, rank in places.items() if rank)
    return line(f"{name}: {outcome}" + (f" ({ranks})" if ranks else ""))


def _print_extras(result: "Result") -> None:
    for each in result.expected or ():
        print("Expected", fate(each))
    if result.explain is not None:
        _print_explanation(result.explain)
    if result.iterative:
        _print_round(result.iterative)


def _print_item(number: int, item: "Item") -> None:
    from rich.text import Text

    out, margin = console(), " " * _INDENT
    name, *place = _place(item.source)
    if item.kind == "claim":
        name = f"Claim citing {name}"
    heading: list[str | tuple[str, str]]
    heading = [(f"{number}.".ljust(_INDENT - 1) + " " + line(name), "bold"), "  ", line(" · ".join(place))]
    out.print(Text.assemble(*heading, "  ", (f"[{', '.join(item.channels) or 'neighbour'}]", "cyan")), soft_wrap=True)
    # The bar keeps stored text from passing for an item's heading or path.
    bar = Text(f"{margin}{'|' if out.options.ascii_only else '│'} ", "dim")
    for paragraph in safe(item.text).strip("\n").split("\n"):
        text = Text(paragraph)
        for row in text.wrap(out, max(out.width - len(bar), 20)) if out.is_terminal else [text]:
            out.print(Text.assemble(bar, row), soft_wrap=True)
    for label, value in _notes(item):
        out.print(Text.assemble(margin, (f"{label}: ", "dim"), line(value)), soft_wrap=True)
    out.print()


def _place(source: "Attribution") -> list[str]:
    first, last = source.lines
    name = f"{source.repository}:{source.path}" if source.repository and source.path else source.id
    parts = [
        name,
        source.symbol,
        source.title if source.title not in (name, source.symbol) else None,
        source.heading,
        f"version {source.version}" if (source.version or 1) > 1 else None,
        source.revision and f"at {source.revision}",
        f"page {source.page}" if source.page else None,
        f"slide {source.slide}" if source.slide else None,
        source.sheet and f"sheet {source.sheet}",
        f"message {source.message_id}" if source.message_id else None,
        source.user_id and f"user {source.user_id}",
        source.speaker,
        source.occurred_at and source.occurred_at.date().isoformat(),
        None if source.message_id else f"line {first}" if first == last else f"lines {first}-{last}",
    ]
    return [part for part in parts if part]


def _notes(item: "Item") -> Iterator[tuple[str, object]]:
    if item.witness:
        yield "path", _path(item.witness, item)
    if item.claim:
        yield "claim", _standing(item.claim)
        if item.claim.conflicts:
            yield "in conflict with", item.claim.conflicts
    if item.source.metadata:
        yield "metadata", item.source.metadata
    if item.followup is not None:
        yield "follow-up", item.followup + 1
    if item.standing:
        yield "note", "standing: it comes with every recall"
    if item.profile:
        yield "note", "from the user's profile"
    if item.historical:
        yield "note", "since replaced or retired"
    if item.truncated:
        yield "note", "an excerpt"


def _path(witness: "Witness", item: "Item") -> str:
    def name(vertex: "Vertex | None") -> str:
        return (vertex.symbol or vertex.source) if vertex else (item.source.symbol or item.source.id)

    steps = [name(witness.anchor)]
    for edge in witness.path:
        label = f'{edge.relation} "{edge.evidence}"' if edge.evidence else edge.relation
        steps += [f"-[{label}]->" if edge.direction == "out" else f"<-[{label}]-", name(edge.to)]
    return " ".join(steps)


def _standing(claim: "Qualifications") -> str:
    parts = [
        f"{claim.id} revision {claim.revision}",
        *(state.replace("_", " ") for state in (claim.review, claim.lifecycle, claim.freshness, claim.operational)),
        claim.valid_from and f"from {claim.valid_from.date()}",
        claim.valid_until and f"until {claim.valid_until.date()}",
    ]
    return ", ".join(part for part in parts if part)


def _remarks(result: "Result") -> Iterator[str]:
    coverage, count = result.coverage, len(result.context.items)
    if count:
        cached = ", from the cache" if result.cached else ""
        yield f"{count} {'item' if count == 1 else 'items'} in {result.context_bytes:,} bytes{cached}."
    for typed, meant in coverage.corrections.items():
        yield f'"{typed}" was read as "{meant}".'
    if coverage.query_bytes_left_out:
        yield f"The question is long: {coverage.query_bytes_left_out:,} bytes of it were not searched."
    if coverage.left_out:
        yield f"{coverage.left_out} more did not fit. Raise --context-bytes to see them."
    if coverage.withheld:
        yield f"{coverage.withheld} withheld in the mode {result.context.mode}."
    if coverage.users_left_out:
        yield "No user's own items were searched. Name one with --user-id, or all with --for-all user_id."
    if coverage.not_indexed:
        yield f"Sources not yet searchable: {coverage.not_indexed}."
    if coverage.partial:
        yield f"Partial: {'; '.join(coverage.reasons)}"


def _print_explanation(candidates: "list[Explained]") -> None:
    print()
    print_table(
        ("score", "source", "message", "left out", "signals"),
        (
            (f"{c.score:.3f}", c.source, c.message_id, c.left_out, {k: f"{v:.2f}" for k, v in c.signals.items()})
            for c in candidates
        ),
        empty="There were no candidates.",
    )


def _print_round(state: "Round") -> None:
    if state.followups_dropped:
        print(f"Only the first {state.bounds.max_followups} follow-ups were used.")
    if state.leads:
        print(f"\nLeads: {line(', '.join(state.leads))}")
    if state.bounds.rounds_left:
        brain = state.next_call.path.split("/")[-2]
        print(line(f'To go on: recallq followup --brain {brain} --continuation={state.continuation} "QUERY"...'))
