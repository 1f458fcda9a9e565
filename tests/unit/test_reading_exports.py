"""The exports of assistants and messaging apps."""

import json
from datetime import UTC, datetime

import pytest

from recallq_workers.readers import chats
from recallq_workers.readers.formats import read_file
from tests.documents import zipped
from tests.uploading import chatgpt, messenger, telegram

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
        "١٤\u200f/٣\u200f/٢٠٢٦، ٩:٠٥ م - ",
        "۱۴۰۴/۱۲/۲۳،\u200f ۲۱:۰۵ - ",
        "[14/3/69 21:05:00] ",
        "\u061c[١٤/٣/٢٠٢٦، ٩:٠٥:٠٠ م] ",
        "2026/3/14 晚上9:05 - ",
        "[26. 3. 14. 오후 9:05:00] ",
        "14.03.26, 9:05 nachm. - ",
        "14/3/26, रात 9:05 - ",
        "14.03.26 г., 21:05 ч. - ",
        "2026-03-14 21 h 05 - ",
        "14/03/2026,\xa021:05\xa0-\xa0",
        "21:05, 14/03/2026 - ",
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
    monkeypatch.setattr(chats, "MESSAGES_OF_A_SOURCE", 2)
    sources = chat_of(*["14/3/26"] * 5).sources
    assert [(source.id, len(source.messages)) for source in sources] == [
        ("chat.txt", 2),
        ("chat.txt#2", 2),
        ("chat.txt#3", 1),
    ]


def test_each_part_of_the_day_gives_its_hours_and_a_line_that_only_looks_like_a_stamp_stays_in_its_message():
    lines = ["凌晨12:10 - 明: a", "清晨6:00 - 芳: b", "中午12:30 - 明: c", "會議 3:00 - 三樓", "晚上11:00 - 芳: d"]
    read = read_file("chat.txt", "".join(f"2026/3/14 {line}\n" for line in lines).encode())
    assert [(m.speaker, m.occurred_at.hour) for m in read.sources[0].messages] == list(
        zip("明芳明芳", (0, 6, 12, 23), strict=True)
    )
    assert (read.sources[0].messages[2].text, read.warnings) == ("c\n2026/3/14 會議 3:00 - 三樓", [])


def test_a_time_of_day_that_no_locale_knows_keeps_its_speaker_and_is_reported():
    read = read_file("WhatsApp.txt", b"3/14/26, 9:05 pm - Ana: One\n3/15/26, 9:05 zzz - Bo: Two\n")
    assert said(read.sources[0]) == [("Ana", "One"), ("Bo", "Two")] and "'zzz'" in read.warnings[0]


def test_a_night_goes_on_past_midnight():
    read = read_file("WhatsApp.txt", b"14/03/2026, 9:05 at night - Ana: One\n15/03/2026, 2:10 at night - Bo: Two\n")
    assert [message.occurred_at.hour for message in read.sources[0].messages] == [21, 2]


def test_a_year_of_two_figures_may_come_first():
    assert chat_of(*(f"26/3/{day}" for day in range(14, 21))).sources[0].occurred_at == DAY.replace(hour=9)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('In \ue200entity\ue202["city","Ghent",0]\ue201 now. \ue200cite\ue202turn0news1\ue201', "In Ghent now."),
        ("Calm. \ue200cite\ue202turn0search3\ue201", "Calm. ([A](https://example.com))"),
        ("\ue203It rains\ue204\ue206.\ue200i\ue202turn0image0\ue201", "It rains."),
        ("Due in May【4:0†source】, 【sic】.", "Due in May, 【sic】."),
    ],
)
def test_chatgpts_markers_become_what_the_app_shows(written, shown):
    cited = {"matched_text": "\ue200cite\ue202turn0search3\ue201", "alt": "([A](https://example.com))"}
    mapping = {"a": node(None, "assistant", written, metadata={"content_references": [cited]})}
    for [source] in both_ways([{"id": "c1", "mapping": mapping}]):
        assert said(source) == [("assistant", shown)]


def test_the_export_from_openais_portal_is_found_inside_its_outer_archive():
    parts = {
        f"User Online Activity/Conversations_x-chatgpt-000{n}.zip": zipped({"conversations-000.json": saved})
        for n, saved in enumerate((chatgpt(a=["One"]), chatgpt(b=["Two"])))
    }
    sources = read_file("openai.zip", zipped(parts | {"report.html": "<p>"})).sources
    assert [source.id for source in sources] == ["openai.zip#a", "openai.zip#b"]


@pytest.mark.parametrize(
    ("parents", "shown"),
    [("-abcbe", "abef"), ("-a-c", "cd"), ("---", "abc"), ("-a?c", "abcd")],
    ids=["an edit", "an edit of the first message", "no tree", "a missing parent"],
)
def test_a_claude_chat_is_the_branch_of_its_last_message(parents, shown):
    root = "00000000-0000-4000-8000-000000000000"
    messages = [
        {"uuid": id, "sender": "human", "text": id, "parent_message_uuid": parent.replace("-", root)}
        for id, parent in zip("abcdef", parents, strict=False)
    ]
    for [source] in both_ways([{"uuid": "c1", "chat_messages": messages}]):
        assert "".join(message.text for message in source.messages) == shown


def test_what_is_left_out_of_claudes_export_or_of_a_log_is_reported():
    chat = json.dumps([{"uuid": "c1", "chat_messages": [{"sender": "human", "text": "Hi"}]}])
    export = zipped({"conversations.json": chat, "projects/p1.json": '{"name": "Flat"}', "memories.json": "[]"})
    assert read_file("a.zip", export).warnings == ["its projects were not read"]
    log = b'{"role": "user", "content": "Hi"}\n{"role": "assistant", "body": "Hello"}\n'
    assert read_file("a.jsonl", log).warnings[0].endswith("no text was found, and which were left out: 2")


def test_a_telegram_account_gives_each_chat_with_its_styled_forwarded_and_service_messages():
    styled = ["At ", {"type": "strikethrough", "text": "six"}, " seven, see "]
    choir = telegram(
        m1={"type": "service", "actor": "Ana", "action": "invite_members", "members": ["Bo", None]},
        m2=[*styled, {"type": "text_link", "text": "the map", "href": "https://example.com"}],
        m3={"text": "I quit", "forwarded_from": "Cy", "photo": "(File not included.)"},
        m4={"from": None, "poll": {"question": "When?", "answers": [{"text": "May", "voters": 2}]}},
        m5={"rich_message": {"blocks": [{"type": "paragraph", "text": {"type": "plain", "text": "Long"}}]}},
    )
    account = {"chats": {"list": [choir, telegram(777000, m1="Login code: 12345"), telegram(8)]}}
    saved = json.dumps(account | {"left_chats": {"list": [telegram(9, m1="Bye")]}})
    for name, data in (("result.json", saved.encode()), ("a.zip", zipped({"Export/result.json": saved}))):
        sources = read_file(name, data).sources
        assert [(s.id.removeprefix(f"{name}#telegram-"), s.private) for s in sources] == [
            ("7", False),
            ("777000", True),
            ("9", False),
        ]
        assert (sources[0].title, sources[0].occurred_at) == ("Choir", DAY.replace(second=1))
        assert said(sources[0]) == [
            ("system", "Ana (invite members): Bo"),
            ("Ana", "At ~~six~~ seven, see [the map](https://example.com)"),
            ("Ana", "[forwarded from Cy] [image]\n\nI quit"),
            ("user1", "[poll] When?\n- May (votes: 2)"),
            ("Ana", "Long"),
        ]


def test_a_messenger_chat_is_joined_from_its_files_in_order_and_with_its_accents():
    files = {
        "inbox/zoe/message_1.json": messenger(s3={"photos": [{"uri": "a.jpg"}]}, s4={"is_unsent": True}, s5="Да 👍"),
        "inbox/zoe/message_2.json": messenger(s1="Crêpes?", s2={"share": {"link": "https://example.com"}}),
    }
    [source] = read_file("facebook.zip", zipped(files)).sources
    assert (source.id, source.title) == ("facebook.zip#messenger-1234567890", "Zoé")
    assert said(source) == [("Zoé", text) for text in ("Crêpes?", "https://example.com", "[image]", "Да 👍")]
    assert source.occurred_at == DAY.replace(second=1)


def test_a_messenger_file_that_another_program_has_changed_keeps_its_accents_and_times():
    sent = {"sender_name": "Zoé", "timestamp_ms": 1773446400, "content": "It’s the crÃªperie"}
    [source] = read_file("message_1.json", json.dumps({"messages": [sent]}).encode()).sources
    assert (source.occurred_at, said(source)) == (DAY, [("Zoé", "It’s the crêperie")])


def test_an_encrypted_messenger_chat_has_a_shape_of_its_own():
    messages = [{"senderName": "Zoé", "text": text, "timestamp": 1773446400000, "media": []} for text in ("Où", "Ici")]
    [source] = read_file("Zoé_4.json", json.dumps({"threadName": "Zoé_4", "messages": messages}).encode()).sources
    assert (source.title, source.occurred_at, said(source)) == ("Zoé", DAY, [("Zoé", "Où"), ("Zoé", "Ici")])
