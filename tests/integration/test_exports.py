"""Chat exports: what stays out of a brain, and how a later one merges with the earlier."""

import json

import pytest

from recallq import Client
from recallq_workers.readers.chats import part_id
from tests.documents import pdf, zipped
from tests.service import ok, problem
from tests.uploading import chatgpt, fill, messenger, said, slack_day, states, stored, telegram, upload, whatsapp

TOKEN = "ghp_" + "aB3dE6" * 6
DAY = "2026-03-14.json"
SLACK = {
    "users.json": '[{"id": "U1", "team_id": "T1", "profile": {"real_name": "Ana"}}]',
    "channels.json": '[{"id": "C1", "name": "general", "members": [], "is_archived": false}]',
    "groups.json": '[{"id": "G1", "name": "board", "members": ["U1"]}]',
    "dms.json": '[{"id": "D1", "members": ["U1", "U2"]}]',
    "mpims.json": '[{"id": "G2", "name": "mpdm-ana--bo-1", "members": ["U1"]}]',
    **{f"{chat}/{DAY}": slack_day(s1=f"Said in {chat}") for chat in ("general", "board", "D1", "mpdm-ana--bo-1")},
}


def test_a_zipped_slack_export_keeps_its_private_chats_out_until_they_are_asked_for(brain, add, tmp_path):
    export = fill(tmp_path / "in", {"slack.zip": zipped(SLACK)})

    status, output = add(export)

    assert (status, list(states(brain))) == (0, ["in/slack.zip#general/2026-03-14"])
    assert "private: D1/2026-03-14, board/2026-03-14, mpdm-ana--bo-1/2026-03-14. --include-private" in output
    assert add(export, "--include-private") == (0, "1 updated.\n")
    assert len(states(brain)) == 4


@pytest.mark.parametrize("paths", [".", "*"], ids=["the folder", "each thing in it"])
def test_an_unpacked_slack_export_keeps_its_private_chats_out(brain, add, tmp_path, paths):
    export = fill(tmp_path / "slack", SLACK)
    output = add(*(export.glob(paths) if paths == "*" else [export]))[1]
    assert [id.removeprefix("slack/") for id in states(brain)] == [f"general/{DAY}"]
    assert "Skipped (marked as private" in output


def test_an_upload_leaves_out_what_its_lists_or_its_export_mark_as_private(stack, brain):
    chats = json.loads(chatgpt(open=["Hello"], closed=["Forget this"]))
    chats[1]["is_do_not_remember"] = True
    files = upload(brain, SLACK | {"conversations.json": json.dumps(chats)})
    assert set(states(brain)) == {f"general/{DAY}", "conversations.json#open"}
    assert [files[name]["left_out"] for name in (f"board/{DAY}", "conversations.json")] == [["private"], ["private"]]
    with Client(stack.url, stack.token, brain=brain.name) as client:
        client.upload({"conversations.json": json.dumps(chats).encode()}, include_private=True)
    assert said(brain, "conversations.json#closed") == ["Forget this"]


@pytest.mark.parametrize("name", ["conversations.json", "export.zip"])
def test_a_token_in_an_export_costs_its_message_and_nothing_else(brain, add, tmp_path, name):
    saved = chatgpt(ci=["Why does it fail?", f"I use {TOKEN}", "Thanks"], soup=["Leeks?"])
    fill(tmp_path, {name: zipped({"conversations.json": saved}) if name.endswith("zip") else saved})

    status, output = add(tmp_path / name, "--name=in")

    assert status == 0 and "a GitHub token in #ci (1 message)" in output and TOKEN not in output
    assert (said(brain, f"in/{name}#ci"), said(brain, f"in/{name}#soup")) == (
        ["Why does it fail?", "Thanks"],
        ["Leeks?"],
    )
    add(tmp_path / name, "--name=in", "--allow-secrets")
    assert len(said(brain, f"in/{name}#ci")) == 3


def test_a_secret_is_found_in_any_format_and_in_a_note(brain):
    files = {
        "a.pdf": pdf([(700, 10, f"Use {TOKEN}")]),
        "b.html": f"<p>Use <span>ghp_</span>{TOKEN[4:]}</p>",
        "c.txt": f"Use {TOKEN}".encode("utf-16"),
        "d.json": json.dumps({"text": "Clean", "metadata": {"token": TOKEN}}),
    }
    assert {(file["code"], *file["left_out"]) for file in upload(brain, files).values()} == {("left_out", "secrets")}
    note = brain.post("sources?allow_secrets=false", {"sources": [{"text": f"Use {TOKEN}"}]})
    assert (problem(note), states(brain)) == ((422, "holds_secret", "sources[0]"), {})


def test_an_assistants_export_under_a_new_name_continues_its_chats(brain):
    upload(
        brain, {"march.zip": zipped({"conversations.json": chatgpt(a=["One"], b=["Gone later"])})}, collection="mine"
    )
    upload(brain, {"april/conversations.json": chatgpt(a=["One", "Two"], c=["New"])})
    assert upload(brain, {"old.json": chatgpt(a=["One"])})["old.json"]["outcome"] == "unchanged"
    upload(brain, {"march.zip": zipped({"conversations.json": chatgpt(d=["Last"])})})

    ids = {"march.zip#a", "march.zip#b", "april/conversations.json#c", "march.zip#d"}
    assert states(brain) == dict.fromkeys(ids, "searchable")
    assert (said(brain, "march.zip#a"), stored(brain, "march.zip#a")["collection"]) == (["One", "Two"], "mine")


def test_two_exports_in_one_request_give_one_conversation_with_its_tool_calls(brain):
    def claude(*messages):
        return json.dumps([{"uuid": "c1", "name": "Rent", "chat_messages": messages}])

    call = [{"type": "text", "text": "Köln"}, {"type": "tool_use", "name": "find", "input": {"q": "rent"}}]
    one, two = (
        {"uuid": "m1", "sender": "assistant", "content": call},
        {"uuid": "m2", "sender": "human", "text": "Thanks"},
    )
    files = upload(brain, {"new.json": claude(one, two), "old.json": claude(one)})
    assert [file["outcome"] for file in files.values()] == ["created", "unchanged"]
    assert list(states(brain)) == ["new.json#c1"]


def test_an_export_merges_with_no_other_users_or_projects_chats(brain):
    for name, scope in (
        ("ana", {"user_id": "ana"}),
        ("bo", {"user_id": "bo"}),
        ("hr", {"user_id": "bo", "project": "hr"}),
    ):
        upload(brain, {f"{name}.json": chatgpt(a=[name])}, scope=scope)
    assert [said(brain, f"{name}.json#a") for name in ("ana", "bo", "hr")] == [["ana"], ["bo"], ["hr"]]


def test_a_slack_day_merges_with_its_own_workspaces_however_it_was_packed(brain):
    def export(day):
        return zipped({"users.json": SLACK["users.json"], f"general/{DAY}": day})

    upload(brain, {"jan.zip": export(slack_day(s1="One", s2="Two"))})
    upload(
        brain, {f"feb/general/{DAY}": slack_day(s2="Two, edited", s3="Three"), "other.zip": export(slack_day(s9="Far"))}
    )

    assert set(states(brain)) == {"jan.zip#general/2026-03-14", "other.zip#general/2026-03-14"}
    assert said(brain, "jan.zip#general/2026-03-14") == ["One", "Two, edited", "Three"]


def test_an_older_slack_export_undoes_no_edit(brain):
    old, new = slack_day(s1="At nine"), json.loads(slack_day(s1="At ten"))
    new[0]["edited"] = {"user": "U1", "ts": "1773450000.000000"}
    upload(brain, {f"jan/general/{DAY}": old, f"feb/general/{DAY}": json.dumps(new)})
    upload(brain, {f"jan/general/{DAY}": old})
    assert said(brain, f"jan/general/{DAY}") == ["At ten"]


def test_a_whatsapp_export_with_only_the_newest_messages_adds_to_the_earlier(brain):
    name = "WhatsApp Chat with Noor.txt"
    upload(brain, {name: whatsapp("01 Noor: One", "02 Noor: ok", "03 Emil: Two")})
    upload(brain, {name: whatsapp("03 Emil B: Two", "03 Noor: ok", "03 Noor: ok")})
    upload(brain, {name: whatsapp("08 Noor: Later")})
    upload(
        brain, {"WhatsApp Chat with Noor (1).zip": zipped({"_chat.txt": whatsapp("00 Noor: First", "01 Noor: One")})}
    )

    assert (list(states(brain)), said(brain, name)) == ([name], ["First", "One", "ok", "Two", "ok", "ok", "Later"])
    assert stored(brain, name)["occurred_at"] == "2026-03-14T09:00:00Z"
    assert upload(brain, {name: whatsapp("08 Noor: Later")})[name]["outcome"] == "unchanged"


def test_a_phone_in_another_time_zone_doubles_no_message(brain):
    lines = ["01 Noor: One", "02 Noor: Two", "03 Noor: Three"]
    upload(brain, {"chat.txt": whatsapp(*lines)})
    report = upload(brain, {"chat.txt": whatsapp(*lines, "04 Noor: Four", hour=14)})["chat.txt"]
    assert said(brain, "chat.txt") == ["One", "Two", "Three", "Four"] and "zone" in report["warnings"][0]


def test_a_chat_in_several_sources_grows_at_its_end(brain):
    def part(id, minute, text):
        return {"id": id, "messages": [{"speaker": "Noor", "text": text, "occurred_at": f"2026-03-14T09:{minute}:00Z"}]}

    brain.add(part("chat.txt", "01", "One"), part(part_id("chat.txt", 2), "02", "Two"))
    upload(brain, {"chat.txt": whatsapp("01 Noor: One", "02 Noor: Two", "03 Noor: Three")})
    assert (said(brain, "chat.txt"), said(brain, "chat.txt#2")) == (["One"], ["Two", "Three"])
    assert ok(brain.get("files"))["items"][0]["digest"]


def test_a_message_that_was_stored_as_the_tail_of_another_goes_back_to_its_speaker(brain):
    tail = "2026/3/14 晚上9:41 - 芳: Two"
    joined = {"speaker": "明", "text": f"One\n{tail}", "occurred_at": "2026-03-14T15:10:00Z"}
    brain.add({"id": "chat.txt", "messages": [joined]})
    upload(brain, {"chat.txt": f"2026/3/14 下午3:10 - 明: One\n{tail}\n"})
    assert [(m["speaker"], m["text"]) for m in stored(brain, "chat.txt")["messages"]] == [("明", "One"), ("芳", "Two")]


def test_a_later_telegram_export_adds_messages_and_edits_and_brings_back_nothing_erased(brain):
    chat, first = "jan.json#telegram-7", json.dumps(telegram(m1="At nine", m2="The code is 4711", m3="Bye"))
    upload(brain, {"jan.json": json.dumps({"id": 7, "messages": [{"from": "Ana", "text": "As plain records"}]})})
    upload(brain, {"jan.json": first})
    assert brain.service.delete(brain.url("messages", "2"), params={"source_id": chat}).is_success
    later = telegram(m1={"text": "At ten", "edited_unixtime": "1773450000"}, m2="The code is 4711", m9="New")
    upload(brain, {"feb/result.json": json.dumps({"chats": {"list": [later, telegram(8, m1="Elsewhere")]}})})
    of_another_account = telegram(m1={"text": "Mine", "date_unixtime": "1773446500"})
    for _ in range(2):
        upload(brain, {"jan.json": first, "bo.json": json.dumps(of_another_account)})

    assert states(brain) == {"7": "retired", chat: "searchable", "feb/result.json#telegram-8": "searchable"}
    assert said(brain, chat) == ["At ten", "Bye", "New", "Mine"]


def test_a_folder_gives_one_conversation_for_a_messenger_chat_however_it_is_split_and_packed(brain, add, tmp_path):
    files = {
        "a/message_1.json": messenger(s3="Three"),
        "a/message_2.json": messenger(s1="One", s2="Two"),
        "b.zip": zipped({"x/message_1.json": messenger("archived_threads/z_1234567890", s3="Three", s4="Four")}),
        "c.zip": zipped({"result.json": json.dumps(telegram(m1="Hi"))}),
        "d.zip": zipped({"result.json": '{"passed": 3}'}),
        "e.srt": "1\n00:00:01,000 --> 00:00:02,000\nHello\n",
    }
    assert add(fill(tmp_path / "in", files))[0] == 0
    chat = "in/b.zip#messenger-1234567890"
    assert states(brain) == dict.fromkeys([chat, "in/c.zip#telegram-7", "in/e.srt"], "searchable")
    assert said(brain, chat) == ["One", "Two", "Three", "Four"]
    assert "updated" not in add(tmp_path / "in", "--sync")[1]
