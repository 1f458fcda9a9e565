import json

import pytest

from recallq_workers.readers.file import Refusal
from recallq_workers.readers.formats import read_file
from tests.documents import blocks, zipped


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>may <del>not</del> <ins>now</ins> <s><b>a</b></s>", ["may ~~not~~ now ~~a~~"]),
        ("<style>.c3{text-decoration:line-through}</style><p><span class='c1 c3'>30</span> 60", ["~~30~~ 60"]),
        (
            "<ul><li><input type=checkbox checked><p>A<li><label><input type=checkbox>B</label></ul>",
            ["- [x] A", "- [ ] B"],
        ),
        ("<p><span role=checkbox aria-checked=true></span>A", ["[x] A"]),
        (
            "<p>Town <select><option>A<option selected>B</select> <input value=7><input type=hidden value=8>",
            ["Town B 7"],
        ),
        ("<h3><button>Why?</button></h3><div hidden=until-found>So.</div><button>Buy</button>", ["### Why?", "So."]),
        ("<button aria-controls=a>Why?</button><div id=a hidden>So.</div><p hidden>No", ["Why?", "So."]),
        ("<button class=accordion>Why?</button><div style='display: none'>So.</div>", ["Why?", "So."]),
        ("<details><summary>Why?</summary>So.</details>", ["Why?", "So."]),
        ("<ol start=3 type=a><li>A<li value=9>B<li>C</ol>", ["c. A", "i. B", "j. C"]),
        (
            "<p>1<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> of CO<sub>2</sub>, 2<sup>n</sup>",
            ["1 1/2 of CO2, 2^n"],
        ),
        ("<p>A <a href='data:text/plain;base64,QUJD'>file</a><img src='data:image/png;base64,QUJD'>\x0c", ["A file"]),
    ],
)
def test_a_page_says_in_text_what_it_shows(markup, text):
    assert blocks("a.html", markup) == text


def test_restructuredtext_has_short_headings_and_fenced_code():
    note = "Go\n==\n\n.. code-block:: go\n   :linenos:\n\n   if a {\n       b()\n\n   }\n\nC\n-\n\n>>> 1 + 1\n2\n\nEnd."
    lines = read_file("a.rst", note.encode()).sources[0].text.split("\n")
    assert lines == [
        *("# Go", "", "", "", "", "```go", "if a {", "    b()", "", "}", "```"),
        *("## C", "", "```", ">>> 1 + 1", "2", "```", "End."),
    ]


def test_embedded_pictures_do_not_count_against_the_limit_of_a_note():
    assert blocks("a.md", f"Rack\n\n![](data:image/png;base64,{'QUJD' * 2_200_000})") == ["Rack", "![]()"]


def test_a_notebook_has_its_cells_and_what_they_printed():
    frame = "<table><thead><tr><th></th><th>rain</th></tr></thead><tr><th>May</th><td>3</td></tr></table>"
    outputs = [
        {"output_type": "stream", "text": ["10%\r100%\n", "\x1b[31mdone\x1b[0m\n"]},
        {"data": {"text/html": [frame], "text/plain": ["rain\nMay 3"]}},
        {"data": {"image/png": "QUJD" * 50, "text/plain": ["<Figure size 640x480 with 1 Axes>"]}},
        {"ename": "KeyError", "evalue": "'sun'", "traceback": ["In [1]", "KeyError: 'sun'"]},
    ]
    cells = [{"cell_type": "markdown", "source": ["# Rain\n", "```\n", "open"]}]
    cells += [{"cell_type": "code", "source": "# load\nrun()", "outputs": outputs}]
    parsed = read_file("a.ipynb", json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": "r"}}}).encode())
    assert parsed.sources[0].text.strip().split("\n\n") == [
        *("# Rain\n```\nopen\n```", "```r\n# load\nrun()\n```", "Output:", "```\n100%\ndone\n```"),
        *("May; rain: 3", "Output:", "```\nIn [1]\nKeyError: 'sun'\n```"),
    ]
    assert (parsed.sources[0].title, parsed.warnings) == ("Rain", ["its pictures were not read"])


def test_a_book_is_read_in_the_order_of_its_spine_unless_it_is_locked():
    items = '<item id="a" href="a%20b.xhtml"/><item id="z" href="../z.xhtml"/><itemref idref="z"/><itemref idref="a"/>'
    book = {
        "META-INF/container.xml": '<c><rootfile full-path="o/book.opf"/></c>',
        "o/book.opf": f"<package><title>Tides</title>{items}</package>",
        "z.xhtml": '<?xml version="1.0"?><html><head><title/></head><body><h1>One</h1><a id="x"/>Ebb.</body></html>',
        "o/a b.xhtml": "<html><body><h1>Two</h1><aside>Flow.</aside></body></html>",
    }
    [source] = read_file("a.epub", zipped(book)).sources
    assert (source.title, source.text) == ("Tides", "# One\n\nEbb.\n\n# Two\n\nFlow.\n")
    with pytest.raises(Refusal, match="DRM"):
        read_file("a.epub", zipped(book | {"META-INF/encryption.xml": '<e><CipherReference URI="z.xhtml"/></e>'}))


def opendocument(body, styles="", **more):
    spaces = 'xmlns="urn:x:text:1" xmlns:d="urn:x:drawing:1"'
    return zipped({"content.xml": f"<c {spaces}><styles>{styles}</styles><body>{body}</body></c>", **more})


def test_an_opendocument_text_has_its_numbers_marks_notes_and_formulas():
    styles = '<style name="S"><text-properties text-line-through-style="solid"/></style><list-style name="L">'
    styles += (
        '<l level="1" num-format="1" num-suffix="."/><l level="2" num-format="a" display-levels="2"/></list-style>'
    )
    body = """<text><tracked-changes><p>Gone</p></tracked-changes><h outline-level="2">Pets</h>
        <list style-name="L"><list-item><p>May <span style-name="S">not</span> stay<note>
        <note-citation>1</note-citation>
        <note-body><p>Dogs.</p></note-body></note></p>
        <list><list-item><p>Inner</p></list-item></list></list-item></list>
        <p>Give <d:frame><d:object href="./F"><p/></d:object></d:frame>.<annotation><creator>Ana</creator>
        <p>Daily?</p></annotation></p>
        <list style-name="L" continue-numbering="true"><list-item><p>Last</p></list-item></list></text>"""
    formula = {"F/content.xml": "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"}
    assert blocks("a.odt", opendocument(body, styles, **formula)) == [
        *("## Pets", "1. May ~~not~~ stay[^1]\n[^1]: Dogs.", "1.a Inner"),
        *("Give 1/2.\n[Comment by Ana: Daily?]", "2. Last"),
    ]


def test_an_opendocument_presentation_has_slides_and_notes():
    box = '<d:frame class="{}"><d:text-box><p>{}</p></d:text-box></d:frame>'.format
    page = f"<d:page>{box('outline', 'Grow')}{box('title', 'Plan')}<notes>{box('notes', 'Smile')}</notes></d:page>"
    [source] = read_file("a.odp", opendocument(f"<presentation>{page}</presentation>")).sources
    assert (source.text, source.locations[0].slide) == ("# Plan\n\nGrow\n\nNotes: Smile\n", 1)


def test_rows_that_a_spreadsheet_repeats_without_end_are_counted_and_empty_ones_cost_nothing():
    def sheet(cell):
        row = (
            f'<table-row number-rows-repeated="999999999"><table-cell number-columns-repeated="999">{cell}</table-cell>'
        )
        first = "<table-row><table-cell><p>Top</p></table-cell></table-row>"
        return opendocument(f"<spreadsheet><table>{first}{row}</table-row></table></spreadsheet>")

    assert blocks("a.ods", sheet("")) == ["Top"]
    assert blocks("a.ods", sheet("<p>7</p>")) == [
        "Top",
        "7 [this row is repeated 999,999,998 more times]" + "; 7" * 998,
    ]
