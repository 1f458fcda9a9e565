import random

import pytest

from bench.quality.memory import MemoryCorpus
from recallq_workers.ranking.fusion.groups import count_groups
from recallq_workers.ranking.fusion.leads import leads
from tests.unit.retrieval.recalls import Recall, brain, chat, embed

CHAIN = {
    "a": "The Falcon rollout was approved by Noor Haddad.",
    "b": "Noor Haddad is employed by Brightwater Systems.",
    "c": "Brightwater Systems is based in Tallinn Harbour.",
    "d": "Tallinn Harbour freezes over each winter.",
}


@pytest.mark.parametrize("hops", [1, 2, 3])
def test_the_graph_goes_as_many_hops_as_asked_each_through_the_last(hops):
    recall = Recall(brain(CHAIN), "who approved the Falcon rollout?", hops=hops)
    assert recall.cited == list("abcd")[: hops + 1]
    names = ["Noor Haddad", "Brightwater Systems", "Tallinn Harbour"]
    assert [evidence for _, _, evidence in recall.paths[recall.cited[-1]]] == names[:hops]


def test_the_graph_links_notes_without_capitals():
    corpus = brain({name: text.lower() for name, text in CHAIN.items()})
    assert Recall(corpus, "who approved the falcon rollout?").cited[:3] == ["a", "b", "c"]


def test_a_path_never_passes_through_a_hidden_item():
    recall = Recall(brain(CHAIN, hidden={"b"}), "Falcon rollout", hops=3)
    assert (recall.cited, recall.found.graph.state) == (["a"], "no_neighbors")


def test_the_neighbour_with_what_the_question_lacks_comes_first():
    others = {f"n{n}": f"A talk on topic {n} was given by Noor Haddad." for n in range(20)}
    corpus = brain({"a": CHAIN["a"], "desk": "The desk beside the lift belongs to Noor Haddad.", **others})
    assert Recall(corpus, "where is the desk of the Falcon rollout's approver?").cited[:2] == ["a", "desk"]


def test_a_rare_name_leads_further_than_a_hub():
    hub = {f"n{n}": f"Branch {n} is run by Acme Group." for n in range(60)}
    corpus = brain({"a": "The Falcon rollout at Acme Group was approved by Noor Haddad.", "b": CHAIN["b"], **hub})
    assert Recall(corpus, "who approved the Falcon rollout?").cited[:2] == ["a", "b"]


@pytest.mark.parametrize(("visible", "bounds"), [(150, ["neighbors"]), (40, [])])
def test_only_visible_neighbours_reach_the_bound(visible, bounds):
    hub = {f"n{n}": f"Talk {n} was given by Noor Haddad." for n in range(150)}
    corpus = brain({"a": CHAIN["a"], **hub}, hidden={f"n{n}" for n in range(visible, 150)})
    assert Recall(corpus, "Falcon rollout").found.graph.bounds_reached == bounds


def test_a_hub_that_is_cut_short_keeps_what_the_question_lacks_and_says_so():
    hub = {f"n{n}": f"Talk {n} was given by Noor Haddad." for n in range(700)}
    corpus = brain({"a": CHAIN["a"], "desk": "The desk by the lift belongs to Noor Haddad.", **hub})
    recall = Recall(corpus, "where is the desk of the Falcon rollout's approver?", hops=1)
    assert recall.paths["desk"] == [("mentions", "out", "Noor Haddad")]
    assert "edges" in recall.found.graph.bounds_reached


@pytest.mark.parametrize("link", ["[this](../ops/restore.md#steps)", "[[Restore]]"])
def test_a_link_is_followed_in_the_direction_asked(link):
    corpus = brain({"guide/outage.md": f"During an outage, follow {link}.", "ops/restore.md": "Replay the journal."})
    options = {"relations": frozenset({"links_to"})}
    assert Recall(corpus, "outage", direction="out", **options).paths["ops/restore.md"][0][:2] == ("links_to", "out")
    assert Recall(corpus, "journal", direction="in", **options).paths["guide/outage.md"][0][:2] == ("links_to", "in")
    assert Recall(corpus, "outage", direction="in", **options).cited == ["guide/outage.md"]


def test_a_recorded_relation_is_followed_by_its_name():
    relations = [{"subject": "Billing", "relation": "depends_on", "object": "Ledger"}]
    corpus = brain(
        {},
        {"id": "x", "title": "Billing", "text": "Sends invoices.", "relations": relations},
        {"id": "y", "title": "Ledger", "text": "Keeps balances."},
    )
    wanted = frozenset({"depends_on"})
    assert Recall(corpus, "invoices", relations=wanted).paths == {
        "y": [("depends_on", "out", "Billing depends_on Ledger")]
    }
    assert Recall(corpus, "balances", relations=wanted).paths == {
        "x": [("depends_on", "in", "Billing depends_on Ledger")]
    }
    assert Recall(corpus, "invoices", relations=frozenset({"owns"})).cited == ["x"]


def test_an_alias_finds_its_source_and_links_to_it():
    source = {"id": "k", "title": "Kubernetes", "text": "Upgraded each quarter.", "aliases": ["K8s"]}
    corpus = brain({"a": "The Falcon service runs on K8s."}, source)
    assert Recall(corpus, "k8s").cited[0] == "k"
    assert Recall(corpus, "Falcon service").cited == ["a", "k"]


def test_the_section_about_an_identifier_beats_one_that_mentions_it():
    text = "# Settings\n\n## 2.1. pool_size (integer)\n\nTen, unless set.\n\n## burst\n\nTwice pool_size, or pool_size."
    assert Recall(brain({"s.md": text}), "pool_size").items[0].text == "Ten, unless set."


def test_the_reply_to_a_matching_question_beats_other_talk():
    talk = chat(
        "m",
        "2026-03-01",
        ("Bo", "Which editor do you like?"),
        ("Ana", "Helix."),
        *[("Ana", f"Note {n}.") for n in range(9)],
    )
    assert Recall(brain({}, talk), "which editor does Ana like?").cited[0] == "m1"


def test_a_named_speaker_is_preferred():
    corpus = brain(
        {}, chat("x", "2026-03-01", ("Ana", "I drink tea.")), chat("y", "2026-03-01", ("Bo", "Ana, I drink coffee."))
    )
    assert Recall(corpus, "what does Ana drink?").cited[0] == "x0"


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("which printer do we use?", "z0"),
        ("which printer did we use in February?", "x0"),
        ("which printer did we use last month?", "y0"),
        ("what did we discuss last week?", "z0"),
    ],
)
def test_the_latest_comes_first_unless_a_time_is_named(question, first):
    days = {"x": "2026-02-10", "y": "2026-08-10", "z": "2026-09-10"}
    corpus = brain({}, *(chat(name, day, ("Ana", f"We use the {name * 4} printer.")) for name, day in days.items()))
    assert Recall(corpus, question).cited[0] == first


def test_a_question_about_the_present_favours_the_later_of_two_close_matches():
    old = chat("x", "2026-01-10", ("Ana", "The standup is at nine."))
    new = chat("y", "2026-06-10", ("Ana", "From June the standup is at ten, in the annex."))
    corpus = brain({}, old, new)
    assert Recall(corpus, "when is the standup now?").cited[0] == "y0"
    assert "latest" in Recall(corpus, "when is the standup now?", explain=True).ranking.candidates[0].signals


def test_a_later_note_on_another_ticket_does_not_replace_the_one_asked_for():
    notes = [
        {"id": f"t{n}", "text": f"Ticket AB-{n}0 is a disk alert.", "occurred_at": f"2026-0{n}-01T00:00:00Z"}
        for n in (1, 2)
    ]
    assert Recall(brain({}, *notes, embed=embed), "what is AB-10 now?").cited[0] == "t1"


def test_copies_are_dropped_and_do_not_use_up_the_limit():
    copies = {f"copy{n}": "Badges open the garage." for n in range(80)}
    recall = Recall(brain({**copies, "other": "Lost badges are replaced at the front desk within a day."}), "badges")
    assert len(recall.cited) == 2
    assert "other" in recall.cited


def test_diversity_keeps_room_for_another_group():
    pages = [{"id": f"p{n}", "origin": "manual", "text": f"Pump valve check {n}."} for n in range(40)]
    corpus = brain({"memo": "One more pump valve check is due soon."}, *pages)
    diverse = Recall(corpus, "pump valve check", limit=4, channels=["lexical"])
    assert "memo" in diverse.cited
    assert count_groups(diverse.items) == (2, 0)
    assert "memo" not in Recall(corpus, "pump valve check", 4, ["lexical"], source_diversity=False).cited


def test_diversity_does_not_put_a_worse_source_in_place_of_a_second_clause():
    pages = [{"id": f"p{n}", "origin": "lease", "text": f"The deposit refund, clause {n}."} for n in range(3)]
    corpus = brain({"memo": "A deposit was paid for the summer party, long before it."}, *pages)
    assert sorted(Recall(corpus, "deposit refund", limit=3).cited) == ["p0", "p1", "p2"]


@pytest.mark.parametrize("entry", ["- [{}](#{})", "{} ........ {}"])
def test_a_table_of_contents_takes_no_place_from_the_section_that_it_lists(entry):
    listed = "\n".join(entry.format(name, n) for n, name in enumerate(["Setup", "Rotating the keys", "Audit"]))
    text = f"# Vault\n\n{listed}\n\n## Setup\n\nUnpack it.\n\n## Keys\n\nRotate them in spring, one at a time."
    assert Recall(brain({"vault.md": text}), "rotating the keys").items[0].text.startswith("Rotate them")


def test_the_order_of_arrival_changes_nothing():
    texts = [*CHAIN.items(), *((f"n{n}", f"The rollout {n} was led by Noor Haddad.") for n in range(130))]
    answers = set()
    for seed in range(3):
        random.Random(seed).shuffle(texts)
        answers.add(tuple(Recall(brain(texts), "who led the Falcon rollout?").cited))
    assert len(answers) == 1


def test_a_match_on_a_stray_word_is_no_support():
    assert not Recall(brain(CHAIN), "who approved the Osprey Merger in Peru?").ranking.supported
    assert Recall(brain(CHAIN), "who approved the Falcon rollout?").ranking.supported


@pytest.mark.parametrize("text", ["?!", "the", "🙂", "a " * 2000, "x" * 4096, " ".join(f"w{n}" for n in range(800))])
def test_any_question_is_answered_even_by_an_empty_brain(text):
    assert Recall(MemoryCorpus([]), text).cited == []
    assert len(Recall(brain(CHAIN), text).cited) <= 10


def test_signals_add_up_to_the_score():
    recall = Recall(brain(CHAIN), "who employs the approver of the Falcon rollout?", explain=True)
    for candidate in recall.ranking.candidates:
        assert sum(candidate.signals.values()) == pytest.approx(candidate.score)


def test_leads_are_the_names_that_the_question_lacks():
    corpus = brain(CHAIN)
    recall = Recall(corpus, "who approved the Falcon rollout?", channels=["lexical"])
    assert leads(corpus, recall.question, recall.items) == ["Noor Haddad"]


def _long_chat(*turns):
    small_talk = [("Ada", f"My sister rang about parcel {n}, Ben.") for n in range(60)]
    return brain((), chat("old", "2024-01-01", *small_talk), chat("new", "2024-02-01", *turns), chores=False)


def test_a_walk_from_messages_ends_at_once_if_they_name_nothing_new():
    graph = Recall(_long_chat(("Ada", "My sister moved away, Ben.")), "where has my sister moved?").found.graph
    assert graph.anchors
    assert graph.discovered == {}


def test_a_walk_from_a_message_follows_a_rare_name_however_many_other_matches_there_are():
    turns = [
        ("Ada", "My sister moved in with Oskar Lind."),
        *[("Ben", "I see.")] * 5,
        ("Ada", "Oskar Lind is in Bergen."),
    ]
    assert "new6" in Recall(_long_chat(*turns), "where has my sister moved?").cited
