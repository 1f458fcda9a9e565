"""The lexical queue's work: BM25 over the question's words, and the exact names in it."""

from collections.abc import Iterator

import numpy as np

from recallq_workers import weights
from recallq_workers.channels import exact
from recallq_workers.corpus import Corpus
from recallq_workers.findings import LexicalMatches, Question
from recallq_workers.reading import Ids, Reading, Scores
from recallq_workers.shortlist import shortlist

DEPTH = 60
"""How many matches go on to the later stages, besides the limit."""
FIRST_POSTINGS = 20_000
"""The rarest words, up to this many postings, nominate the candidates. Commoner words only add to their scores."""
RESCORED = 1_000


def search(corpus: Corpus, question: Question) -> LexicalMatches:
    phrases = exact.phrases(question) if "exact" in question.channels else []
    reading = Reading(corpus, question, also=exact.terms_of(phrases))
    depth = DEPTH + question.limit
    named = _best_first(*exact.score(reading, phrases, question), depth)
    worded = _matches(reading, depth) if "lexical" in question.channels else iter(())
    matches = LexicalMatches({}, {})
    # Nearly always one round: further ones are for a filter that hides most of the best matches.
    while True:
        batches = [
            (kept, next(source, {}) if len(kept) < enough else {})
            for kept, source, enough in (
                (matches.lexical, worded, 2 * question.limit),
                (matches.exact, named, question.limit),
            )
        ]
        unchecked = {item for _, batch in batches for item in batch}
        if not unchecked:
            return matches
        eligible = corpus.eligible(unchecked)
        for kept, batch in batches:
            kept.update((item, score) for item, score in batch.items() if item in eligible)


def _matches(reading: Reading, depth: int) -> Iterator[dict[int, float]]:
    """Batches of items with their scores, roughly best first, until every item that holds any word has been given."""
    lists = [(reading.postings[word], rarity) for word, rarity in zip(reading.words, reading.rarity, strict=True)]
    sizes = np.cumsum([len(postings.items) for postings, _ in lists])
    nominating = max(int(sizes.searchsorted(FIRST_POSTINGS, "right")), 1)
    given = np.empty(0, np.int32)
    for part in (lists[:nominating], lists[nominating:]):
        ids = [postings.items for postings, _ in part]
        scores = [rarity * reading.saturate(postings.counts, postings.lengths) for postings, rarity in part]
        if not len(given):
            ids += [day.items[-FIRST_POSTINGS:] for day in reading.days]
            scores += [np.full(len(day.items[-FIRST_POSTINGS:]), _date_rarity(reading)) for day in reading.days]
        nominees, partial = exact.summed(ids, scores)
        if len(given):
            fresh = ~np.isin(nominees, given)
            nominees, partial = nominees[fresh], partial[fresh]
        given = nominees
        for batch in _batches(partial, RESCORED):
            yield from _best_first(nominees[batch], _score(reading, nominees[batch]), depth)


def _date_rarity(reading: Reading) -> float:
    return reading.rarity_of(sum(day.frequency for day in reading.days))


def _score(reading: Reading, ids: Ids) -> Scores:
    scores = reading.bm25(ids).sum(axis=0)
    if reading.days:
        scores += _date_rarity(reading) * reading.dated(ids)
    return np.asarray(scores * (1 + weights.MATCH["speaker"] * reading.spoken(ids)))


def _best_first(ids: Ids, scores: Scores, size: int) -> Iterator[dict[int, float]]:
    for batch in _batches(scores, size):
        yield dict(zip(ids[batch].tolist(), scores[batch].tolist(), strict=True))


def _batches(scores: Scores, size: int) -> Iterator[Ids]:
    """Positions, best first, in batches that grow so that a deep search takes few rounds."""
    left = np.arange(len(scores), dtype=np.int32)
    while len(left):
        batch = shortlist(scores[left], size, size // 2)
        yield left[batch]
        left, size = np.delete(left, batch), size * 4
