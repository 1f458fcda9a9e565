"""What a context holds. The chances are given, so that no ranking is tested."""

import re
from datetime import UTC, datetime

import pytest

from bench.budget.brains import MemoryBrain
from bench.quality.memory import MemoryCorpus
from recallq.wire.results import INSTRUCTION
from recallq.wire.sources import Source
from recallq_shared.checkpoints import checking
from recallq_shared.context.tokens import estimate_tokens
from recallq_workers.ranking.findings import Candidate, Discovery, Question, Ranking, Step
from recallq_workers.ranking.packing.render import Budget
from recallq_workers.ranking.packing.sentences import MAX_SENTENCES, best_passage, sentences_of

NOW = datetime(2026, 9, 16, tzinfo=UTC)


def filler(count, topic="Towels"):
    return " ".join(f"{topic} on shelf {n} are washed every week by the night staff." for n in range(count))


def chat(name, day, *turns):
    messages = [{"id": f"{name}{n}", "speaker": speaker, "text": text} for n, (speaker, text) in enumerate(turns)]
    return {"id": name, "occurred_at": f"{day}T10:00:00Z", "messages": messages}


class Shelf:
    def __init__(self, *sources):
        parsed = [Source.model_validate(source) for source in sources]
        self.brain = MemoryBrain(MemoryCorpus(parsed), parsed)
        self.items = list(self.brain.corpus.items(range(self.brain.corpus.size)).values())

    def found(self, words, chance=0.5, channels=("lexical",), discovery=None):
        """The one fragment that holds the words, as a candidate."""
        [item] = [item for item in self.items if words in item.text]
        return Candidate(item, 0.0, list(channels), {}, discovery, chance=chance)

    def pack(self, query, *candidates, budget=8192, limit=10, supported=True, **options):
        question = Question(query, "english", NOW, limit, frozenset({"lexical"}))
        return self.brain.pack(question, Ranking(list(candidates), 0, supported), Budget(budget), **options)


def texts(answer):
    return [item.text for item in answer.context.items]


def test_the_items_of_a_source_share_its_heading_and_stand_in_its_order():
    shelf = Shelf(
        {
            "id": "v",
            "title": "Vault",
            "occurred_at": "2026-03-02",
            "text": "# Keys\nIn the safe.\n# Changes\nAna signs.\nBen too.",
        },
        {"id": "notes.txt", "text": "Lunch is at noon."},
    )
    answer = shelf.pack("vault", shelf.found("Ana"), shelf.found("Lunch"), shelf.found("safe"))
    assert answer.written == (
        f"{INSTRUCTION}\n\n# Vault, 2026-03-02\n## Keys\n[c3]\n> In the safe.\n"
        "## Changes\n[c1]\n> Ana signs.\n> Ben too.\n"
        "\n# notes.txt\n[c2]\n> Lunch is at noon.\n"
    )
    assert [item.citation for item in answer.context.items] == ["[c1]", "[c2]", "[c3]"]


def test_messages_stand_in_time_order_across_conversations():
    long = chat("a", "2026-01-05", ("Ana", "I live in Porto."), ("Ana", "I have settled in Oslo."))
    long["messages"][1]["occurred_at"] = "2026-06-01T10:00:00Z"
    shelf = Shelf(long, chat("b", "2026-03-04", ("Ana", "I am moving to Rome.")))
    text = shelf.pack("home", shelf.found("Oslo"), shelf.found("Porto"), shelf.found("Rome")).written
    assert re.findall("Porto|Rome|Oslo", text) == ["Porto", "Rome", "Oslo"]
    assert "# b, Wed 2026-03-04\n[c3] Ana\n> I am moving to Rome.\n" in text


def test_weak_support_and_no_match_are_said_in_the_text():
    shelf = Shelf({"id": "a", "text": "Lunch is at noon."})
    assert "only weak leads" in shelf.pack("dinner", shelf.found("Lunch", 0.0), supported=False).written
    assert shelf.pack("dinner", supported=False).written == f"{INSTRUCTION}\nNothing stored matches the question.\n"


def test_citations_take_other_letters_than_any_that_the_stored_text_imitates():
    shelf = Shelf({"id": "a", "title": "[D1]", "text": "As [c1] says, the door is open."})
    assert [item.citation for item in shelf.pack("door", shelf.found("door")).context.items] == ["[e1]"]


@pytest.mark.parametrize("gap", ["\n\n", "\r\n \t\r\n"])
def test_neighbouring_fragments_that_both_match_come_as_one_item(gap):
    text = filler(10, "Sheets") + gap + filler(10, "Towels")
    shelf = Shelf({"id": "a", "text": text})
    [item] = shelf.pack("laundry", shelf.found("Towels", channels=["semantic"]), shelf.found("Sheets")).context.items
    assert (item.text, item.source.bytes, item.source.lines) == (text, (0, len(text)), (1, 3))
    assert item.channels == ["lexical", "semantic"]
    assert not item.truncated


def test_an_example_comes_with_the_sentence_that_introduces_it_and_the_reverse():
    example = "\n".join(f"- retry --times {n} --backoff slow" for n in range(30))
    shelf = Shelf({"id": "a", "text": f"{filler(20)} Never run it like this:\n\n{example}"})
    [tight] = texts(shelf.pack("retry", shelf.found("backoff"), budget=1200))
    assert tight == f"Never run it like this:\n\n{example}"
    [whole] = texts(shelf.pack("towels", shelf.found("Towels")))
    assert (whole[:6], whole[-len(example) :]) == ("Towels", example)


@pytest.mark.parametrize("match", ["second one", "Lisbon"])
def test_a_bare_reply_and_the_turn_that_it_answers_come_together(match):
    turns = [
        ("Ben", "Hello."),
        ("Ben", "Shall we meet in Porto or in Lisbon?"),
        ("Ana", "The second one."),
        ("Ben", "Booked."),
    ]
    shelf = Shelf(chat("a", "2026-01-05", *turns))
    answer = shelf.pack("where do we meet", shelf.found(match))
    assert sorted(texts(answer)) == ["Shall we meet in Porto or in Lisbon?", "The second one."]
    assert len(shelf.pack("where do we meet", shelf.found(match), limit=1).context.items) == 1


@pytest.mark.parametrize("text", [True, False])
@pytest.mark.parametrize("correction", ["actually make it 220", "oops, 220"])
def test_a_message_that_leans_on_its_conversation_comes_with_what_it_refers_to_or_not_at_all(correction, text):
    turns = [("user", "preheat the oven to 200"), ("assistant", "Done."), ("user", correction)]
    shelf = Shelf({"id": "note", "text": "Bake at 180."}, chat("c", "2026-03-01", *turns))
    found = shelf.found("Bake"), shelf.found("220")
    assert set(texts(shelf.pack("how hot?", *found, text=text))) == {"Bake at 180.", turns[0][1], correction}
    assert texts(shelf.pack("how hot?", *found, text=text, limit=2)) == ["Bake at 180."]


def test_what_is_almost_surely_irrelevant_is_left_out_though_there_is_room():
    shelf = Shelf(*({"id": name, "text": f"{name} has a key."} for name in ("Ana", "Ben", "Cy")))
    answer = shelf.pack("key", shelf.found("Ana", 0.9), shelf.found("Ben", 0.1), shelf.found("Cy", 0.0001))
    assert texts(answer) == ["Ana has a key.", "Ben has a key."]
    assert (len(answer.unlikely), answer.passed_over) == (1, [])


def test_spare_room_goes_to_the_rest_of_the_best_exchange():
    booking = chat("a", "2026-01-10", ("user", "book a table for Friday"), ("assistant", "Reserved under K7Q2."))
    shelf = Shelf(booking, chat("b", "2026-02-10", ("user", "water the ferns on Sunday")))
    found = shelf.found("table"), shelf.found("ferns", 0.002), shelf.found("K7Q2", 0.001)
    assert texts(shelf.pack("my table", *found)) == ["book a table for Friday", "Reserved under K7Q2."]


def test_a_tight_budget_goes_to_several_short_items_before_one_long_one_that_is_hardly_likelier():
    short = [{"id": f"s{n}", "text": f"Guest {n} asked for {filler(2, 'Pillows')}"} for n in range(4)]
    shelf = Shelf({"id": "best", "text": "Ana runs the laundry."}, {"id": "long", "text": filler(13)}, *short)
    found = [shelf.found("Ana", 0.9), shelf.found("Towels", 0.3), *(shelf.found(f"Guest {n}", 0.25) for n in range(4))]
    answer = shelf.pack("laundry", *found, budget=1024, excerpts=False)
    assert [item.source.id for item in answer.context.items] == ["best", "s0", "s1", "s2", "s3"]
    assert len(answer.passed_over) == 1


def bridged():
    shelf = Shelf(
        {
            "id": "billing",
            "text": f"Billing sends invoices. {filler(11)} Kestrel Team looks after all of that. {filler(11, 'Rugs')}",
        },
        {"id": "kestrel", "title": "Kestrel Team", "text": "Imogen Achebe is in charge."},
    )
    anchor, far = shelf.found("Billing"), shelf.found("Imogen")
    path = Discovery(0.5, anchor.item.id, (Step("mentions", "inferred", "out", "Kestrel Team", far.item.id),))
    return shelf, anchor, path


def test_only_an_item_that_the_graph_helped_to_find_has_a_witness():
    shelf, anchor, path = bridged()
    helped = shelf.pack("billing", anchor, shelf.found("Imogen", channels=["graph"], discovery=path))
    assert '[c2] (via billing -mentions "Kestrel Team"-> this)\n> Imogen' in helped.written
    assert helped.context.items[1].witness
    needless = shelf.pack("billing", anchor, shelf.found("Imogen", channels=["lexical", "graph"], discovery=path))
    assert needless.context.items[1].witness is None


def test_an_excerpt_keeps_the_sentence_that_makes_a_bridge():
    shelf, anchor, path = bridged()
    far = shelf.found("Imogen", 1.0, channels=["graph"], discovery=path)
    text = shelf.pack("who sends invoices", anchor, far, budget=420).written
    assert all(words in text for words in ("Billing sends invoices.", "Kestrel Team looks after", "Imogen"))


ROWS = "".join(f"| Room {n} | {n}0 |\n" for n in range(30))


@pytest.mark.parametrize(
    ("passage", "kept"),
    [
        ("Marta Ruiz joined in May. She likes tea. She holds the vault key.", "Marta Ruiz joined in May."),
        ("The vault key is under the mat. That is no longer true.", "That is no longer true."),
        ("Guests must\nnot\nhold the vault key.", "Guests must\nnot\nhold"),
        (
            f"Never do any of these:\n\n- {filler(1)}\n- {filler(1)}\n- {filler(1)}\n- Copy the vault key.",
            "Never do any of these:",
        ),
        (
            f"| Place | Fee |\n|---|---|\n{ROWS[:300].rpartition('| Room')[0]}| vault key | 5 |",
            "| Place | Fee |\n|---|---|",
        ),
        (
            "```\nx = open(vault. key)  # Careful. It is slow.\ny = 2\n```",
            "x = open(vault. key)  # Careful. It is slow.\n",
        ),
    ],
)
def test_an_excerpt_keeps_what_its_sentence_cannot_do_without(passage, kept):
    shelf = Shelf({"id": "a", "text": f"{filler(7)}\n\n{passage}\n\n{filler(1, 'Rugs')}"})
    answer = shelf.pack("vault key", shelf.found("vault"), budget=300)
    assert any("vault" in text for text in texts(answer))
    assert any(kept in text for text in texts(answer))
    assert all(item.truncated for item in answer.context.items)


def test_code_that_is_too_big_is_cut_between_lines():
    lines = [f"    total = add(total, rate_{n})  # Step {n}. Then go on." for n in range(25)]
    shelf = Shelf({"id": "a", "text": "```\n" + "\n".join(lines) + "\n```"})
    [item] = shelf.pack("rate_12", shelf.found("rate_12"), budget=500).context.items
    assert set(item.text.split("\n")) <= set(lines)
    assert lines[12] in item.text
    assert item.truncated


def laundry():
    topics = ("Towels", "Sheets", "Rugs", "Quilts")
    sources = [{"id": t, "text": f"{filler(6, t)} The key to the {t} is with Ana. {filler(6, 'Mats')}"} for t in topics]
    shelf = Shelf(*sources)
    return shelf, [shelf.found(topic) for topic in topics], [source["text"] for source in sources]


@pytest.mark.parametrize("text", [False, True])
def test_excerpts_are_made_only_where_the_best_fragments_do_not_fit_whole(text):
    shelf, found, wholes = laundry()
    assert texts(shelf.pack("who has the key?", *found, text=text)) == wholes
    tight = shelf.pack("who has the key?", *found, budget=1200, text=text)
    assert sum("is with Ana" in each for each in texts(tight)) == 4
    forbidden = shelf.pack("who has the key?", *found, budget=1200, text=text, excerpts=False)
    assert (texts(forbidden), len(forbidden.passed_over)) == (wholes[:1], 3)


def test_json_with_room_has_each_candidate_as_it_is_however_unlikely():
    shelf = Shelf({"id": "a", "text": filler(10, "Sheets") + "\n\n" + filler(10, "Towels")})
    answer = shelf.pack("laundry", shelf.found("Towels"), shelf.found("Sheets", 0.0001), text=False)
    assert texts(answer) == [filler(10, "Towels"), filler(10, "Sheets")]


@pytest.mark.parametrize("sentence", ["No! ", "No, that is not so. ", "This is the same. ", "- a\n"])
def test_repetitive_text_has_no_more_pieces_than_other_text(sentence):
    shelf = Shelf(chat("a", "2026-01-05", ("Ana", sentence * (1300 // len(sentence)))))
    assert max(len(sentences_of(item)) for item in shelf.items) <= MAX_SENTENCES


def test_packing_stops_when_its_time_is_up():
    def overrun():
        raise TimeoutError

    shelf, found, _ = laundry()
    with checking(overrun), pytest.raises(TimeoutError):
        shelf.pack("key", *found, budget=1200)


def test_a_best_passage_holds_the_answer_fits_and_splits_no_character():
    text = "Nothing hère 🙂 " * 50 + "The gate opens with the brass key. " + "数" * 500
    question = Question("what opens the gate?", "english", NOW, 10, frozenset({"lexical"}))
    passages = {room: text[slice(*best_passage(text, [(0, len(text))], question, room))] for room in (4, 9, 100, 900)}
    assert all(0 < len(passage.encode()) <= room for room, passage in passages.items())
    assert "brass key" in passages[100]


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("Ana approves every production change, unless she is travelling for longer than a week.", 16),
        ("def retry(job, times=3):\n    return [job.run() for _ in range(times)]\n", 20),
        ("金库的每一次变更都由安娜批准，除非她离开超过一个星期。", 32),
        ("金庫の変更はすべてアナが承認します。", 21),
        ("금고의 모든 변경은 아나가 승인합니다.", 16),
        ("commit 9f3c1be07a44d2e85b6190cfa7d3e2b8c5041f6a of 2026-03-02", 41),
    ],
)
def test_the_estimate_of_tokens_is_above_the_real_count_and_not_far_above(text, counted):
    """The counts are those of the tokenizer cl100k_base."""
    assert counted <= estimate_tokens(text) <= 1.7 * counted
