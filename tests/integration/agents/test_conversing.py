"""What a chatbot's recalls need, through the service: history, support, slips of the finger and changes of mind."""

import json

from tests.service import cited, problem

SHOP = [
    {"id": "kayak", "text": "The Osprey kayak costs 640 euros."},
    {"id": "bicycle", "text": "The Swift bicycle costs 900 euros."},
]


def about(thing):
    return [{"role": "user", "content": f"Tell me about the {thing}"}, {"role": "assistant", "content": "It is light."}]


def test_history_decides_what_a_follow_up_is_about_and_keys_the_cache(brain, client, recallq, tmp_path):
    brain.add(*SHOP)
    question = "How much does it cost?"
    results = [brain.recall(question, history=about(thing)) for thing in ("kayak", "bicycle", "kayak")]
    assert [(cited(each)[0], each["cached"]) for each in results] == [
        ("kayak", False),
        ("bicycle", False),
        ("kayak", True),
    ]
    assert client.recall(question, history=about("bicycle")).context.items[0].source.id == "bicycle"

    (file := tmp_path / "history.json").write_text(json.dumps(about("kayak")))
    assert cited(recallq(f"ask '{question}' --history {file} --json").json())[0] == "kayak"
    file.write_text("user: hello")
    assert "JSON list" in recallq(f"ask '{question}' --history {file}").err
    file.write_text(json.dumps({"query": question, "relevant": ["bicycle"], "history": about("bicycle")}))
    assert recallq(f"eval {file} --limit 1 --json").json()[0]["recall"] == 1
    assert problem(brain.submit(question, history=about("kayak") * 101))[::2] == (422, "history")


def test_support_is_a_number_and_a_rewritten_word_is_counted(brain):
    brain.add(*SHOP)
    mended, unrelated = brain.recall("bicylce costs", channels=["lexical"]), brain.recall("who wrote Hamlet?")
    assert (cited(mended)[0], mended["coverage"]["rewritten"]) == ("bicycle", 1)
    assert unrelated["support"] < 0.3 < 0.7 < brain.recall("what does the kayak cost?")["support"]


def test_a_statement_and_its_change_come_dated_and_in_time_order(brain):
    def say(user, chat, month, text):
        message = {"id": chat, "role": "user", "content": text, "occurred_at": f"2026-{month:02}-01T09:00:00Z"}
        brain.append(chat, message, scope={"user_id": user})

    say("ana", "ana-old", 1, "I live in Ghent")
    say("bo", "bo-old", 2, "I live in Turku")
    say("ana", "ana-new", 3, "we moved to Lille")
    own = brain.recall("where do I live?", scope={"user_id": "ana"}, format="text")
    lines = [line for line in own["text"].splitlines() if line.startswith(("#", ">"))]
    assert lines == [
        "# ana-old, Thu 2026-01-01",
        "> I live in Ghent",
        "# ana-new, Sun 2026-03-01",
        "> we moved to Lille",
    ]


def test_a_correction_of_spelling_is_shown(brain, recallq):
    brain.add(*SHOP)
    result = brain.recall("bicylce costs", format="text", context_bytes=1024)
    assert result["coverage"]["corrections"] == {"bicylce": "bicycle"}
    assert '"bicylce" as "bicycle"' in result["text"]
    assert len(result["text"].encode()) <= 1024
    assert '"bicylce" was read as "bicycle".' in recallq("ask 'bicylce costs'").out
    assert "corrections" not in brain.recall("bicycle costs")["coverage"]
