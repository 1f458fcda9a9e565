import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from recallq_workers.readers.formats import read_file
from tests.documents import blocks, saved, zipped

NAMESPACES = nsdecls("w", "m", "r")


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{''.join(runs)}</w:p>"


def word(body, **parts):
    """`parts` are the contents of the styles, numbering, footnotes and so on."""
    links = "".join(f'<Relationship Id="{kind}" Type="x/{kind}" Target="{kind}.xml"/>' for kind in parts)
    members = {f"word/{kind}.xml": f"<w:{kind} {NAMESPACES}>{xml}</w:{kind}>" for kind, xml in parts.items()}
    members["_rels/.rels"] = '<R><Relationship Type="x/officeDocument" Target="/word/document.xml"/></R>'
    members["word/_rels/document.xml.rels"] = f"<R>{links}</R>"
    members["word/document.xml"] = f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
    return blocks("a.docx", zipped(members))


def test_struck_words_are_marked_however_they_came_to_be_struck():
    styles = '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    styles += '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
    body = paragraph(run("You may "), run("n", "<w:strike/>"), run("ot ", "<w:dstrike/>"), run("bring dogs."))
    body += paragraph(
        run("Cats too. Birds too. "), run("Fish.", '<w:strike w:val="0"/>'), look='<w:pStyle w:val="Older"/>'
    )
    assert word(body, styles=styles) == ["You may ~~not~~ bring dogs.", "~~Cats too.~~ ~~Birds too.~~ Fish."]


def test_raised_lowered_and_symbol_characters_keep_their_meaning():
    up, down = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
    runs = [run("10"), run("-", up), run("3", up), run(" on the 1"), run("st", up), run(", 2"), run("n+1", up)]
    runs += [run(", H"), run("2", down), run("O, 101"), run("2", down), run(", 5 ")]
    runs += [
        run("m", '<w:rFonts w:ascii="Symbol"/>'),
        run("g "),
        '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>',
    ]
    assert word(paragraph(*runs)) == ["10^-3 on the 1st, 2^(n+1), H2O, 101_2, 5 μg ☑"]


def m(tag, *inner):
    return f"<m:{tag}>{''.join(each if '<' in each else f'<m:r><m:t>{each}</m:t></m:r>' for each in inner)}</m:{tag}>"


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (m("e", "1", m("f", m("num", "1"), m("den", "2"))), "1 1/2"),
        (m("f", m("num", "a+b"), m("den", "2c")), "(a+b)/(2c)"),
        (m("sSup", m("e", m("d", m("e", "1+r"))), m("sup", "n-1")), "(1+r)^(n-1)"),
        (m("rad", m("deg"), m("e", m("sSub", m("e", "x"), m("sub", "1")))), "√(x_1)"),
        (
            m("nary", '<m:naryPr><m:chr m:val="∑"/></m:naryPr>', m("sub", "i=1"), m("sup", "n"), m("e", "i")),
            "∑_(i=1)^n i",
        ),
        (m("m", m("mr", m("e", "1"), m("e", "2")), m("mr", m("e", "3"), m("e", "4"))), "[1, 2; 3, 4]"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_an_equation_reads_as_one_would_type_it(equation, text):
    assert word(paragraph(run("It is "), m("oMath", equation), run("."))) == [f"It is {text}."]


def test_numbers_are_those_that_word_shows():
    def level(depth, style, text, more=""):
        return f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/>{more}</w:lvl>'

    def item(depth, text, list_id=1):
        return paragraph(run(text), look=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>')

    levels = level(0, "upperRoman", "Article %1", '<w:start w:val="4"/>') + level(1, "decimal", "%1.%2", "<w:isLgl/>")
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}{level(2, "lowerLetter", "(%3)")}</w:abstractNum>'
    numbering += (
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    )
    numbering += '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
    styles = '<w:style w:styleId="H"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    deleted = item(1, "").replace(run(""), "").replace("</w:pPr>", "<w:rPr><w:del/></w:rPr></w:pPr>")
    body = paragraph(run("Term"), look='<w:pStyle w:val="H"/>') + item(1, "A") + item(2, "B") + item(2, "C") + deleted
    body += item(1, "D") + item(2, "E") + item(0, "F") + item(0, "G", 2) + item(0, "H", 2) + item(0, "I", 0)
    assert word(body, numbering=numbering, styles=styles + "</w:style>") == [
        *("# Article IV Term", "4.1 A", "(a) B", "(b) C", "4.2 D", "(a) E"),
        *("Article V F", "Article I G", "Article II H", "I"),
    ]


def test_headers_and_footers_are_kept_once_and_comments_stay_with_their_paragraph():
    document = docx.Document()
    for _ in range(2):
        section = document.add_section()
        section.header.is_linked_to_previous = section.footer.is_linked_to_previous = False
        section.header.paragraphs[0].text = "Quote QT-1"
        section.footer.paragraphs[0].text = "Page "
        section.footer.paragraphs[0]._p.append(
            parse_xml(f'<w:fldSimple {NAMESPACES} w:instr="PAGE">{run(1)}</w:fldSimple>')
        )
    document.add_comment(document.add_paragraph("Rent is due.").runs, "Too early?", author="Ana")
    assert blocks("a.docx", saved(document)) == [
        "Page header: Quote QT-1",
        "Rent is due.\n[Comment by Ana: Too early?]",
    ]


def test_footnotes_text_boxes_and_ticks_are_read_where_they_stand():
    box = f"<w:r><w:pict><w:txbxContent>{paragraph(run('Aside'))}</w:txbxContent></w:pict></w:r>"
    tick = '<w:r><w:fldChar w:fldCharType="begin">'
    tick += "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>"
    body = paragraph(run("Pay 10"), '<w:r><w:footnoteReference w:id="7"/></w:r>', box) + paragraph(tick, run("Paid"))
    notes = f'<w:footnote w:id="7">{paragraph(run(" In euros."))}</w:footnote>'
    assert word(body, footnotes=notes) == ["Pay 10[^1]\n[^1]: In euros.", "Aside", "[x] Paid"]


def test_code_is_fenced_and_keeps_its_indentation():
    lines = ["if up:", "    stop()", "", "go()"]
    body = "".join(paragraph(run(line, '<w:rFonts w:ascii="Consolas"/>')) for line in lines) + paragraph(run("Done."))
    assert word(body) == ["```\nif up:\n    stop()", "go()\n```", "Done."]


def test_a_slide_has_its_charts_numbers_struck_words_and_a_warning_for_its_pictures():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Plan", "Hire\nGrow"
    for each in slide.placeholders[1].text_frame.paragraphs:
        settings = each._p.get_or_add_pPr()
        settings.append(settings.makeelement(pptx.oxml.ns.qn("a:buAutoNum"), {"type": "alphaLcParenR"}))
    each.runs[0].font._element.set("strike", "sngStrike")
    bars, points = CategoryChartData(number_format="0%"), XyChartData()
    bars.categories = ["Oslo", "Bern"]
    bars.add_series("2025", (0.1, 0.25))
    bars.add_series("2026", (None, 0.3))
    points.add_series("Load").add_data_point(1.5, 7)
    chart = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 5_000_000, 9, 9, bars).chart
    chart.chart_title.text_frame.text = "Share"
    slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 6_000_000, 9, 9, points)
    gif = b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
    slide.shapes.add_picture(io.BytesIO(gif), 0, 0)
    assert blocks("a.pptx", saved(deck)) == [
        *("# Plan", "a) Hire\nb) ~~Grow~~", "Chart: Share"),
        *("Oslo; 2025: 10%", "Bern; 2025: 25%; 2026: 30%", "1.5; Load: 7"),
    ]
    assert read_file("a.pptx", saved(deck)).warnings == ["its pictures were not read"]


def test_strict_open_xml_reads_as_the_usual_kind_does():
    document, deck, book = docx.Document(), pptx.Presentation(), openpyxl.Workbook()
    document.add_heading("Hours", 1)
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Hours"
    book.active["A1"] = "Hours"
    for name, data in (("a.docx", saved(document)), ("a.pptx", saved(deck)), ("a.xlsx", saved(book))):
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = {member: archive.read(member) for member in archive.namelist()}
        for kind in (b"wordprocessingml", b"presentationml", b"spreadsheetml", b"drawingml", b"officeDocument"):
            usual, strict = b"schemas.openxmlformats.org/%s/2006/" % kind, b"purl.oclc.org/ooxml/%s/" % kind
            members = {member: content.replace(usual, strict) for member, content in members.items()}
        assert blocks(name, zipped(members)) == blocks(name, data)
        assert blocks(name, data)[0].endswith("Hours")
