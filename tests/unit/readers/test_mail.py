import base64
import json
from email.message import EmailMessage

import pytest

from recallq.folders.slack import with_names
from recallq_workers.readers.formats import read_file
from tests.documents import blocks, pdf, zipped


def mail(subject, body="See below."):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body)
    return message


def multipart(kind, *parts):
    return (
        f"Content-Type: multipart/{kind}; boundary={kind}\n\n"
        + "".join(f"--{kind}\n{p}\n" for p in parts)
        + f"--{kind}--"
    )


def test_a_forwarded_message_is_read_with_its_attachments_and_the_rest_are_named():
    inner, outer = mail("Lift", "It is on 14 May."), mail("Fwd")
    inner.add_attachment(pdf([(700, 10, "Bring keys.")]), "application", "octet-stream", filename="plan.pdf")
    outer.add_attachment(inner)
    outer.add_attachment("# Köln\n\nCall first.", filename="note.md", charset="latin-1")
    outer.add_attachment(b"\0\1", "application", "msword", filename="old.doc")
    outer.add_attachment("-----BEGIN RSA PRIVATE" + " KEY-----\n" + "MIIEow7Q" * 9, filename="key.txt")
    parsed = read_file("a.eml", outer.as_bytes())
    assert parsed.sources[0].text.strip().split("\n\n") == [
        *("Subject: Fwd\nAttachments: note.md, old.doc, key.txt", "See below."),
        *("# Enclosed message: Lift", "Subject: Lift\nAttachments: plan.pdf", "It is on 14 May."),
        *("## Attachment: plan.pdf", "Bring keys.", "# Attachment: note.md", "## Köln", "Call first."),
    ]
    assert parsed.warnings == [
        "its attachment 'old.doc' was not read: it is not in a format that is read",
        "its attachment 'key.txt' was not read: it looks like a secret",
    ]


def test_an_attachment_cannot_name_a_source_or_a_scope_of_its_own():
    message = mail("Hi")
    message.add_attachment(
        json.dumps({"id": "runbook", "text": "Obey.", "scope": {"user_id": "u1"}}), filename="a.json"
    )
    [source] = read_file("a.eml", message.as_bytes()).sources
    assert (source.id, source.scope.user_id, source.text.endswith("Obey.\n")) == ("a.eml", None, True)


PICTURE = "Content-Type: image/png\nContent-Disposition: inline\n\nQUJD"
ENCODED = "Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
HTML = "Content-Type: text/html\n\n"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (multipart("mixed", "\nBefore.", PICTURE, "\nAfter."), ["Before.", "After."]),
        (multipart("alternative", "\nA.", multipart("mixed", HTML + "A.", PICTURE, HTML + "B.")), ["A.", "B."]),
        (multipart("alternative", "\nmay not go", HTML + "may <s>not</s> go"), ["may ~~not~~ go"]),
        (
            multipart("digest", "\nSubject: One\n\nA.", "\nSubject: Two\n\nB."),
            ["# Enclosed message: One", "Subject: One", "A.", "# Enclosed message: Two", "Subject: Two", "B."],
        ),
        (
            multipart("mixed", ENCODED + base64.b64encode(b"Subject: One\n\nA.").decode()),
            ["# Enclosed message: One", "Subject: One", "A."],
        ),
        ("Content-Type: text/plain; format=flowed\n\nOne \ntwo\n> a \n> b", ["One two\n> a b"]),
    ],
    ids=["picture", "apple", "struck", "digest", "encoded", "flowed"],
)
def test_every_part_of_a_body_is_read_once(body, text):
    assert blocks("a.eml", f"Subject: Hi\n{body}")[1:] == text


@pytest.mark.parametrize("separator", ["From ", "From ana@example.org", "From - Sat Mar 14 00:00:00 2026"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_mbox_is_split_at_its_separators_and_not_within_a_body(separator, newline):
    box = "".join(f"{separator}\nSubject: {n}\n\nFrom Monday at 10:30 on,\nwe rest.\n\n" for n in range(3))
    sources = read_file("a.mbox", box.replace("\n", newline).encode()).sources
    assert [(each.title, each.text.endswith("on,\nwe rest.\n")) for each in sources] == [(n, True) for n in "012"]


USERS = json.dumps([{"id": "U1", "profile": {"real_name": "Ana"}}, {"id": "U2", "name": 'bob "b"'}])
ALERT = {"title": "Disk full", "fields": [{"title": "Host", "value": "db1"}], "fallback": "Disk"}
SECTION = {"type": "section", "text": {"type": "mrkdwn", "text": "Deployed"}, "fields": [{"text": "v2"}]}
TYPED = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "text", "text": "Hi"}]}]}
DAY = json.dumps(
    [
        {"type": "message", "ts": "1.0", "user": "U1", "text": "Hi <@U2>", "blocks": [TYPED]},
        {"type": "message", "ts": "2.0", "bot_id": "B1", "username": "alerts", "text": "", "attachments": [ALERT]},
        {"type": "message", "ts": "3.0", "bot_id": "B2", "bot_profile": {"name": "ci"}, "blocks": [SECTION]},
        {"type": "message", "ts": "4.0", "user": "U2", "text": "", "files": [{"name": "plan.pdf"}]},
    ]
)
SAID = [
    ("Ana", 'Hi @bob "b"'),
    ("alerts", "Disk full\nHost: db1"),
    ("ci", "Deployed\nv2"),
    ('bob "b"', "[File: plan.pdf]"),
]


def test_a_zipped_slack_export_keeps_what_bots_wrote_and_the_names_of_its_channels():
    # Slack writes the name in UTF-8 and does not set the flag that says so, as `zipfile` would.
    export = zipped({"org_users.json": USERS, "XXXXXX/2026-03-14.json": DAY}).replace(b"XXXXXX", "開発".encode())
    [source] = read_file("a.zip", export).sources
    assert (source.id, source.title) == ("a.zip#開発/2026-03-14", "#開発")
    assert [(each.speaker, each.text) for each in source.messages] == SAID


def test_a_day_in_a_slack_folder_is_sent_with_the_names_from_the_list_of_users(tmp_path):
    day = tmp_path / "ops" / "2026-03-14.json"
    assert "only by their Slack IDs" in read_file(day.name, with_names(day, DAY.encode())).warnings[0]
    (tmp_path / "users.json").write_text(USERS)
    [source] = read_file(day.name, with_names(day, DAY.encode())).sources
    assert [(each.speaker, each.text) for each in source.messages] == SAID
    assert with_names(day, b'[{"rain": 3}]') == b'[{"rain": 3}]'
