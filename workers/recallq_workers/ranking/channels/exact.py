"""Names, titles, paths and identifiers that stand in the question itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recallq_shared.text import names
from recallq_shared.text.words import words
from recallq_workers.ranking import constants, terms
from recallq_workers.ranking.bm25 import Ids, Scores, summed
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.query import ParsedQuery
from recallq_workers.ranking.terms import Aboutness

ABOUTNESS = np.array([0.0, *(constants.ABOUTNESS[aboutness] for aboutness in Aboutness)])


class Phrase(NamedTuple):
    key: str
    start: int
    end: int
    marked: bool
    """It has a name's capitals or shape, or the question has no capitals to go by."""
    identifier: str
    """The phrase as it was written, if it is an identifier such as `ERR-4012`. Otherwise empty."""


def phrases(question: Question) -> list[Phrase]:
    text = question.text
    scanned = names.tokens(text)
    cased = names.is_cased(text, scanned)
    found: dict[str, Phrase] = {}
    for key, first, last in names.phrases(text, scanned):
        identifier = (
            text[scanned[first].start : scanned[last].end] if first == last and scanned[first].identifier else ""
        )
        marked = not cased or bool(identifier) or (scanned[first].capital and not scanned[last].folded.isalpha())
        marked |= scanned[first].capital and (scanned[last].capital or last > first + 1)
        if marked or key not in found:
            found[key] = Phrase(key, scanned[first].start, scanned[last].end, marked, identifier)
    for name in names.names(text, scanned, question.language):
        found.setdefault(name.key, Phrase(name.key, name.start, name.start + len(name.label), True, ""))
    if scanned and not found:
        found[""] = Phrase(names.key_of(scanned), 0, len(text), True, "")
    return sorted(found.values(), key=lambda phrase: not phrase.marked)[: constants.MAX_PHRASES]


def terms_of(found: Sequence[Phrase]) -> list[str]:
    wanted = [terms.SUBJECT + phrase.key for phrase in found]
    wanted += [terms.NAME + phrase.key for phrase in found if phrase.marked]
    return wanted + [terms.source_term(phrase.identifier) for phrase in found if phrase.identifier]


def score(query: ParsedQuery, found: Sequence[Phrase], question: Question) -> tuple[Ids, Scores]:
    """Score items by the question's phrases.

    An item gets about 1 if it alone is about a rare name. It gets less for a commoner name, or for a mere mention.
    """
    postings = query.postings
    subjects = [phrase for phrase in found if len(postings[terms.SUBJECT + phrase.key].items)]
    mentioned = [phrase for phrase in found if phrase.marked and len(postings[terms.NAME + phrase.key].items)]
    idf = dict(zip(query.words, query.idf.tolist(), strict=True))
    max_idf = query.max_idf
    ids: list[Ids] = []
    scores: list[Scores] = []
    for phrase in subjects:
        about = postings[terms.SUBJECT + phrase.key]
        if len(about.items) <= constants.MAX_HOLDERS:
            aboutness = ABOUTNESS[about.counts]
            rivals = int(((about.counts == about.counts.max()) & (about.counts != Aboutness.CONTINUED)).sum()) or 1
            content = sum(idf.get(word, max_idf / 2) for word in words(phrase.key, question.language)) / max_idf
            weight = 1 + constants.EXACT_IDENTIFIER if phrase.identifier else min(content, 1.0) ** 2
            weight *= (1.0 if phrase.marked else constants.EXACT_UNMARKED) / rivals**0.5
            ids.append(about.items)
            scores.append(aboutness * weight * _freedom(phrase, subjects))
    for phrase in mentioned:
        holders = postings[terms.NAME + phrase.key]
        if len(holders.items) <= constants.MAX_HOLDERS:
            weight = constants.EXACT_IDENTIFIER if phrase.identifier else constants.EXACT_MENTION
            weight *= (query.idf_of(holders.frequency) / max_idf) ** 2 * _freedom(phrase, mentioned)
            ids.append(holders.items)
            scores.append(weight * np.where(holders.counts == terms.MARKED, 1.0, constants.EXACT_UNMARKED))
    for phrase in found:
        if phrase.identifier:
            ids.append(postings[terms.source_term(phrase.identifier)].items[: constants.MAX_HOLDERS])
            scores.append(np.full(len(ids[-1]), constants.ABOUTNESS[Aboutness.CONTINUED]))
    return summed(ids, scores)


def _freedom(phrase: Phrase, others: Sequence[Phrase]) -> float:
    """A factor that discounts a phrase inside a longer one, as "York" is in "New York"."""
    nested = any(
        other.start <= phrase.start and phrase.end <= other.end and len(other.key) > len(phrase.key) for other in others
    )
    return constants.EXACT_NESTED if nested else 1.0
