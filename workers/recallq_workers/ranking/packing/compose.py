"""The packer behind `format: text` and `excerpts`: whole thoughts, and the most evidence for each byte."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from recallq.wire.recall import CHANNELS
from recallq_shared.context.prompt import citation_letters
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing.choosing import choose
from recallq_workers.ranking.packing.layouts import JsonLayout, Layout, TextLayout
from recallq_workers.ranking.packing.offers import Offer, Packed, PackingOptions, Shown, compact, narrowed
from recallq_workers.ranking.packing.pieces import Piece, pieces_of
from recallq_workers.ranking.packing.selection import Selection
from recallq_workers.ranking.packing.worth import SentenceScorer

Run = list[Piece]
"""Pieces that follow each other in their source, and make one item."""


def compose(
    offers: Sequence[Offer],
    questions: Sequence[Question],
    options: PackingOptions,
    scorers: Sequence[SentenceScorer] | None,
) -> Packed:
    """With `scorers`, one for each question, items may be excerpts."""
    budget, mode, preamble = options.budget, options.mode, options.preamble
    layout: Layout = JsonLayout(mode) if preamble is None else TextLayout(preamble)
    pieces = pieces_of(offers, scorers, options.earlier_excerpts)
    selection = Selection(layout, budget, questions[0].limit)
    choose(selection, pieces, questions, excerpts=scorers is not None)
    ranks = {offer.item.id: rank for rank, offer in enumerate(offers)}
    while True:
        runs = sorted(_runs(selection), key=lambda run: (min(ranks[p.offer.item.id] for p in run), run[0].start))
        shown = [_item(run) for run in runs]
        if preamble is not None:
            letters = citation_letters(map(compact, [*shown, *options.standing]))
            shown = [item | {"citation": f"[{letters}{n}]"} for n, item in enumerate(shown, options.earlier_items + 1)]
        items = [(run[0].offer.item, item) for run, item in zip(runs, shown, strict=True)]
        written = layout.write(items)
        if budget.cost(written) <= budget.room or not runs:
            break
        selection.undo()
    quoted = list(dict.fromkeys(piece.offer.item.id for run in runs for piece in run))
    likely = {offer for offer, own in pieces.items() if offer.pinned or any(piece.chance for piece in own)}
    by_query = [[o for o in offers if o.query == query and o.shown["channels"]] for query in range(len(questions))]
    absent = [offer for found in by_query for offer in found[: selection.limit] if offer.item.id not in quoted]
    return Packed(
        context=written if preamble is None else JsonLayout(mode).write(items),
        keys=[item["id"] for item in shown],
        items=quoted,
        passed_over=[offer.item.id for offer in absent if offer in likely],
        unlikely=[offer.item.id for offer in absent if offer not in likely],
        excerpts=[span for run in runs for span in _parts(run)] if scorers else [],
        text=None if preamble is None else written,
    )


def _runs(selection: Selection) -> Iterator[Run]:
    for piece in selection.taken:
        if piece.before not in selection.taken:
            run = [piece]
            while (after := run[-1].after) is not None and after in selection.taken:
                run.append(after)
            yield run


def _item(run: Run) -> Shown:
    first, last = run[0], run[-1]
    offers = list(dict.fromkeys(piece.offer for piece in run))
    text = first.text + "".join([piece.gap + piece.text for piece in run[1:]])
    shown = narrowed(first.offer.shown, first.offer.item.text[: first.start], text)
    if first.start:
        shown["id"] = f"{shown['id']}.{first.start}"
    if first.start or last.end < len(last.offer.item.text):
        shown["truncated"] = True
    shown["channels"] = [name for name in CHANNELS if any(name in offer.shown["channels"] for offer in offers)]
    if witness := next((offer.shown["witness"] for offer in offers if "witness" in offer.shown), None):
        shown["witness"] = witness
    return shown


def _parts(run: Run) -> Iterator[tuple[int, int, int]]:
    for offer, grouped in groupby(run, key=lambda piece: piece.offer):
        own = list(grouped)
        if own[-1].end - own[0].start < len(offer.item.text):
            yield offer.item.id, own[0].start, own[-1].end
