"""A statement comes with the later ones on its subject. Which of them holds is for the reader to judge."""

import msgspec
import pytest

from recallq.wire.recall import CHANNELS
from tests.unit.retrieval.recalls import Recall, brain, chat, embed


def ask(corpus, question, **options):
    return Recall(corpus, question, channels=CHANNELS, vector=embed([question])[0], min_similarity=0.2, **options)


def said(*texts):
    chats = [
        chat(name, f"2026-0{n + 1}-10", ("user", text), ("assistant", "Good to know."))
        for n, (name, text) in enumerate(texts)
    ]
    return brain({}, *chats, embed=embed)


def lifted(corpus, question):
    return [c.item.message_id for c in ask(corpus, question, explain=True).ranking.candidates if "later" in c.signals]


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("I live in Ghent", "we moved to Lille", "where do I live?"),
        ("the viewing is on 3 May", "they pushed it to 10 May", "when is the viewing?"),
        ("My phone number is 555 0100.", "New number: 555 0199.", "what is my phone number?"),
    ],
)
def test_a_statement_comes_with_a_later_one_on_its_subject(old, new, question):
    assert {"old0", "new0"} <= set(ask(said(("old", old), ("new", new)), question).cited)


def test_a_correction_of_something_else_does_not_lead():
    dose = chat("dose", "2026-01-10", ("user", "I take 20mg of atorvastatin at night"))
    oven = chat("oven", "2026-02-10", ("user", "preheat to 200"), ("assistant", "Done."), ("user", "no, make it 220"))
    assert ask(brain({}, dose, oven, embed=embed), "how much atorvastatin do I take?").cited[0] == "dose0"


def test_a_correction_comes_with_its_exchange_though_it_shares_nothing_with_the_question():
    turns = ["book a table at Luigi's for 4", "Booked.", "and a taxi", "Ordered.", "oops, 6"]
    talk = chat("c", "2026-01-10", *zip(["user", "assistant"] * 3, turns, strict=False))
    assert {"c0", "c4"} <= set(ask(brain({}, talk, embed=embed), "how many is the table at Luigi's for?").cited)


def test_only_the_same_user_has_later_statements():
    corpus = said(("old", "I live in Ghent"), ("new", "we moved to Lille"))
    assert lifted(corpus, "do I live in Ghent?") == ["new0"]
    corpus.all_items[:] = [msgspec.structs.replace(item, user=item.source) for item in corpus.all_items]
    assert lifted(corpus, "do I live in Ghent?") == []
