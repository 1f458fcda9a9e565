import unicodedata
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recallq_shared.text import LANGUAGES, dates, links, names
from recallq_shared.text.words import keywords, words
from recallq_workers.ingest.describe import describe, place_relations
from recallq_workers.ingest.passages import Passage

WEDNESDAY = datetime(2026, 9, 16, 12, tzinfo=UTC)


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
    assert all(words("Häuser", language) for language in LANGUAGES)
    assert words("Häuser", "german") == words("Haus", "german") != words("Häuser", "none")


def test_names_are_found_by_capitals_and_by_shape():
    text = "On Monday, Dr. Ines van Dijk of the Bank of Ghana closed OPS-17 in billing_api."
    found = {name.key for name in names.names(text, names.tokens(text))}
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
        ("Bank of Ghana raised rates.", ["Bank of Ghana", "Ghana"]),
    ],
)
def test_a_word_that_opens_a_sentence_is_no_name_and_no_part_of_one(text, wanted):
    assert [name.label for name in names.names(text, names.tokens(text))] == wanted


def test_a_link_means_the_page_beside_its_source():
    text = "[a](../ops/On%20Call.md#swaps), [b](#top) and [c](https://example.org/x/)"
    meant = {address for _, address in links.markdown_links(text, "docs/guide/start.md")}
    assert meant == {links.address("docs/ops/On Call.md"), links.address("https://example.org/x")}


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("what broke yesterday?", "2026-09-15", "2026-09-16"),
        ("notes from last week", "2026-09-07", "2026-09-14"),
        ("in the last 3 days", "2026-09-13", "2026-09-17"),
        ("two months ago", "2026-07-01", "2026-08-01"),
        ("last Friday", "2026-09-11", "2026-09-12"),
        ("last November", "2025-11-01", "2025-12-01"),
        ("on 3rd of May, 2024", "2024-05-03", "2024-05-04"),
        ("Feb 29, 2024", "2024-02-29", "2024-03-01"),
        ("the 2025-12-31 outage", "2025-12-31", "2026-01-01"),
        ("the March outage", "2000-03-01", "2000-04-01"),
        ("Q4 2025 plans", "2025-10-01", "2026-01-01"),
        ("the last week of June 2025", "2025-06-01", "2025-07-01"),
    ],
)
def test_a_question_names_a_period(question, start, end):
    assert [(str(p.start), str(p.end)) for p in dates.periods(question, WEDNESDAY)] == [(start, end)]


@pytest.mark.parametrize(
    "question",
    ["may I march on?", "what did April say", "the march on Rome", "port 2024", "31 February", "OPS-2024-11"],
)
def test_what_only_looks_like_a_date_is_none(question):
    assert dates.periods(question, WEDNESDAY) == []


def test_a_month_without_a_year_is_that_month_of_any_year():
    (december,) = dates.periods("in December", WEDNESDAY)
    assert [december.days_from(day) for day in (date(2019, 12, 9), date(2031, 1, 2), date(2024, 11, 30))] == [0, 2, -1]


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
