from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recallq_workers.ingest.cutting import MAX_BYTES, cut
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing.passage import best_passage

PIECES = ["\n", "\r\n", "\n\n", " ", "# ", "## Part\n", "```", "~~~\n", "===\n", "é", "数" * 300, "🙂" * 200, "\ufeff"]
texts = st.lists(st.sampled_from([*PIECES, "A sentence ends. " * 40, "word "]) | st.text(max_size=5), max_size=30).map(
    "".join
)


def question(text):
    return Question(text, "english", datetime(2026, 1, 1, tzinfo=UTC), 10, frozenset({"lexical"}))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(texts)
def test_fragments_quote_their_spans_and_leave_out_only_headings(text):
    data, done, left_out = text.encode(), 0, b""
    for each in cut(text):
        start, end = each.bytes
        assert done <= start < end <= start + MAX_BYTES
        assert data[start:end].decode() == each.text
        assert each.lines == (data.count(b"\n", 0, start) + 1, data.count(b"\n", 0, end) + 1)
        left_out, done = left_out + data[done:start], end
    left_out += data[done:]
    if b"#" not in left_out and b"===" not in left_out:
        assert not left_out.removeprefix("\ufeff".encode()).strip()


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_fragment_carries_the_headings_above_it(start, newline):
    text = "# Guide\n\nIntro.\n\n## Setup ##\n\n```sh\n# not a heading\n\nmake\n```\n\nUsage\n-----\nRun it.\n"
    found = [(each.heading, each.text.replace("\r", "")) for each in cut(start + text.replace("\n", newline))]
    assert found == [
        ("Guide", "Intro."),
        ("Guide > Setup", "```sh\n# not a heading\n\nmake\n```"),
        ("Guide > Usage", "Run it."),
    ]


def test_a_heading_with_nothing_under_it_is_kept_as_text():
    assert [each.text for each in cut("# Buy milk\n# Call Ana\n")] == ["# Buy milk\n# Call Ana"]


def test_a_long_paragraph_is_cut_between_sentences():
    fragments = cut(" ".join(f"Sentence number {n} is here." for n in range(300)))
    assert len(fragments) > 4
    assert all(each.text.startswith("Sentence") and each.text.endswith("here.") for each in fragments)


def test_an_edit_changes_only_the_fragments_near_it():
    paragraphs = [f"Paragraph {n}. " + "Words follow. " * (10 + n * 7 % 40) for n in range(40)]
    before = {each.text for each in cut("\n\n".join(paragraphs))}
    after = {each.text for each in cut("\n\n".join(["A new opening. " * 20, *paragraphs]))}
    assert len(after - before) <= 3 < len(after)


def test_the_best_passage_holds_the_answer():
    text = "Nothing here. " * 50 + "The gate opens with the brass key. " + "Nor here. " * 50
    start, end = best_passage(text, question("what opens the gate?"), 100)
    assert b"brass key" in text.encode()[start:end]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(texts, st.integers(0, 600))
def test_a_best_passage_fits_and_splits_no_character(text, room):
    start, end = best_passage(text[:1500], question("sentence"), room)
    assert 0 <= end - start <= room
    assert text.encode()[start:end].decode() in text
