"""The lexical queue's work: BM25 over the question's words, and the exact names in it."""

import numpy as np

from recallq_workers.ranking import constants, rewriting
from recallq_workers.ranking.bm25 import Ids, Scores, Words, summed
from recallq_workers.ranking.channels import exact
from recallq_workers.ranking.corpus import Corpus
from recallq_workers.ranking.findings import LexicalMatches, Question
from recallq_workers.ranking.query import ParsedQuery
from recallq_workers.ranking.shortlist import shortlist


def search(corpus: Corpus, question: Question) -> LexicalMatches:
    phrases = exact.phrases(question) if "exact" in question.channels else []
    by_words = "lexical" in question.channels
    also = exact.terms_of(phrases) + (rewriting.acronym_terms(question) if by_words else [])
    query = ParsedQuery(corpus, question, also)
    depth = constants.LEXICAL_DEPTH + question.limit
    matches = LexicalMatches({}, _best(*exact.score(query, phrases, question), depth))
    if by_words:
        acronyms = rewriting.spelled_out(corpus, question, query)
        matches.corrections = rewriting.corrections(corpus, question, query, acronyms)
        matches.rewrites = {each.stem: each.stems for each in matches.corrections} | acronyms
        if matches.rewrites:
            query = ParsedQuery(corpus, question, rewrites=matches.rewrites)
        ids = _nominees(query, depth)
        scores = (
            query.bm25(ids).sum(axis=0) + _date_idf(query) * _in_period(query, ids)
        ) * query.roles.lexical_factors(ids)
        matches.lexical = _best(ids, scores, depth) if not query.history else _with_history(query, ids, scores, depth)
    return matches


def _with_history(query: ParsedQuery, ids: Ids, scores: Scores, depth: int) -> dict[int, float]:
    """The best with the history's words, and the best without them, in case the subject has changed."""
    earlier = sum(words.bm25(ids).sum(axis=0) for words in query.history) * query.roles.lexical_factors(ids)
    own = scores > 0
    return _best(ids[own], scores[own], depth) | _best(ids, scores + constants.HISTORY_SHARE * earlier, depth // 2)


def _nominees(query: ParsedQuery, needed: int) -> Ids:
    """The best items by the rarer words alone, so that the work does not grow with the commonest word's list."""
    ids = [day.items[-constants.NOMINATING_POSTINGS :] for day in (*query.days, *query.told_days)]
    scores = [np.full(len(each), _date_idf(query)) for each in ids]
    for words, share in ((query, 1.0), *((words, constants.HISTORY_SHARE) for words in query.history)):
        for holders, parts in _rarer_words(words, needed):
            ids.append(holders)
            scores.append(parts * share)
    nominees, partial = summed(ids, scores)
    if len(nominees) <= constants.RESCORED:
        return nominees
    return np.sort(nominees[shortlist(partial * query.roles.lexical_factors(nominees), constants.RESCORED, needed)])


def _rarer_words(words: Words, needed: int) -> list[tuple[Ids, Scores]]:
    lists = []
    total = longest = 0
    for word, idf in zip(words.words, words.idf.tolist(), strict=True):
        postings = words.postings[word]
        total += len(postings.items)
        if total > constants.NOMINATING_POSTINGS and longest >= needed:
            break
        longest = max(longest, len(postings.items))
        lists.append((postings.items, idf * words.saturate(postings.counts, postings.items)))
    return lists


def _in_period(query: ParsedQuery, ids: Ids) -> Scores:
    return np.maximum(query.dated(ids), query.tells_of_period(ids))


def _date_idf(query: ParsedQuery) -> float:
    """A period in the question counts as one more word, held by the items that occurred in it or speak of it."""
    return query.idf_of(sum(day.frequency for day in (*query.days, *query.told_days)))


def _best(ids: Ids, scores: Scores, depth: int) -> dict[int, float]:
    kept = shortlist(scores, depth, max(depth - constants.LEXICAL_DEPTH // 2, 1))
    if len(kept) > depth:
        # Many equal scores usually mean copies of one text. Fusion keeps only one, so add the next best too.
        below = (scores < scores[kept[-1]]).nonzero()[0]
        kept = np.concatenate((kept, below[shortlist(scores[below], depth // 2, 0)]))
    return dict(zip(ids[kept].tolist(), scores[kept].tolist(), strict=True))
