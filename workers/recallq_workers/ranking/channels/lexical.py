"""The lexical queue's work: BM25 over the question's words, and the exact names in it."""

import numpy as np

from recallq_workers.ranking import weights
from recallq_workers.ranking.channels import exact
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import LexicalMatches, Question
from recallq_workers.ranking.query import Ids, ParsedQuery, Scores, summed
from recallq_workers.ranking.shortlist import shortlist

DEPTH = 60
"""How many matches go on to the later stages, besides the limit."""
NOMINATING_POSTINGS = 20_000
"""The rarest words, up to this many postings, nominate the candidates. Commoner words only add to their scores."""
RESCORED = 1_000


def search(corpus: Corpus, question: Question) -> LexicalMatches:
    phrases = exact.phrases(question) if "exact" in question.channels else []
    query = ParsedQuery(corpus, question, also=exact.terms_of(phrases))
    depth = DEPTH + question.limit
    matches = LexicalMatches({}, _best(*exact.score(query, phrases, question), depth))
    if "lexical" in question.channels:
        ids = _nominees(query, depth)
        scores = query.bm25(ids).sum(axis=0) + _date_rarity(query) * query.dated(ids)
        matches.lexical = _best(ids, scores * (1 + weights.MATCH["speaker"] * query.spoken(ids)), depth)
    return matches


def _nominees(query: ParsedQuery, needed: int) -> Ids:
    """The best items by the rarer words alone, so that the work does not grow with the commonest word's list."""
    ids = [day.items[-NOMINATING_POSTINGS:] for day in query.days]
    scores = [np.full(len(each), _date_rarity(query)) for each in ids]
    total = longest = 0
    for word, rarity in zip(query.words, query.rarity.tolist(), strict=True):
        postings = query.postings[word]
        total += len(postings.items)
        if total > NOMINATING_POSTINGS and longest >= needed:
            break
        longest = max(longest, len(postings.items))
        ids.append(postings.items)
        scores.append(rarity * query.saturate(postings.counts, postings.items))
    nominees, partial = summed(ids, scores)
    return np.sort(nominees[shortlist(partial, RESCORED, needed)])


def _date_rarity(query: ParsedQuery) -> float:
    """A period in the question counts as one more word, held by the items that occurred in it."""
    return query.rarity_of(sum(day.frequency for day in query.days))


def _best(ids: Ids, scores: Scores, depth: int) -> dict[int, float]:
    kept = shortlist(scores, depth, depth - DEPTH // 2)
    if len(kept) > depth:
        # A crowd of ties is usually copies of one text, which will take a single place.
        below = (scores < scores[kept[-1]]).nonzero()[0]
        kept = np.concatenate((kept, below[shortlist(scores[below], depth // 2, 0)]))
    return dict(zip(ids[kept].tolist(), scores[kept].tolist(), strict=True))
