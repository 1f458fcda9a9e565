"""ChatGPT's, Claude's and WhatsApp's exports."""

import json
from datetime import UTC, datetime

import pytest

from recallq_workers.readers import whatsapp
from recallq_workers.readers.formats import read_file
from tests.documents import zipped

DAY = datetime(2026, 3, 14, tzinfo=UTC)
EVENING = DAY.replace(hour=21, minute=5)


def said(source):
    return [(message.speaker, message.whole_text) for message in source.messages]


def node(parent, role, *parts, **more):
    content = {"content_type": "text", "parts": parts}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "content": content, "create_time": 1773446400.0} | more,
    }


def both_ways(conversations, **others):
    saved = json.dumps(conversations)
    yield read_file("conversations.json", saved.encode()).sources
    yield read_file("export.zip", zipped({"conversations.json": saved, **others})).sources


def test_a_chatgpt_export_gives_the_branch_that_was_shown():
    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "system", ""),
        "b": node("a", "user", {"content_type": "image_asset_pointer", "asset_pointer": "file-1"}, "What is this?"),
        "discarded": node("b", "assistant", "A cat."),
        "c": node("b", "assistant", "zoom()", recipient="python"),
        "d": node("c", "tool", "whiskers", author={"role": "tool", "name": "python"}),
        "e": node("d", "assistant", "An otter."),
    }
    chat = {"id": "c1", "title": "Otters", "create_time": 1773446400.0, "mapping": mapping, "current_node": "e"}
    for [source] in both_ways([chat, {"id": "empty", "mapping": {"root": mapping["root"]}}]):
        assert (source.id.partition("#")[2], source.title, source.messages[0].occurred_at) == ("c1", "Otters", DAY)
        assert said(source) == [
            ("user", "[image]\n\nWhat is this?"),
            ("assistant", "[tool call] python zoom()"),
            ("python", "whiskers"),
            ("assistant", "An otter."),
        ]
        assert source.messages[2].role == "tool"


def test_a_claude_export_gives_a_conversation_for_each_chat():
    asked = {"uuid": "m1", "sender": "human", "text": "Sum this up.", "created_at": "2026-03-14T21:05:00Z"}
    asked |= {"attachments": [{"file_name": "a.txt", "extracted_content": "Rent is due."}], "content": []}
    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Pay the rent."}]
    answered = {"uuid": "m2", "sender": "assistant", "text": "Hm. Pay the rent.", "content": parts}
    chat = {"uuid": "c1", "name": "Rent", "created_at": "2026-03-14T00:00:00Z", "chat_messages": [asked, answered]}
    for [source] in both_ways([chat, {"uuid": "c2", "chat_messages": []}], **{"users.json": "[]"}):
        assert (source.title, source.occurred_at, source.messages[0].occurred_at) == ("Rent", DAY, EVENING)
        assert said(source) == [
            ("user", "Sum this up.\n\n[file: a.txt]\n\nRent is due."),
            ("assistant", "Pay the rent."),
        ]


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/26, 9:05 pm - ",
        "3/14/26, 9:05\u202fPM - ",
        "14/03/2026, 21:05 - ",
        "14.03.26, 21:05 - ",
        "14/3/26, 9:05 p. m. - ",
        "14/03/2026 à 21:05 - ",
        "2026/3/14 下午9:05 - ",
        "\u200e[14/03/2026, 21:05:00] ",
        "[3/14/26, 9:05:00 PM] ",
        "[14-03-2026 21.05.00] ",
    ],
)
def test_a_whatsapp_chat_is_read_in_any_locale_zipped_or_not(stamp):
    lines = ["Noor added Emil", "Noor: The code is:\r\n4471", "+44 7700 900123: <Media omitted>"]
    saved = ("\ufeff" + "".join(f"{stamp}{line}\r\n" for line in lines)).encode()
    for name, data in (("WhatsApp Chat with Noor.txt", saved), ("chat.zip", zipped({"_chat.txt": saved}))):
        read = read_file(name, data)
        [source] = read.sources
        assert said(source) == [("system", lines[0]), ("Noor", "The code is:\n4471"), ("+44 7700 900123", "[file]")]
        assert ({message.occurred_at for message in source.messages}, read.warnings) == ({EVENING}, [])


def chat_of(*dates):
    return read_file("chat.txt", "".join(f"{date}, 09:00 - Noor: Hi\n" for date in dates).encode())


def test_the_order_of_day_and_month_follows_from_the_whole_chat_and_a_guess_is_reported():
    in_order = chat_of("3/11/26", "4/2/26")
    assert ([m.occurred_at.month for m in in_order.sources[0].messages], in_order.warnings) == ([3, 4], [])
    unclear = chat_of("3/4/26", "5/4/26")
    assert unclear.sources[0].occurred_at.month == 4
    assert unclear.warnings == ["its dates may have the day or the month first, and were read with the day first"]


def test_a_log_is_not_taken_for_a_chat():
    log = "2026-03-14 09:05 - INFO: started\n2026-03-14 09:06 - ERROR: stopped\n"
    assert read_file("server.txt", log.encode()).sources[0].text == log


def test_a_long_chat_goes_on_in_further_sources(monkeypatch):
    monkeypatch.setattr(whatsapp, "MESSAGES_OF_A_SOURCE", 2)
    sources = chat_of(*["14/3/26"] * 5).sources
    assert [(source.id, len(source.messages)) for source in sources] == [
        ("chat.txt", 2),
        ("chat.txt#2", 2),
        ("chat.txt#3", 1),
    ]
