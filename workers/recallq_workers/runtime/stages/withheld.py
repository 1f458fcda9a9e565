"""Counting the matches that the mode or a rejection kept back. They are all within the caller's scope and filters."""

import numpy as np
from msgspec.structs import replace

from recallq_shared.text.words import keywords
from recallq_workers.index import lookup, vectors
from recallq_workers.index.corpus import StoredCorpus
from recallq_workers.index.eligible import eligibility_mask, statistics
from recallq_workers.index.postings import read_postings
from recallq_workers.ranking.findings import Found, Question, Ranking


def count_withheld(corpus: StoredCorpus, question: Question, found: Found, ranking: Ranking) -> int:
    reader, plan, view = corpus.reader, corpus.plan, corpus.plan.view
    if not view.has_claims and not view.filters.mode.startswith("strict"):
        return 0
    wider = replace(view, filters=replace(view.filters, include_withheld=True))
    shown, everything = eligibility_mask(reader, view), eligibility_mask(reader, wider)
    if shown.count == everything.count:
        return 0
    hidden = everything.without(shown.ids)
    if not plan.queries and plan.exact is None:
        return hidden.count
    unbounded = StoredCorpus(reader, replace(plan, view=wider))
    matches = set(hidden.keep(lookup.pinned(unbounded, unbounded.plan, None)))
    words = keywords(question.text, question.language)
    for postings in read_postings(reader, plan, words, statistics(reader.mirror, view).mask, hidden).values():
        matches.update(postings.items.tolist())
    # A semantic search is costly, so it is made only if the result's status depends on it.
    if found.semantic and not matches and not ranking.candidates:
        nearest = vectors.nearest(
            reader, plan, hidden, np.frombuffer(found.semantic.vector, np.float32), question.limit
        )
        return sum(cosine >= question.min_similarity for _, cosine in nearest)
    return len(matches)
