"""A question is not its own answer: its earlier askings, and the replies that did not know, are no evidence."""

from collections.abc import Collection, Container

from recallq_shared.text.names import tokens
from recallq_shared.text.words import keywords
from recallq_workers.ranking import terms
from recallq_workers.ranking.bm25 import FRAMING
from recallq_workers.ranking.corpus import Corpus, Item
from recallq_workers.ranking.fusion.traits import traits_of
from recallq_workers.ranking.query import ParsedQuery


def repeats_of(query: ParsedQuery, items: Collection[Item]) -> set[int]:
    """The messages in which a user sent the query's own words before, such as "my locker number" or "plan my week".

    They need not look like questions.
    """
    wanted, wording = set(query.words), [token.folded for token in query.tokens]
    alike = [item for item in items if wording and item.role == "user" and item.terms.keys() >= wanted]
    return {item.id for item in alike if [token.folded for token in tokens(item.text)] == wording}


def identity_of(item: Item, repeats: Container[int]) -> tuple[object, ...]:
    """Duplicates share it. The caller may be looking for a repeat itself, so one of each person's is kept."""
    return (item.speaker, item.user) if item.id in repeats else traits_of(item).identity


def no_evidence(corpus: Corpus, query: ParsedQuery, items: Collection[Item], repeats: set[int]) -> dict[int, str]:
    """The items that are to be dropped however well they match, each with the reason."""
    doubtful = [item for item in items if item.message_id and (_is_doubtful(item) or item.id in repeats)]
    dropped = {
        item.id: "only an acknowledgement"
        for item in doubtful
        if traits_of(item).is_acknowledgement and item.terms.keys().isdisjoint(query.words)
    }
    if "ask" in query.words:
        return dropped  # The caller is searching the conversation itself.
    questions = {item.id for item in doubtful if query.form.asks and terms.ONLY_ASKS in item.terms}
    unanswered = _unanswered(corpus, questions | repeats)
    for item in doubtful:
        # With other words it may reveal something in passing, unless the reply shows that it was asking the same.
        says_no_more = item.id in questions and not _new_words(query, item.text)
        if says_no_more or (item.id in unanswered and not _gives_a_value(query, item)):
            dropped.setdefault(item.id, "only an earlier asking")
        elif (query.form.asks or unanswered) and traits_of(item).is_non_answer and not _gives_a_value(query, item):
            dropped.setdefault(item.id, "only says that it does not know")
    return dropped


def _unanswered(corpus: Corpus, asked: set[int]) -> set[int]:
    beside = corpus.beside(asked, 1) if asked else {}
    by_reply = {around[1]: item for item, around in beside.items() if 1 in around}
    replies = corpus.items(by_reply).values() if by_reply else ()
    return {by_reply[reply.id] for reply in replies if traits_of(reply).is_non_answer}


def _is_doubtful(item: Item) -> bool:
    traits = traits_of(item)
    return terms.ONLY_ASKS in item.terms or traits.is_acknowledgement or traits.is_non_answer


def _new_words(query: ParsedQuery, text: str) -> set[str]:
    return set(keywords(text, query.language)).difference(query.words, FRAMING)


def _gives_a_value(query: ParsedQuery, item: Item) -> bool:
    """Whether it holds a name or a number that the question lacks."""
    names = [mention.label for mention in item.mentions if mention.role == "mentions"]
    numbers = [word for word in item.text.split() if any(map(str.isdigit, word))]
    return bool(_new_words(query, " ".join([*names, *numbers])))
