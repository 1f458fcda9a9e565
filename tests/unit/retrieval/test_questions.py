"""Questions as people ask them: of an assistant's chats, after earlier turns, and with slips of the finger."""

import pytest

from recallq.wire.recall import CHANNELS
from recallq_shared.text.last_turns import MAX_CHARS, last_turns
from tests.unit.retrieval.recalls import Recall, brain, chat, embed

ESSAY = "\n\n".join(
    f"Tip {n}: a camping tent should be aired, and tent pegs checked. " + "Pack it dry. " * 90 for n in range(4)
)
CAMPING = chat(
    "c",
    "2026-03-01",
    ("user", "I bought a Hilleberg tent for our camping trip. Any advice?"),
    ("assistant", ESSAY),
    ("user", "And which stove?"),
    ("assistant", "For camping I recommend the Trangia stove."),
    ("user", "Thanks!"),
    ("assistant", "You're welcome."),
)
PRODUCTS = {
    "kayak": "The Osprey kayak seats two and weighs 21 kilos.",
    "kayak-price": "The Osprey kayak costs 640 euros.",
    "bike-price": "The Swift bicycle costs 900 euros.",
    "tent-price": "A tent costs 120 euros.",
    "returns": "Goods can be returned to the shop within thirty days.",
}


def ask(corpus, question, **options):
    vectors = embed([question, f"{options['asked_before']} {question}"] if "asked_before" in options else [question])
    return Recall(corpus, question, channels=CHANNELS, vector=vectors, min_similarity=0.2, **options)


def test_a_question_about_the_user_gets_what_the_user_said():
    assert ask(brain({}, CAMPING, embed=embed), "which camping tent do I have?", limit=3).cited[0] == "c0"


def test_an_essay_takes_one_place():
    assert ask(brain({}, CAMPING, embed=embed), "which camping tent do I have?", limit=3).cited.count("c1") == 1


def test_a_question_about_the_assistant_gets_what_the_assistant_said():
    assert ask(brain({}, CAMPING, embed=embed), "what did you recommend for camping?").cited[0] == "c3"


def test_what_the_user_did_comes_before_what_the_assistant_suggested():
    reply = "Nice! Other mountains to climb in Wales are Tryfan and Cadair Idris. Those mountains are a fine climb."
    corpus = brain({}, chat("c", "2026-03-01", ("user", "got up Snowdon today"), ("assistant", reply)), embed=embed)
    assert ask(corpus, "which mountains in Wales have I climbed?").cited[:2] == ["c0", "c1"]
    assert ask(corpus, "which mountains in Wales did you suggest?").cited[0] == "c1"


def test_an_acknowledgement_is_never_the_evidence_unless_it_is_what_is_sought():
    corpus = brain({}, CAMPING, embed=embed)
    assert {"c4", "c5"}.isdisjoint(ask(corpus, "which stove should I take?").cited)
    assert "c4" in ask(corpus, "thanks").cited


def test_a_time_in_a_message_counts_from_its_own_date():
    corpus = brain(
        {},
        chat("x", "2026-09-15", ("user", "I visited the aquarium three weeks ago")),
        chat("y", "2026-09-14", ("user", "I visited the observatory last Saturday")),
        chat("z", "2026-09-15", ("user", "I visited the castle")),
    )
    assert Recall(corpus, "what did I visit on 26 August?").cited[0] == "x0"
    assert Recall(corpus, "what did I visit on 12 September?").cited[0] == "y0"


def test_history_finds_the_thing_under_discussion_and_lets_a_new_subject_go():
    corpus = brain(PRODUCTS, embed=embed)
    history = {"asked_before": "Tell me about the Osprey kayak", "answered_before": "It seats two."}
    assert ask(corpus, "How much does it cost?", **history).cited[0] == "kayak-price"
    assert ask(corpus, "How much does the Swift bicycle cost?", **history).cited[0] == "bike-price"
    assert ask(corpus, "Can goods be returned?", **history).cited[0] == "returns"


def test_only_the_last_turns_of_a_history_are_kept():
    turns = [("system", "Be brief."), ("user", "a" * 9000), ("assistant", "b" * 9000), ("tool", "{}"), ("user", "Why?")]
    asked, answered = last_turns(turns, "Why?")
    assert 0 < asked.count("a") <= MAX_CHARS and answered == "b" * MAX_CHARS
    assert last_turns(turns, "When?").asked.endswith("a Why?")


NOTES = {
    "backups": "Database backups are verified every morning.",
    "leave": "Ask for paid time off (PTO) in the portal.",
    "carry": "Unused paid time off is carried over.",
    "sre": "The pager belongs to Site Reliability Engineering.",
    "quota": "PTO is capped at thirty days.",
}


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("datbase", "backups"),
        ("bakcups", "backups"),
        ("verrified", "backups"),
        ("databasebackups", "backups"),
        ("thepager", "sre"),
        ("SRE", "sre"),
        ("PTO", "carry"),
        ("paid time off", "leave"),
    ],
)
def test_a_word_is_found_as_people_type_it(typed, wanted):
    assert wanted in Recall(brain(NOTES), typed, channels=["lexical"]).cited


@pytest.mark.parametrize(("typed", "hidden"), [("datbase", {"backups"}), ("SRE", {"sre"}), ("PTO", {"leave"})])
def test_hidden_text_supplies_no_rewrite(typed, hidden):
    assert Recall(brain(NOTES, hidden=hidden), typed, channels=["lexical"]).found.lexical.rewrites == {}


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("biking", "baking"), ("stranger", "stronger"), ("daniela", "Daniel"), ("ask Tomasko", "Tomaski")],
)
def test_a_real_word_or_name_is_not_corrected(typed, stored):
    assert Recall(brain({"a": f"It was {stored}."}), typed, channels=["lexical"]).cited == []


@pytest.mark.parametrize(("typed", "meant"), [("recieve", "receive"), ("Databse", "database"), ("orlaq", "orlaqq")])
def test_a_correction_says_which_word_was_read_as_which(typed, meant):
    found = Recall(brain({"a": "We received the database from Orlaqq."}), typed, channels=["lexical"]).found
    assert [(each.typed, each.read_as) for each in found.lexical.corrections] == [(typed, meant)]


def test_a_correction_finds_an_item_and_adds_nothing_to_its_support():
    right, mended, unknown = (
        Recall(brain(NOTES), f"when are {word} verified?", channels=["lexical"])
        for word in ("backups", "bakcups", "zzz")
    )
    assert mended.ranking.support == pytest.approx(unknown.ranking.support)
    assert mended.ranking.support < right.ranking.support


def test_a_short_word_is_not_taken_for_another():
    assert Recall(brain({"a": "The cart is in the yard."}), "card", channels=["lexical"]).cited == []


def test_a_word_that_only_opens_a_sentence_links_nothing():
    notes = {
        "a": "Spoke with Noor Haddad about the Falcon rollout. Invoices were late.",
        "b": "Spoke with Ben Adler about a ladder. Invoices arrived.",
    }
    assert Recall(brain(notes), "Falcon rollout").cited == ["a"]


def test_support_holds_in_a_brain_of_one_message():
    corpus = brain({}, chat("x", "2026-01-01", ("user", "I'm allergic to sesame.")), embed=embed, chores=False)
    assert ask(corpus, "do I have any food allergies?").ranking.supported
    assert not ask(corpus, "what car do I drive?").ranking.supported


def test_a_near_miss_among_messages_is_never_sure():
    corpus = brain({}, chat("x", "2026-01-01", ("user", "My library card number is 4471.")), embed=embed)
    assert ask(corpus, "what is my credit card number?").ranking.support < 0.9


def _asked_daily(days, asking, reply):
    return [
        chat(f"q{n}-", f"2026-{2 + n // 28:02}-{1 + n % 28:02}", ("user", asking), ("assistant", reply))
        for n in range(days)
    ]


@pytest.mark.parametrize("days", [6, 150])
@pytest.mark.parametrize(
    "asking", ["what is my locker number?", "remind me of my locker number", "which locker is mine?"]
)
def test_earlier_askings_and_replies_that_did_not_know_are_no_evidence(asking, days):
    told = chat("x", "2026-01-01", ("user", "the gym gave me locker 212"))
    corpus = brain({}, told, *_asked_daily(days, asking, "I don't have your locker number."), embed=embed)
    cited = ask(corpus, "what is my locker number?").cited
    assert cited[0] == "x0"
    assert not any(name.startswith("q") for name in cited)


def test_a_question_that_was_never_answered_is_no_support():
    corpus = brain({}, *_asked_daily(3, "what is my shoe size?", "You never told me."), embed=embed)
    assert not ask(corpus, "what is my shoe size?").ranking.supported


def test_an_answer_to_an_earlier_asking_is_evidence():
    corpus = brain({}, *_asked_daily(1, "how tall is Ben Nevis?", "It rises to 1,345 metres."), embed=embed)
    assert ask(corpus, "how tall is Ben Nevis?").cited[0] == "q0-1"


def test_what_a_question_reveals_in_passing_is_evidence_and_an_asking_can_be_searched_for():
    corpus = brain({}, *_asked_daily(1, "which tyres fit my Skoda car?", "I'm not sure."), embed=embed)
    assert ask(corpus, "what car do I have?").cited[0] == "q0-0"
    assert ask(corpus, "did I ask which tyres fit my Skoda car?").cited[0] == "q0-0"


def sent_daily(query, reply):
    told = chat("told", "2026-01-05", ("user", "they gave me locker 212 at the gym"), ("assistant", "Noted."))
    days = [chat(f"d{day}-", f"2026-02-{day}", ("user", query), ("assistant", reply)) for day in range(10, 22)]
    return brain({}, told, *days, embed=embed)


@pytest.mark.parametrize("query", ["my locker number", "whats my locker number", "Put my locker number on a label"])
def test_an_unanswered_asking_is_no_evidence_though_it_does_not_look_like_a_question(query):
    assert ask(sent_daily(query, "I don't have your locker number."), query).cited == ["told0"]


def test_a_request_that_was_made_many_times_takes_one_place_and_can_still_be_found():
    cited = ask(sent_daily("label my locker", "Printed."), "Label my locker!").cited
    assert [each for each in cited if each.endswith("-0")] == ["d21-0"]
    assert "told0" in cited


@pytest.mark.parametrize(("query", "other"), [("I live in Paris", "I lived in Paris"), ("👍", "❤️")])
def test_a_message_in_other_words_is_no_repeat_of_the_query(query, other):
    chats = chat("a", "2026-01-05", ("user", other)), chat("b", "2026-02-05", ("user", query))
    assert sorted(ask(brain({}, *chats, embed=embed, chores=False), query).cited) == ["a0", "b0"]


def test_a_repeat_of_the_query_is_kept_for_each_person_who_sent_it():
    chats = [
        {"id": name, "messages": [{"id": name, "speaker": name, "role": "user", "text": "cancel my order"}]}
        for name in ("Ana", "Ben")
    ]
    assert sorted(Recall(brain({}, *chats), "cancel my order").cited) == ["Ana", "Ben"]
