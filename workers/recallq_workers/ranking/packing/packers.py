"""Choosing the packer that a recall asks for."""

from collections.abc import Sequence

from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import Candidate, Question
from recallq_workers.ranking.packing.compose import compose
from recallq_workers.ranking.packing.offering import ReadGaps, Show, offers_of
from recallq_workers.ranking.packing.offers import Offer, Packed, PackingOptions, Shown
from recallq_workers.ranking.packing.pack import pack
from recallq_workers.ranking.packing.worth import SentenceScorer


def pack_context(
    corpus: Corpus,
    questions: Sequence[Question],
    ranked: Sequence[Sequence[Candidate]],
    options: PackingOptions,
    show: Show,
    read_gaps: ReadGaps,
) -> Packed:
    """`ranked` has each question's candidates, with those that are pinned first."""

    def numbered(shown: Shown, query: int) -> Shown:
        return shown | {"followup": query} if options.is_followup else shown

    if options.preamble is None and not options.excerpts:
        offered = [
            [Offer(c.item, numbered(shown[c.item.id], query), c.chance) for c in candidates if c.item.id in shown]
            for query, (candidates, shown) in enumerate(zip(ranked, map(show, ranked), strict=True))
        ]
        return pack(offered, questions, options.budget, options.mode)
    offers = offers_of(corpus, ranked, options, show, read_gaps)
    for offer in offers:
        offer.shown = numbered(offer.shown, offer.query)
    scorers = [SentenceScorer(corpus, question) for question in questions] if options.excerpts else None
    return compose(offers, questions, options, scorers)
