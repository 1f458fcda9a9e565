import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recallq_workers.ingest.cutting import MAX_BYTES, MAX_CODE_BYTES, cut

PIECES = [
    "\n",
    "\r\n",
    "\n\n",
    " ",
    "# ",
    "## Part\n",
    "```",
    "~~~\n",
    "===\n",
    "a|b\n-|-\n",
    "> ",
    "- ",
    "<!--",
    "\r",
    "é",
    "数" * 300,
    "🙂" * 200,
    "\ufeff",
]
texts = st.lists(st.sampled_from([*PIECES, "A sentence ends. " * 40, "word "]) | st.text(max_size=5), max_size=30).map(
    "".join
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(texts)
def test_fragments_quote_their_spans_and_leave_out_only_headings(text):
    data, done, left_out = text.encode(), 0, b""
    for each in cut(text):
        start, end = each.bytes
        assert done <= start < end <= start + MAX_CODE_BYTES
        assert data[start:end].decode() == each.text
        assert each.lines == (data.count(b"\n", 0, start) + 1, data.count(b"\n", 0, end) + 1)
        left_out, done = left_out + data[done:start], end
    left_out += data[done:]
    if b"#" not in left_out and b"===" not in left_out and b"--" not in left_out:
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


@pytest.mark.parametrize(
    "block",
    [
        "<pre>\n\n# as root\n</pre>",
        "<!--\n\n# as root\n-->",
        "- ```\n  # as root\n  ```",
        "````\n```\n# as root\n````",
        "Two lines\nas root\n---",
        "as root\n--",
    ],
)
def test_what_only_looks_like_a_heading_stays_text(block):
    parts = cut(f"# Setup\n\n{block}\n\n# Use\n\nRun it.")
    assert [(each.heading, each.text) for each in parts] == [("Setup", block), ("Use", "Run it.")]


def test_a_fence_stays_whole_where_a_text_of_very_many_lines_is_parsed_in_parts():
    fence = "```\n" + "# comment\n" * 20 + "```"
    parts = cut("# Café" + "\n" * 249_990 + fence + "\n\n# Use\nRun it.")
    assert [(each.heading, each.text) for each in parts] == [("Café", fence), ("Use", "Run it.")]


def test_a_heading_with_nothing_under_it_is_kept_as_text():
    assert [each.text for each in cut("# Buy milk\n# Call Ana\n")] == ["# Buy milk\n# Call Ana"]


def test_a_long_paragraph_is_cut_between_sentences():
    fragments = cut(" ".join(f"Sentence number {n} is here." for n in range(300)))
    assert len(fragments) > 4
    assert all(each.text.startswith("Sentence") and each.text.endswith("here.") for each in fragments)


CODE = "\n\n".join(f"def step_{n}(x):\n    # Add. Then return.\n    return x + {n}" for n in range(50))


def test_a_code_block_stays_whole_with_the_line_that_introduces_it():
    fenced = f"Run this:\n\n```python\n{CODE}\n```"
    assert len(fenced) > MAX_BYTES
    assert [each.text for each in cut(f"{'Words. ' * 90}\n\n{fenced}\n\nDone.")][1:] == [fenced, "Done."]
    indented = "\n\n".join(f"    total_{n} = add(total_{n - 1}, {n})" for n in range(40))
    assert [each.text for each in cut(f"Run this:\n\n{indented}\n")] == [f"Run this:\n\n{indented}"]


def test_code_that_cannot_stay_whole_is_cut_between_definitions():
    parts = cut(f"```python\n{CODE}\n\n{CODE}\n```")
    assert len(parts) > 2
    assert all(each.text.startswith("def step_") for each in parts[1:])


@pytest.mark.parametrize(("edge", "newline"), [("|", "\n"), ("", "\r\n")])
def test_a_long_table_is_cut_between_rows_and_each_part_names_the_columns(edge, newline):
    rows = [f"{edge} Town {n} | Closed on Sundays. Ask first. | {n} {edge}".strip() for n in range(120)]
    lines = ["# Fees", "Prices are in euros.", f"{edge} Town | Note | Fee {edge}", f"{edge}:--|---|--:{edge}", *rows]
    parts = cut(newline.join(lines))
    assert len(parts) > 3
    assert {each.heading for each in parts} == {"Fees > Town | Note | Fee"}
    assert [line for each in parts for line in each.text.split(newline)][3:] == rows


@pytest.mark.parametrize(
    ("picture", "kept"),
    [
        ("![photo](URI)", []),
        ('![](URI "Rack")', []),
        ("[image1]: <URI>", []),
        ('<img width="9" src="URI" />', []),
        ("![the rack from behind](URI)", ["![the rack from behind]"]),
    ],
)
@pytest.mark.parametrize("payload", ["iVBORw0K+/9z" * 900 + "==", ("iVBORw0K" * 9 + "\n") * 40 + "gg=="])
def test_no_fragment_holds_an_embedded_picture(picture, kept, payload):
    text = f"Before.\n\n{picture}\n\nAfter.".replace("URI", f"data:image/png;base64,{payload}")
    assert [each.text for each in cut(text)] == ["\n\n".join(["Before.", *kept]), "After."]


@pytest.mark.parametrize("front", ["---\ntags:\n- rye\n# mine\nby: Ana\n---", '+++\ntags = ["rye"]\nby = "Ana"\n+++'])
def test_front_matter_labels_every_fragment_and_is_none_itself(front):
    parts = cut(f"{front}\n# Care\n\nFeed it.\n\n# Use\n\nBake it.", front_matter=True)
    assert [(each.heading, each.text) for each in parts] == [("Care", "Feed it."), ("Use", "Bake it.")]
    assert all("rye" in each.labels and "Ana" in each.labels and "tags" not in each.labels for each in parts)


@pytest.mark.parametrize(
    "text", ["---\ntags: [rye]\n---\n", "---\nA rye loaf, at last\n\n---\nMore", "---\nkind: rye\n\n---\nkind: oat"]
)
def test_what_only_looks_like_front_matter_or_is_all_there_is_stays_text(text):
    assert "rye" in cut(text, front_matter=True)[0].text


def test_an_edit_changes_only_the_fragments_near_it():
    paragraphs = [f"Paragraph {n}. " + "Words follow. " * (10 + n * 7 % 40) for n in range(40)]
    before = {each.text for each in cut("\n\n".join(paragraphs))}
    after = {each.text for each in cut("\n\n".join(["A new opening. " * 20, *paragraphs]))}
    assert len(after - before) <= 3 < len(after)
