"""A question as the index sees it: its words with their idf, and the speakers and dates that it names."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from recallq_shared.text import dates, messages, names, questions
from recallq_shared.text.periods import DAY, Period, around
from recallq_shared.text.words import keywords
from recallq_workers.ranking import constants, roles, terms
from recallq_workers.ranking.bm25 import Ids, Scores, Words, held_by_any, holding_all, joined
from recallq_workers.ranking.corpus import Corpus, Postings
from recallq_workers.ranking.findings import Question


class Form(NamedTuple):
    """What a question's wording says about the evidence that it needs."""

    asks: bool
    """False for a statement or a few keywords."""
    indirect: float
    """How far it describes things in place of naming them, from 0 to 1."""
    about_the_present: bool
    about_the_past: bool
    refers_back: bool


class _Parsed(NamedTuple):
    words: Sequence[str]
    tokens: Sequence[names.Token]
    form: Form
    periods: Sequence[Period]
    speakers: Sequence[str]
    days: Sequence[str]
    names: Sequence[Sequence[str]]


@lru_cache(maxsize=64)
def _parse(text: str, language: str, now: datetime) -> _Parsed:
    """Cached, because several stages of a recall parse the same question."""
    tokens, periods = names.tokens(text), dates.periods(text, now, language)[: constants.MAX_PERIODS]
    speakers = list(dict.fromkeys(terms.SPEAKER + word for token in tokens for word in token.words))
    days = list(dict.fromkeys(term for period in periods for term in _date_terms(period, now.date())))
    asks = questions.asks(text) or messages.only_asks(text)
    form = Form(
        asks=asks,
        indirect=min(questions.indirections(text), 2) / 2 * asks,
        about_the_present=questions.asks_for_the_present(text),
        about_the_past=questions.asks_for_the_past(text),
        refers_back=questions.refers_back(text),
    )
    named = [keywords(name.label, language) for name in names.names(text, tokens, language)]
    speakers = speakers[: constants.MAX_QUERY_WORDS]
    return _Parsed(keywords(text, language), tokens, form, periods, speakers, days, named)


_keywords = lru_cache(maxsize=64)(keywords)


class ParsedQuery(Words):
    """Scores any items against the question from postings alone, in time that does not grow with the brain."""

    def __init__(
        self, corpus: Corpus, question: Question, also: Sequence[str] = (), rewrites: Mapping[str, list[str]] = {}
    ) -> None:
        """`also` names further terms, to be fetched into `postings` in the same round trip."""
        words, self.tokens, self.form, self.periods, speakers, days, named = _parse(
            question.text, question.language, question.now
        )
        self.language = question.language
        told = [terms.told(day) for day in days]
        history = [_keywords(text, question.language) for text in (question.asked_before, question.answered_before)]
        added = [*rewrites, *(word for each in rewrites.values() for word in each)]
        postings = corpus.postings(
            [*words, *added, *speakers, *days, *told, *history[0], *history[1], *roles.TERMS, *also]
        )
        self.roles = roles.Roles(question.text, postings, _held(postings, speakers))
        self.days, self.told_days = _held(postings, days), _held(postings, told)
        if self.days or self.told_days:
            misleading = keywords(" ".join(period.misleading for period in self.periods), question.language)
            words = [word for word in words if word not in misleading]
        # A rewritten word that no item holds is replaced by its rewrite. One that some item holds is kept, and also
        # matches the items that hold its rewrite.
        replacements = {word: meant for word, meant in rewrites.items() if not len(postings[word].items)}
        if known := rewrites.keys() - replacements.keys():
            gained = {word: holding_all([postings[each] for each in rewrites[word]]) for word in known}
            postings = {**postings, **{word: joined(postings[word], others) for word, others in gained.items()}}
        words = _replaced(words, replacements)
        super().__init__(corpus, postings, words, constants.MAX_QUERY_WORDS)
        self.pairs = list(pairwise([word for word in words[: constants.MAX_QUERY_WORDS] if len(word) > 2]))
        """The question's pairs of adjacent words."""
        self.names = [_replaced(name, replacements) for name in named]
        """The words of each name in it."""
        self.history = [
            Words(corpus, postings, [word for word in said if word not in words], constants.MAX_HISTORY_WORDS)
            for said in history
            if any(history)
        ]
        """The words that the user's last message adds to the question, then the assistant's. Empty with no history."""

    def dated(self, ids: Ids) -> Scores:
        """1 for each item that occurred in or about a period that the question names."""
        return held_by_any(self.days, ids)

    def tells_of_period(self, ids: Ids) -> Scores:
        """1 for each item that speaks of such a period, as "last Saturday" does of the Saturday before it was said."""
        return held_by_any(self.told_days, ids)

    def timeliness(self, moment: datetime | None) -> float:
        """1 inside a period that the question names, and fading to 0 outside it."""
        if moment is None or not self.periods:
            return 0.0
        day = moment.astimezone(UTC).date()
        gaps = [gap for period in self.periods if not (gap := period.days_from(day)) or not period.bounded]
        fading = [-gap / constants.TOLD_WITHIN_DAYS if gap > 0 else gap for gap in gaps]
        return max((constants.OUTSIDE_PERIOD * math.exp(each) if each else 1.0 for each in fading), default=0.0)


def _held(postings: Mapping[str, Postings], wanted: Sequence[str]) -> list[Postings]:
    return [postings[term] for term in wanted if not postings[term].is_empty()]


def _replaced(words: Sequence[str], replacements: Mapping[str, list[str]]) -> list[str]:
    return list(dict.fromkeys(each for word in words for each in replacements.get(word, [word])))


def _date_terms(period: Period, today: date) -> Iterator[str]:
    """The terms of the period's whole months and of its other days. Of a long period, those nearest to today."""
    length = (period.end - period.start).days
    if period.yearly:
        days = (period.start + timedelta(day) for day in (*range(0, length, 27), length - 1))
        yield from map(terms.any_year_term, days)
        return
    reach = timedelta(constants.PERIOD_REACH_DAYS)
    middle = min(max(today, period.start), period.end)
    day, end = middle - min(reach, middle - period.start), middle + min(reach, period.end - middle)
    if length < 28 and not period.bounded:
        end += min(timedelta(constants.TOLD_WITHIN_DAYS // 2), date.max - end)
    while day < end:
        month = around(day, "month") if day.year < date.max.year else period
        is_whole = period.start <= month.start and month.end <= period.end
        yield terms.month_term(day) if is_whole else terms.day_term(day)
        day = month.end if is_whole else day + DAY
