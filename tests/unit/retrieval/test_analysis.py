import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recallq_shared.text import links, names
from recallq_shared.text.languages import CODES
from recallq_shared.text.words import keywords, words
from recallq_workers.ingest.describe import describe, place_relations
from recallq_workers.ingest.passages import Passage


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Crème BRÛLÉE", "creme brulee"),
        (unicodedata.normalize("NFD", "Zoë Müller"), "zoë müller"),
        ("İstanbul and Diyarbakır", "istanbul diyarbakir"),
        ("Straße in Łódź", "strasse lodz"),
        ("ＦＵＬＬ ﬁle", "full file"),
        ("hy\u00adphen", "hyphen"),
        ("打印机在三楼", "打印机"),
        ("猫が好きです", "猫"),
        ("서울에서 만나요", "서울"),
        ("ประชุมวันจันทร์", "ประชุม"),
        ("बैठक सोमवार को है", "सोमवार"),
        ("call parseHTTPResponse()", "parse http response"),
        ("set max_open_files", "maxOpenFiles"),
        ("see lib/io/reader.go", "reader.go"),
        ("see lib\\io\\reader.go", "lib/io/reader.go"),
        ("ERR4012 again", "err-4012"),
        ("written in F#.", "f#"),
        ("fixed in v2.10.1", "2.10.1"),
        ("down on 2026-03-09T10:00Z", "9 March"),
        ("signed on 6/16/2026", "16 June"),
        ("keep .env out of git", "env"),
        ("she bought two knives", "buying"),
    ],
)
def test_a_text_holds_every_word_of_another_spelling(text, query):
    assert set(keywords(query, "english")) <= set(words(text, "english"))


@pytest.mark.parametrize(
    ("one", "other"), [("C++", "C#"), ("1.5", "15"), ("AB-12", "AB-21"), ("мой", "мои"), (".NET", "net")]
)
def test_look_alikes_stay_apart(one, other):
    assert not set(words(one, "none")) <= set(words(other, "none"))


def test_stop_words_count_only_when_there_is_nothing_else():
    assert keywords("who is the owner", "english") == ["owner"]
    assert keywords("to be or not to be", "english") == ["to", "be", "or", "not"]
    assert keywords("who runs IT", "english") == ["run", "it"]


def test_every_language_stems():
    assert all(words("Häuser", language) for language in CODES)
    assert words("Häuser", "german") == words("Haus", "german") != words("Häuser", "none")


def test_names_are_found_by_capitals_and_by_shape():
    text = "On Monday, Dr. Ines van Dijk of the Bank of Ghana closed OPS-17 in billing_api."
    found = {name.key for name in names.names(text, names.tokens(text), "english")}
    assert {"dr ines van dijk", "bank ghana", "ops17", "billingapi"} <= found
    assert "monday" not in found


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Ask Tom Becker about them.", ["Tom Becker"]),
        ("Pester Tom Becker about them.", ["Tom Becker"]),
        ("Spoke to Priya Raman. Customer called twice. Towels are wet.", ["Priya Raman"]),
        ("Yesterday, Ben left. Thanks Mel!", ["Ben", "Mel"]),
        ("Priya approved it. Mark Twain was late.", ["Priya", "Mark Twain"]),
        ("Tobias will call Mei.", ["Tobias", "Mei"]),
        ("Mark will call. Will agreed. Will you ask Don?", ["Mark", "Will", "Don"]),
        ("Mark the date. Don't be late. Everyone came.", []),
        ("Table of Contents\nNext Steps\nAction Items: none\nSUMMARY\nChangelog\n", []),
        ("Bank of Ghana raised rates.", ["Bank of Ghana", "Ghana"]),
    ],
)
def test_a_word_that_opens_a_sentence_is_a_name_only_if_it_looks_like_one(text, wanted):
    assert [name.label for name in names.names(text, names.tokens(text), "english")] == wanted


def test_a_link_means_the_page_beside_its_source():
    text = "[a](../ops/On%20Call.md#swaps), [b](#top) and [c](https://example.org/x/)"
    meant = {address for _, address in links.markdown_links(text, "docs/guide/start.md")}
    assert meant == {links.address("docs/ops/On Call.md"), links.address("https://example.org/x")}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.text(max_size=12) | st.sampled_from(["[[", "]]", "](", "](%00)", ")", "𠀀" * 70, "Ab ", "ﷺ" * 30]),
        max_size=20,
    )
)
def test_any_passage_gets_terms_that_the_index_can_hold(pieces):
    text = "".join(pieces)
    passage = Passage(text, text or "s", 0, text, text, text, aliases=(text,), relations=((text, "r", text),))
    for term, count in describe(passage, "english").terms.items():
        assert 0 < len(term.encode()) <= 200
        assert "\0" in text or "\0" not in term
        assert 1 <= count <= 255


def test_a_relation_is_placed_with_the_fragment_that_states_it():
    texts = ["Billing sends invoices.", "The Ledger is old.", "Billing writes to the Ledger."]
    stated, unstated = ("Billing", "depends_on", "Ledger"), ("Mars", "orbits", "Sun")
    assert place_relations(texts, [stated, unstated]) == [(unstated,), (), (stated,)]
