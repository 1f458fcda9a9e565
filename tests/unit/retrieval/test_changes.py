import statistics

import msgspec
import pytest

from bench.changes.cases import cases
from bench.changes.measuring import figures
from recallq.wire.recall import CHANNELS
from tests.unit.retrieval.recalls import Recall, brain, chat, embed


def ask(corpus, question):
    recall = Recall(corpus, question, channels=CHANNELS, vector=embed([question])[0], min_similarity=0.2)
    return recall.cited, [each.item.message_id for each in recall.ranking.candidates if each.outdated]


def said(*texts):
    chats = [
        chat(name, f"2026-0{n + 1}-10", ("user", text), ("assistant", "Good to know."))
        for n, (name, text) in enumerate(texts)
    ]
    return brain({}, *chats, embed=embed)


def test_on_cases_that_the_fit_did_not_see_the_newer_fact_leads_and_look_alikes_are_left_alone():
    held_out = [case for case in cases(embed) if case.held_out]
    measured = {name: statistics.fmean(values) for name, values in figures(held_out)}
    assert measured["the newer comes first"] >= 0.8
    assert measured["marked for a look-alike"] <= 0.05


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("I live in Ghent", "we moved to Lille", "where do I live?"),
        ("the viewing is on 3 May", "they pushed it to 10 May", "when is the viewing?"),
        ("My phone number is 555 0100.", "New number: 555 0199.", "what is my phone number?"),
    ],
)
def test_a_change_comes_just_before_what_it_replaces_which_is_marked(old, new, question):
    cited, outdated = ask(said(("old", old), ("new", new)), question)
    assert (cited[:2], outdated) == (["new0", "old0"], ["old0"])


def test_a_question_about_the_past_gets_the_older_first():
    corpus = said(("old", "I live in Ghent"), ("new", "we moved to Lille"))
    assert ask(corpus, "where did I live before?")[0][:2] == ["old0", "new0"]


def test_the_last_of_several_changes_leads():
    corpus = said(("a", "I live in Ghent"), ("b", "we moved to Lille"), ("c", "we moved to Nantes"))
    assert ask(corpus, "where do I live?")[0][:3] == ["c0", "b0", "a0"]


def test_a_correction_in_the_same_conversation_needs_no_later_date():
    talk = chat("c", "2026-01-10", ("user", "book a table for 4"), ("assistant", "Done."), ("user", "sorry, make it 6"))
    cited, outdated = ask(brain({}, talk, embed=embed), "how many is the table for?")
    assert (cited[:2], outdated) == (["c2", "c0"], ["c0"])


def test_one_user_does_not_change_what_another_said():
    corpus = said(("old", "I live in Ghent"), ("new", "we moved to Lille"))
    corpus.all_items[:] = [msgspec.structs.replace(item, user=item.source) for item in corpus.all_items]
    cited, outdated = ask(corpus, "where do I live?")
    assert (cited[0], outdated) == ("old0", [])
