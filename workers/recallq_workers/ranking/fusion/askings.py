"""A question is not its own answer: its earlier askings, and the replies that did not know, are no evidence."""

from collections.abc import Collection

from recallq_shared.text.messages import is_acknowledgement, is_non_answer
from recallq_shared.text.words import keywords
from recallq_workers.ranking import terms
from recallq_workers.ranking.bm25 import FRAMING
from recallq_workers.ranking.corpus import Corpus, Item, per_item
from recallq_workers.ranking.query import ParsedQuery


def no_evidence(corpus: Corpus, query: ParsedQuery, items: Collection[Item]) -> dict[int, str]:
    """The items that are to be dropped however well they match, each with the reason."""
    doubtful = [item for item in items if item.message_id and _is_doubtful(item)]
    questions = [item.id for item in doubtful if terms.ONLY_ASKS in item.terms and query.form.asks]
    beside = corpus.beside(questions, 1) if questions else {}
    after = {item: around[1] for item, around in beside.items() if 1 in around}
    replies = corpus.items(after.values()) if after else {}
    return {item.id: why for item in doubtful if (why := _reason(query, item, replies.get(after.get(item.id, -1))))}


@per_item
def _is_doubtful(item: Item) -> bool:
    return terms.ONLY_ASKS in item.terms or is_acknowledgement(item.text) or _is_non_answer(item)


@per_item
def _is_non_answer(item: Item) -> bool:
    return item.role == "assistant" and is_non_answer(item.text)


def _reason(query: ParsedQuery, item: Item, reply: Item | None) -> str | None:
    if is_acknowledgement(item.text) and not any(word in item.terms for word in query.words):
        return "only an acknowledgement"
    if not query.form.asks or "ask" in query.words:
        return None  # The caller is searching the conversation itself.
    if _is_non_answer(item) and not _gives_a_value(query, item):
        return "only says that it does not know"
    if terms.ONLY_ASKS in item.terms:
        # With other words it may reveal something in passing, unless the reply shows that it was asking the same.
        went_unanswered = reply is not None and _is_non_answer(reply) and not _gives_a_value(query, item)
        if went_unanswered or not _new_words(query, item.text):
            return "only an earlier asking"
    return None


def _new_words(query: ParsedQuery, text: str) -> set[str]:
    return set(keywords(text, query.language)).difference(query.words, FRAMING)


def _gives_a_value(query: ParsedQuery, item: Item) -> bool:
    """Whether it holds a name or a number that the question lacks."""
    names = [mention.label for mention in item.mentions if mention.role == "mentions"]
    numbers = [word for word in item.text.split() if any(map(str.isdigit, word))]
    return bool(_new_words(query, " ".join([*names, *numbers])))
