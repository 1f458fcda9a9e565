import json
from datetime import UTC, datetime

import pytest

from recallq_workers.ingest.cutting import cut
from recallq_workers.readers import html
from recallq_workers.readers.dates import UnclearDate, parse_date
from recallq_workers.readers.file import File, Refusal
from recallq_workers.readers.formats import read_file
from tests.documents import zipped

DAY = datetime(2026, 3, 14, tzinfo=UTC)
NOTE = "---\nTitle: Vault: a runbook\ndate: 2026-03-14\n---\n# Vault\n\nAna Müller signs off – “always”.\n"
TABLE = "name,city,amount\nAna Müller,Köln,12\nBob,Paris,80\nChen,Oslo,5\n"
ROWS = "name: Ana Müller; city: Köln; amount: 12\n\nname: Bob; city: Paris; amount: 80\n\n"
ROWS += "name: Chen; city: Oslo; amount: 5\n"


def reading(name, content):
    return read_file(name, content if isinstance(content, bytes) else content.encode())


def only(name, content):
    [source] = reading(name, content).sources
    return source


def refusal(name, content):
    with pytest.raises(Refusal) as caught:
        reading(name, content)
    return caught.value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_however_a_note_is_saved_it_reads_as_the_clean_file(encoding, line_end):
    read = reading("ops/VAULT.MD", NOTE.replace("\n", line_end).encode(encoding))
    [source] = read.sources
    assert (source.text, source.title, source.occurred_at) == (NOTE, "Vault: a runbook", DAY)
    assert bool(read.warnings) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Сервер перезапускается каждую ночь, а резервные копии хранятся три недели."),
        ("cp1254", "Barış Doğan anahtarı güvenliğe bırakır, öğleden sonra döner."),
        ("cp1250", "Zálohy se uchovávají tři týdny, a klíče má Jiří Dvořák."),
        ("cp1252", "El señor Muñoz llegó mañana: ¿dónde está la señal?"),
        ("cp932", "サーバーは毎晩再起動され、バックアップは三週間保存されます。"),
        ("cp1250", "Serwer był włączany każdej nocy, a kopie są przechowywane przez miesiąc. Zażółć gęślą jaźń."),
    ],
)
def test_another_code_page_is_read_and_the_guess_is_reported(encoding, text):
    read = reading("a.txt", text.encode(encoding))
    assert read.sources[0].text == text
    assert "by a guess" in read.warnings[0]


def test_a_utf8_file_that_was_cut_short_is_read_with_a_warning():
    read = reading("a.txt", "Köln und Zürich, café".encode()[:-1])
    assert read.sources[0].text == "Köln und Zürich, caf\ufffd"
    assert "U+FFFD" in read.warnings[0]


def test_a_log_with_colour_codes_is_text():
    log = "\x1b[31merror\x1b[0m in Köln\n" * 3
    assert only("a.log", log).text == log


@pytest.mark.parametrize(("charset", "saved_as"), [("iso-8859-2",) * 2, ("koi8-r",) * 2, ("iso-8859-1", "utf-8")])
def test_a_page_is_read_in_the_charset_that_it_declares_unless_it_is_utf8(charset, saved_as):
    word = "мир" if charset == "koi8-r" else "Košice"
    read = reading("a.html", f'<meta charset="{charset}"><p>{word}'.encode(saved_as))
    assert (read.sources[0].text, read.warnings) == (f"{word}\n", [])


def test_markup_that_a_page_shows_as_text_hides_none_of_its_headings():
    text = only("a.html", "<h1>One</h1><p>&lt;!-- opens a comment<h1>Two</h1><p>More").text
    assert [each.heading for each in cut(text)] == ["One", "Two"]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14",
        "2026/3/14",
        "20260314",
        "14.03.2026",
        "14/03/2026",
        "3/14/2026",
        "14 March 2026",
        "March 14th, 2026",
        "14-Mar-2026",
        "14. März 2026",
        "14 de marzo de 2026",
        "2026年3月14日",
        "Sat, 14 Mar 2026 05:30:00 +0530",
        "2026-03-13 7:00 PM EST",
        "2026-03-14 01:00:00 +0100",
        "1773446400",
        "1773446400000",
    ],
)
def test_the_usual_spellings_of_a_date_agree(spelling):
    assert parse_date(spelling) == DAY


@pytest.mark.parametrize("spelling", ["03/04/2026", "30 February 2026", "2026-13-01", "soon"])
def test_an_unclear_date_is_not_guessed(spelling):
    with pytest.raises(UnclearDate):
        parse_date(spelling)


def test_a_date_comes_from_front_matter_then_the_name_then_the_first_heading():
    heading = "```\n# 2020-01-01\n```\n# Minutes of 14 March 2026\n"
    assert only("minutes.md", heading).occurred_at == DAY
    assert only("2026-03-14_minutes.md", "# Plans for May 2027").occurred_at == DAY
    assert only("2026/03/14/minutes.md", "Text").occurred_at == DAY
    assert only("2020-01-01.md", "+++\ndate = 2026-03-14\n+++\nText").occurred_at == DAY
    assert only("release-1.2.3.md", "# ERR-2026").occurred_at is None
    unclear = reading("a.md", "---\ndate: 03/04/2026\n---\nText")
    assert unclear.sources[0].occurred_at is None
    assert "'03/04/2026' may have the day or the month first" in unclear.warnings[0]


def test_front_matter_gives_aliases_and_metadata_but_never_scope():
    source = only("a.md", "---\ntitle: No\naliases: [Safe]\ntags: [ops]\ndraft: true\nuser_id: u1\n---\nText")
    assert (source.title, source.aliases, source.scope.user_id) == ("No", ["Safe"], None)
    assert source.metadata == {"tags": ["ops"], "draft": True, "user_id": "u1"}


def test_restructuredtext_keeps_its_line_numbers():
    source = only(
        "a.rst",
        "=====\nQueue\n=====\n\n.. _label:\n\n.. function:: push(item)\n\n   See :func:`~pop`, :doc:`heap`::\n\n"
        "    # a comment\n\nLimits\n------\n\nUse ``max``.\n",
    )
    lines = {number: line.strip() for number, line in enumerate(source.text.splitlines(), 1) if line}
    assert lines == {
        2: "# Queue",
        7: "## push(item)",
        9: "See pop, [heap](heap.rst):",
        10: "```",
        11: "# a comment",
        12: "```",
        13: "## Limits",
        16: "Use `max`.",
    }


def test_a_page_is_read_without_its_navigation_and_scripts():
    source = only(
        "site/a.html",
        """<title>Vault | Acme</title><meta name="date" content="2026-03-14"><script>track()</script>
        <nav>Home</nav><div class="navheader">Prev</div><form><h1>Vault<a class="headerlink" href="#v">¶</a></h1>
        <p>Ask   <b>Ana</b>, or see <a href="keys.html#new">keys</a>.<span hidden>no</span><p># not a heading
        <ol><li><p>Seal</p><li>Wait</ol><pre># as root\n  seal</pre>
        <dl><dt id="ttl">ttl</dt><dd>One hour.</dd><dt>root</dt><dd>Never.</dd></dl>
        <table><tr><th>Site<th>Keeper<tr><td rowspan=2>Oslo<td>Chen<tr><td>Dee</table></form><footer>© Acme</footer>""",
    )
    assert (source.title, source.occurred_at) == ("Vault", DAY)
    assert source.text.rstrip().split("\n\n") == [
        "# Vault",
        "Ask Ana, or see [keys](keys.html).",
        "\\# not a heading",
        "1. Seal",
        "2. Wait",
        "```\n# as root\n  seal\n```",
        "## ttl",
        "One hour.",
        "root\nNever.",
        "Site: Oslo; Keeper: Chen",
        "Site: Oslo; Keeper: Dee",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ", "),
        TABLE.replace("\n", ",\n") + ",,,\n",
        "\n" + TABLE.replace("\n", "\n\n"),
        "sep=;\n" + TABLE.replace(",", ";"),
        f"```csv\n{TABLE}```\n",
    ],
)
def test_each_row_of_a_table_carries_its_header(saved):
    assert only("people.CSV", saved).text == ROWS


@pytest.mark.parametrize("above", ["Staff\n", "Staff,,\n,,\n", "Staff, 2026\n\n", "Exported:,today\nBy:,Ana\n"])
def test_a_title_above_the_header_is_not_taken_for_it(above):
    assert only("people.csv", above + TABLE).text.endswith("\n\n" + ROWS)


def test_decimal_commas_missing_headers_and_open_quotes_lose_nothing():
    assert only("a.csv", "item;price\nTea;1,50\nMilk;0,99\n").text.startswith("item: Tea; price: 1,50\n")
    assert only("a.csv", "Tea,12\nMilk,3\n").text == "Tea; 12\n\nMilk; 3\n"
    assert only("a.csv", "note\nYes, today\nNo\nLater\nWell, no\n").text.startswith("note: Yes, today\n\nnote: No\n")
    read = reading("a.csv", 'item,note\nPipe,"open\nTap,fine\n')
    assert read.sources[0].text == 'item: Pipe; note: "open\n\nitem: Tap; note: fine\n'
    assert "line 2" in read.warnings[0]


def test_json_lines_of_sources_keep_their_ids_and_labels():
    first = {"ID": 7, "Text": "One", "occurred_at": "14 Mar 2026", "scope": {"project": "atlas"}, "team": "ops"}
    lines = [json.dumps(first), json.dumps({"messages": [{"role": "user", "content": "Two"}]})]
    for saved in ("\n\n".join(lines), f"// export\n[{','.join(lines)},]", f'{{"sources": [{",".join(lines)}]}}'):
        one, two = reading("a.jsonl", saved).sources
        assert (one.id, one.occurred_at, one.scope.project, one.metadata) == ("7", DAY, "atlas", {"team": "ops"})
        assert (two.id, two.messages[0].text) == ("a.jsonl#2", "Two")


def test_a_chat_log_is_one_conversation():
    log = [
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url"}], "timestamp": 1773446400},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"Role": "assistant", "Content": "Hello"},
    ]
    source = only("chat.json", json.dumps(log))
    said = [(message.speaker, message.text) for message in source.messages]
    assert said == [("user", "Hi\n\n[image]"), ("assistant", "Hello")]
    assert source.occurred_at == DAY


def test_other_records_are_rows():
    assert only("faq.json", '[{"q": "Why?", "a": {"tags": ["x", "y"]}}]').text == "q: Why?; a.tags: x, y\n"


def test_a_slack_export_reads_alike_zipped_or_not():
    day = json.dumps(
        [
            {"type": "message", "subtype": "channel_join", "user": "U1", "ts": "1773446300.1", "text": "joined"},
            {"type": "message", "user": "U1", "ts": "1773446400.2", "text": "<@U1> &amp; <#C1|ops>"}
            | {"user_profile": {"real_name": "Ana"}},
        ]
    )
    loose = only("export/general/2026-03-14.json", day)
    packed = only("export.zip", zipped({"users.json": '[{"id": "U1"}]', "general/2026-03-14.json": day}))
    assert packed.id == "export.zip#general/2026-03-14"
    for source in (loose, packed):
        assert (source.title, source.occurred_at) == ("#general", DAY)
        assert [(message.speaker, message.text) for message in source.messages] == [("Ana", "@Ana & #ops")]


def test_an_email_is_decoded_and_an_mbox_is_split():
    mail = (
        "From: =?utf-8?q?Ana_M=C3=BCller?= <ana@example.org>\nSubject: Keys\nDate: Sat, 14 Mar 2026 01:00:00 +0100\n"
        "Content-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n<p>Im Caf=E9</p>\n"
    )
    source = only("a.eml", mail)
    assert (source.title, source.occurred_at) == ("Keys", DAY)
    assert source.text.startswith("From: Ana Müller <ana@example.org>\n")
    assert source.text.endswith("\n\nIm Café\n")
    envelope = "From ana@example.org Sat Mar 14 00:00:00 2026\n"
    box = reading("a.mbox", f"{envelope}{mail}\n{envelope}Subject: Two\n\n>From here on\n")
    assert [source.text for source in box.sources] == [source.text, "Subject: Two\n\nFrom here on\n"]


@pytest.mark.parametrize(
    ("name", "content", "code", "cause"),
    [
        ("a.md", " \n", "empty_file", "no text"),
        ("a.html", "<script>run()</script>", "empty_file", "no text"),
        ("a.txt", bytes(range(256)) * 4, "unsupported_format", "neither text"),
        ("package.json", '{"name": "x"}', "unsupported_format", "neither sources"),
        ("a.jsonl", '{"text": "a"}\n{"text": oops}\n', "broken_file", "line 2"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b", "title": 5}\n', "broken_file", "record 2, `title`"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}\n', "broken_file", "record 2 has the ID '1'"),
        ("a.jsonl", '{"text": "a", "project": "u1"}\n', "broken_file", "`project` outside `scope`"),
        ("a.txt", "word " * 1_700_000, "limit_exceeded", "8 MiB"),
        ("a.csv", f"a,{'b' * 200}\n" + "x,y\n" * 50_000, "limit_exceeded", "8 MiB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_its_cause(name, content, code, cause):
    refused = refusal(name, content)
    assert refused.code == code
    assert cause in refused.detail


def test_a_page_keeps_its_exponents_and_says_if_it_was_cut_short():
    assert only("a.html", "<p>10<sup>3</sup> on the 1<sup>st</sup>").text == "10^3 on the 1st\n"
    assert parse_warnings("<b>x" * 3000)[0].startswith("nests its tags too deeply")


def parse_warnings(markup):
    file = File("a.html", b"")
    html.parse(file, markup)
    return file.warnings
