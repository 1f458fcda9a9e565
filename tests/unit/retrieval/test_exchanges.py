"""A message comes by its tie to a match in its exchange, and never displaces that match."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bench.budget.brains import MemoryBrain
from recallq.wire.sources import Source
from recallq_workers.ranking.packing.render import Budget
from tests.unit.retrieval.recalls import Recall, brain, chat

FILLERS = ["Yes.", "I have been meaning to sort out my things all week, and I still have not. " * 8, "On 3 May?"]
SPEAKERS = st.sampled_from(["user", "assistant", "Ana", "Cy"])
OTHERS = st.lists(st.tuples(SPEAKERS, st.sampled_from(FILLERS)), max_size=4)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(OTHERS, SPEAKERS, OTHERS, st.sampled_from(["allotment", "who has keys to the shed on Ben's allotment?"]))
def test_the_only_match_is_first_whatever_stands_around_it(before, speaker, after, question):
    turns = [*before, (speaker, "The allotment flooded."), *after]
    corpus = brain({}, chat("c", "2026-01-10", *turns))
    ranking = Recall(corpus, question, limit=1).ranking
    assert ranking.candidates[0].item.message_id == f"c{len(before)}"


def test_an_earlier_asking_brings_its_reply_and_nothing_else():
    turns = [
        ("Ben", "Lunch was good."),
        ("Ana", "What is the wifi password?"),
        ("Ben", "heron42"),
        ("Ana", "I am off."),
    ]
    assert Recall(
        brain({}, chat("c", "2026-01-10", *turns)), "what is the wifi password?", channels=["lexical"]
    ).cited == ["c2"]


def test_many_askings_do_not_crowd_out_the_correction_of_a_statement():
    said = [
        ("user", "note for the courier, our gate has the code 4471"),
        ("assistant", "Saved."),
        ("user", "oops, 4417"),
    ]
    asked = [("user", "gate code?"), ("assistant", "I don't have your gate code.")]
    askings = [chat(f"a{day}-", f"2026-02-{day}", *asked) for day in range(10, 28)]
    assert Recall(brain({}, chat("c", "2026-01-10", *said), *askings), "what is my gate code?").cited[:2] == [
        "c0",
        "c2",
    ]


def test_a_tie_is_a_signal_of_its_own():
    turns = [("user", "book the dentist"), ("assistant", "Done: Friday at 3.")]
    match, reply = Recall(brain({}, chat("c", "2026-01-10", *turns)), "dentist", explain=True).ranking.candidates
    assert "exchange" not in match.signals
    assert reply.signals["exchange"] > 0


def test_the_text_does_not_spell_out_that_a_message_is_next_to_another():
    talk = chat("c", "2026-01-10", ("user", "book the dentist"), ("assistant", "Done: Friday at 3."))
    corpus = brain({}, talk, chores=False)
    recall = Recall(corpus, "dentist")
    packed = MemoryBrain(corpus, [Source.model_validate(talk)]).pack(recall.question, recall.ranking, Budget(2048))
    assert recall.paths["c1"][0][0] == "next"
    assert packed.written.endswith("> book the dentist\n[c2] assistant\n> Done: Friday at 3.\n")


def test_a_tied_message_is_credited_only_to_a_channel_that_was_asked_for():
    talk = chat("c", "2026-01-10", ("user", "it says ERR-4012"), ("assistant", "Restart it."))
    candidates = Recall(brain({}, talk), "ERR-4012", channels=["exact"]).ranking.candidates
    assert [each.channels for each in candidates] == [["exact"], ["exact"]]
