"""Editing a message."""

import io

import pytest

from recallq import Client, ProblemError
from tests.service import ok, problem

CHAT, MOVED = "spaces/1", "spaces/1/messages/2"
SAID = [
    {"id": "1", "role": "user", "content": "My parrot is called Biscuit."},
    {"id": MOVED, "role": "user", "content": "I live in Lisbon.", "occurred_at": "2026-03-02T09:00:00Z"},
    {"id": "3", "role": "assistant", "content": "Noted."},
]


def found(client, query, **options):
    return [item.text for item in client.recall(query, channels=["lexical"], user_id="ana", **options).context.items]


@pytest.fixture
def chat(client):
    client.append(CHAT, SAID, user_id="ana")
    return client


def test_an_edited_message_keeps_its_place_and_date_and_its_old_text_is_history(chat, brain):
    before = chat.source(CHAT).messages
    moved, other = (
        chat.propose("Ana", name, "so", [{"source_id": CHAT, "message_id": id}], user_id="ana")
        for name, id in (("lives", MOVED), ("keeps", "1"))
    )
    written = [chat.edit_message(CHAT, MOVED, "I live in Porto.", user_id="ana") for _ in range(2)]
    assert [(each.version, each.outcome) for each in written] == [(2, "updated"), (2, "unchanged")]
    before[1].text = "I live in Porto."
    assert chat.source(CHAT).messages == before
    assert "I live in Lisbon." not in found(chat, "Lisbon") and "I live in Porto." in found(chat, "Porto")
    assert "I live in Lisbon." in found(chat, "Lisbon", mode="history")
    assert [chat.claim(each.id).freshness for each in (moved, other)] == ["needs_verification", "current"]

    writer = brain.as_token("writer")
    assert problem(writer.get(f"sources/{CHAT}", version=1))[:2] == (403, "history_forbidden")
    assert "Lisbon" not in str(ok(writer.get("claims")))
    assert chat.append(CHAT, SAID, user_id="ana").outcome == "unchanged"


def test_both_texts_are_exported_and_both_are_erased_with_the_message(chat, service):
    chat.erase_message(CHAT, "1")
    chat.edit_message(CHAT, MOVED, "I live in Porto.")
    chat.append(CHAT, [{"id": "4", "role": "user", "content": "Bye."}], user_id="ana")
    chat.export_archive(archive := io.BytesIO())
    copy = chat.for_brain(service.new_brain().name)
    copy.import_archive(io.BytesIO(archive.getvalue()))
    assert [message.text for message in copy.source(CHAT).messages] == ["I live in Porto.", "Noted.", "Bye."]
    assert copy.source(CHAT, version=1).messages[0].text == "I live in Lisbon."

    chat.erase_message(CHAT, MOVED)
    assert found(chat, "Lisbon Porto", mode="history") == []
    with pytest.raises(ProblemError) as refused:
        chat.edit_message(CHAT, MOVED, "I live in Faro.")
    assert refused.value.code == "message_not_found"


def test_only_its_owner_edits_a_conversation_that_is_in_recall(chat, recallq):
    def code(id, **within):
        with pytest.raises(ProblemError) as refused:
            chat.edit_message(id, "1", "Changed.", **within)
        return refused.value.code

    chat.add("A note.", id="note", user_id="ana")
    assert [code(CHAT, user_id="ben"), code("absent"), code("note")] == [
        *["source_not_found"] * 2,
        "not_a_conversation",
    ]
    assert "updated, version 2" in recallq(f"source edit {CHAT} 1 -", stdin="It is a macaw.").out
    chat.retire(CHAT)
    assert code(CHAT) == "source_retired"


def test_an_edit_vouches_only_for_its_own_text(chat, brain, stack):
    trusted = chat.create_token("editor", {brain.name: "writer"}, trusted=True)
    with Client(stack.url, trusted.token, brain=brain.name) as editor:
        editor.append("vouched", SAID, user_id="ana")
        editor.edit_message("vouched", "3", "Noted: a parrot.")
    with Client(stack.url, chat.create_token("other", {brain.name: "writer"}).token, brain=brain.name) as other:
        other.edit_message("vouched", "1", "My parrot is called Crumb.")
    said = " ".join(found(chat, "parrot", trusted_only=True, source_ids=["vouched"]))
    assert "Noted: a parrot." in said and "Crumb" not in said
