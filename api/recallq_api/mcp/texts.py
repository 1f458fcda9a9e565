"""What a model reads of a tool's result: the text format of a context, with all that it needs for its next call."""

import json
from collections.abc import Iterator, Sequence

from recallq.wire.graphs import GraphView, ViewEdge, ViewVertex
from recallq.wire.results import INSTRUCTION, Item, Result
from recallq.wire.sources import Evidence, StoredMessage
from recallq_api.mcp.outlines import WHOLE_HITS, Outline, outlined
from recallq_shared.context import prompt
from recallq_shared.context.prompt import name, quoted


def hits_text(result: Result, items: Sequence[Item], query: str | None) -> str:
    """`items` are the result's, which may have been cut since. They stand in the order that its `text` gives them."""
    coverage, opening, shown = result.coverage, prompt.preamble_of(result), list(items)
    if query:
        shown[WHOLE_HITS:] = [outlined(item, query) for item in shown[WHOLE_HITS:]]
    shown.sort(key=lambda item: item.text_order or 0)
    more = f"\n{coverage.left_out} more did not fit. Raise `k` to see them.\n" if coverage.left_out else ""
    more += f"\nPartial: {'; '.join(coverage.reasons)}\n" if coverage.reasons else ""
    return opening + prompt.render(shown, _headings, _address) + more


def round_text(ask: str, leads: Sequence[str], handle: str, dropped: int) -> str:
    lines = [
        dropped and f"The last {dropped} of the follow-ups were not run.",
        leads and "leads: " + ", ".join(map(name, leads)),
        f"prior_ids: {json.dumps([handle])}",
        ask,
    ]
    return "".join(f"\n{line}" for line in lines if line)


def evidence_text(evidence: Evidence) -> str:
    def turns(messages: Sequence[StoredMessage]) -> str:
        return "".join(f"Message {_exact(m.id)}, {name(m.speaker or 'unnamed')}:\n{quoted(m.text)}" for m in messages)

    parts = {"Before": evidence.before, "The hit": evidence.text, "After": evidence.after}
    passages = "".join(f"{label}:\n{quoted(text)}" for label, text in parts.items() if text)
    heading = f"{INSTRUCTION}\n\n# {prompt.one_line(evidence.title or evidence.source_id)}\n"
    return heading + turns(evidence.messages_before) + passages + turns(evidence.messages_after)


def graph_text(view: GraphView, paths: Sequence[Sequence[ViewEdge]]) -> str:
    """Each list of edges, each edge with its line of code, then where each vertex is stored."""
    vertices = {vertex.id: vertex for vertex in view.vertices}
    labels = _distinct_labels(view.vertices)
    lines = [INSTRUCTION + "\n"]
    for edges in paths:
        lines += "\n" if edges else ""
        for edge in edges:
            arrow = f"- {labels[edge.start]} -{name(edge.relation)}-> {labels[edge.end]}"
            says_more = edge.evidence and edge.evidence != vertices[edge.end].label
            lines.append(arrow + (f" ({name(edge.evidence)})\n" if says_more else "\n") + quoted(edge.code or ""))
    if view.users_left_out:
        lines.append(prompt.USERS_LEFT_OUT + "\n")
    if not any(paths):
        lines.append("No edge was found" + (", but one may exist.\n" if view.partial else ".\n"))
    lines += _places(view.vertices, labels)
    if view.reasons:
        lines.append("\nWarning: " + "; ".join(view.reasons) + "\n")
    for field, names in view.suggestions.items():
        lines += [f"For {field}, did you mean: {', '.join(map(_exact, names))}\n"] if names else []
    if view.next is not None:
        lines.append(f"For more, call again with `after`: {view.next}\n")
    return "".join(lines)


def _distinct_labels(vertices: Sequence[ViewVertex]) -> dict[str, str]:
    labels: dict[str, str] = {}
    counts: dict[str, int] = {}
    for vertex in vertices:
        label = name(vertex.label)
        counts[label] = counts.get(label, 0) + 1
        labels[vertex.id] = label if counts[label] == 1 else f"{label} <{counts[label]}>"
    return labels


def _places(vertices: Sequence[ViewVertex], labels: dict[str, str]) -> Iterator[str]:
    by_source: dict[tuple[str, str | None], list[str]] = {}
    for vertex in vertices:
        if source := vertex.source:
            owner = [f"user {name(source.user_id)}"] if source.user_id else []
            place = f"{labels[vertex.id]} ({', '.join(owner + _span(source.message_id, source.bytes))})"
            by_source.setdefault((source.id, source.revision), []).append(place)
    yield "\n" if by_source else ""
    for (source_id, revision), places in by_source.items():
        yield f"In {_exact(source_id)}{f' at {_exact(revision)}' if revision else ''}: {', '.join(places)}\n"


def _headings(item: Item) -> tuple[str, ...]:
    if item.profile:
        return prompt.headings(item)
    source, (first, *inner) = item.source, prompt.headings(item)
    address = []
    if source.title or name(source.id) != source.id:
        address.append(f"source_id {_exact(source.id)}")
    if source.version and (source.version > 1 or item.historical):
        address.append(f"version {source.version}")
    if source.revision:
        address.append(f"revision {_exact(source.revision)}")
    return (f"{first.rstrip()} ({', '.join(address)})\n" if address else first), *inner


def _address(item: Item) -> list[str]:
    return [
        *([f"source_id {_exact(item.source.id)}"] if item.profile else []),
        *([f"claim id {_exact(item.claim.id)}"] if item.claim else []),
        *_span(item.source.message_id, item.source.bytes),
        *(["some lines only"] if isinstance(item, Outline) else []),
        *(["cut short"] if item.truncated else []),
    ]


def _span(message_id: str | None, span: Sequence[int]) -> list[str]:
    return [*([f"message_id {_exact(message_id)}"] if message_id else []), f"bytes {span[0]}-{span[1]}"]


def _exact(id: str) -> str:
    """An ID that a model can hand back as it is, on one line."""
    return id if name(id) == id and " " not in id else json.dumps(id, ensure_ascii=not id.isprintable())
