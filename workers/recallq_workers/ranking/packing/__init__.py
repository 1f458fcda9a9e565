"""Fitting the ranked items into a budget, as JSON or as text.

`candidates` says what may go in, `pieces` divides that into whole items or `sentences`, `select` spends the budget on
the pieces, and `render` writes them out. `profile` adds the lines of a user's profile.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from recallq.wire.recall import Mode
from recallq.wire.results import INSTRUCTION, Context, Item
from recallq_shared.context import prompt
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Candidate, Question
from recallq_workers.ranking.packing import render, select, weights
from recallq_workers.ranking.packing.candidates import Offer, Sources, compact, in_exchanges, in_turns, offers_of
from recallq_workers.ranking.packing.pieces import Excerpt, Piece, sentence_pieces, whole_pieces
from recallq_workers.ranking.packing.profile import ProfilePart
from recallq_workers.ranking.packing.render import Budget, JsonLayout, Layout, Run, TextLayout
from recallq_workers.ranking.packing.select import Selection
from recallq_workers.ranking.packing.sentences import SentenceScorer
from recallq_workers.ranking.profile.lines import Line


@dataclass(frozen=True, slots=True)
class PackingOptions:
    budget: Budget
    mode: Mode
    preamble: str | None = None
    """What the text opens with. None if the context is wanted as JSON alone."""
    excerpts: bool = True
    pinned: Collection[int] = ()
    """Items that go first, in order and whole, whatever their chances."""
    standing: Sequence[Candidate] = ()
    """Items that come whatever was asked, in order and whole, as far as their share of the budget goes."""
    standing_count: int = 0
    """How many there are, counting those that were not read."""
    standing_share: float = 0.0
    profile: Sequence[Line] = ()
    """These take what standing items leave of their share, and all that the matches leave."""
    is_followup: bool = False
    earlier_items: int = 0
    """How many items the earlier rounds returned. Citations count on from there."""
    earlier_excerpts: Collection[Excerpt] = ()


@dataclass(frozen=True, slots=True)
class Packed:
    context: Context
    written: str
    """What the budget counts: the text, or else the context as compact JSON."""
    items: list[int]
    """The stored items that the context quotes from, best first."""
    excerpts: list[Excerpt]
    """What it quotes of those whose rest a later round may quote."""
    passed_over: list[int]
    """Those that would have been in it, had they fitted."""
    unlikely: list[int]
    """Those that were left out as almost surely irrelevant."""
    standing_left_out: int


def pack(
    corpus: Corpus,
    sources: Sources,
    questions: Sequence[Question],
    ranked: Sequence[Sequence[Candidate]],
    options: PackingOptions,
) -> Packed:
    """Make the context. `ranked` has each question's candidates, with those that are pinned first."""
    as_text, limit = options.preamble is not None, questions[0].limit
    layout: Layout = JsonLayout(options.mode) if options.preamble is None else TextLayout(options.preamble)
    selection = Selection(layout, options.budget, limit)
    kept_for_matches = selection.room - options.standing_share * options.budget.room
    standing = _take_standing(selection, sources, options.standing, kept_for_matches)
    if standing_left_out := options.standing_count - len(standing):
        selection.warn(prompt.STANDING_LEFT_OUT)
    profile = ProfilePart(selection, sources, options.profile, max(selection.room - kept_for_matches, 0))

    found = in_turns(ranked)
    offers = offers_of(corpus, sources, found, options.pinned, taken=standing, numbered=options.is_followup)
    by_query = [[o for o in offers if o.query == query and o.is_found] for query in range(len(questions))]
    # A program can pass over an item that a model would have to read.
    least_chance = weights.LEAST_CHANCE if as_text else 0.0
    likely = [[o for o in own if o.chance >= least_chance or o is own[0]][:limit] for own in by_query]
    wanted = sorted((offer for own in likely for offer in own), key=offers.index)

    # JSON with room for all gives each candidate just as it is.
    pieces = whole_pieces(offers, least_chance)
    if as_text or not selection.has_room_for([pieces[offer][0] for offer in wanted]):
        compact(offers, sources)
        pieces = whole_pieces(offers, least_chance)
    whole = [pieces[offer][0] for offer in wanted]
    all_fit = selection.has_room_for(whole)
    enough_fit = all_fit or selection.has_room_for(whole[: math.ceil(weights.ENOUGH_WHOLE * len(whole))])
    is_partly_quoted = any(item in found for item, _, _ in options.earlier_excerpts)
    if options.excerpts and (is_partly_quoted or not enough_fit):
        scorers = [SentenceScorer(corpus, question) for question in questions]
        pieces = sentence_pieces(offers, scorers, options.earlier_excerpts)

    select.take_the_best(selection, pieces, questions)
    if not all_fit:
        select.take_by_worth(selection, pieces, len(questions))
    spare = [offer for own in likely for offer in in_exchanges(own[: weights.BEST_EXCHANGES], offers)]
    select.take_the_rest(selection, [pieces[offer] for offer in (*wanted, *spare) if offer in pieces])

    lines = profile.take()
    order = [item for item in (*found, *(o.item.id for o in offers), *standing) if item not in lines]
    runs, items, written = _write(selection, [*order, *lines], options.earlier_items)
    quoted = list(dict.fromkeys(piece.offer.item.id for run in runs for piece in run))
    absent = {offer for offer in pieces if offer.item.id not in quoted}
    absent_pins = [line.item.id for line in options.profile if line.pinned and line.item.id not in quoted]
    return Packed(
        context=Context(instruction=INSTRUCTION, mode=options.mode, items=items),
        written=written,
        items=quoted,
        excerpts=[excerpt for run in runs for excerpt in render.excerpts(run)] if options.excerpts else [],
        passed_over=list(dict.fromkeys([*(offer.item.id for offer in wanted if offer in absent), *absent_pins])),
        unlikely=[o.item.id for own in by_query for o in own[:limit] if o in absent and o not in wanted],
        standing_left_out=standing_left_out,
    )


def _write(selection: Selection, order: Sequence[int], earlier_items: int) -> tuple[list[Run], list[Item], str]:
    """Write the selection out, less what was taken last if the estimates were low. `order` ranks the stored items."""
    ranks = {item: rank for rank, item in enumerate(dict.fromkeys(order))}
    while True:
        runs = render.runs(selection.taken, ranks)
        items, written = selection.layout.write(runs, earlier_items)
        if selection.budget.cost(written) <= selection.budget.room or not runs:
            return runs, items, written
        selection.undo()


def _take_standing(selection: Selection, sources: Sources, standing: Sequence[Candidate], kept: float) -> list[int]:
    """Take the standing items that leave `kept` of the room, and return them."""
    shown = sources.show(standing) if standing else {}
    taken = []
    for item in (candidate.item for candidate in standing if candidate.item.id in shown):
        offer = Offer(item, shown[item.id].model_copy(update={"standing": True}))
        whole = [Piece(offer, 0, len(item.text))]
        if selection.room - selection.price(whole).cost >= kept and selection.take(whole):
            taken.append(item.id)
    return taken
