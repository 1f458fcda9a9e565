"""What is searched of a long query: its telling parts, and the sentences of the rest that the brain knows best."""

import math
import textwrap
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from recallq_shared.text.frequencies import EVERYDAY, zipf
from recallq_shared.text.long_messages import telling_parts
from recallq_shared.text.sentences import sentence_spans
from recallq_shared.text.stemming import fold
from recallq_shared.text.words import TOKEN, token_words
from recallq_workers.ranking.bm25 import summed
from recallq_workers.ranking.corpus import Corpus, Postings

WHOLE_BYTES = 1024
"""A query of up to this size is searched whole. It is about what an embedding model reads at once."""
_MAX_ADDED = 2
_MAX_SENTENCE_CHARS = 300
_MAX_TERMS = 500
_MAX_HOLDERS = 500
"""A term that more items hold says little, and would cost the most."""


@lru_cache(maxsize=16)
def shortened(query: str) -> str:
    return telling_parts(query, WHOLE_BYTES)


def with_known_sentences(corpus: Corpus, query: str, language: str) -> str:
    """The shortened query, and after it the other sentences that have the most in common with one eligible item."""
    if (parts := shortened(query)) == query:
        return query
    kept = set(_sentences(parts))
    terms = {each: _uncommon_terms(each, language) for each in _sentences(query) if each not in kept}
    frequencies = {term: frequency for each in terms.values() for term, frequency in each.items()}
    rarest = sorted(corpus.indexed(list(frequencies)), key=lambda term: (frequencies[term], term))[:_MAX_TERMS]
    postings = corpus.postings(rarest)
    scores = {each: _best_match(corpus, [postings[t] for t in own if t in postings]) for each, own in terms.items()}
    best = sorted(filter(scores.get, scores), key=scores.__getitem__, reverse=True)
    return "\n".join([parts, *best[:_MAX_ADDED]])


def _sentences(text: str) -> list[str]:
    """A log may hold no end of a sentence, so a long one is divided."""
    wrap = textwrap.TextWrapper(_MAX_SENTENCE_CHARS, break_on_hyphens=False).wrap
    return [piece for start, end in sentence_spans(text) for piece in wrap(text[start:end])]


def _uncommon_terms(text: str, language: str) -> dict[str, float]:
    """Each with how common its word is in the language."""
    frequencies = {token: zipf(fold(token), language) for token in TOKEN.findall(text)}
    return {
        term: each for token, each in frequencies.items() if each < EVERYDAY for term in token_words(token, language)
    }


def _best_match(corpus: Corpus, lists: Sequence[Postings]) -> float:
    """The greatest sum of these terms' idf that one item has."""
    held = [each for each in lists if 0 < len(each.items) <= _MAX_HOLDERS]
    idf = [np.full(len(each.items), math.log(1 + corpus.size / each.frequency)) for each in held]
    return float(summed([each.items for each in held], idf)[1].max(initial=0.0))
