"""Real transcripts, from the append to the recall."""

import io

import pytest

from recallq import Client
from tests.service import cited, ok

PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0K"}}
RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "Parcel 7731 is in Tromsø."}
TRANSCRIPT = [
    {"id": "1", "role": "system", "content": "You help with parcels."},
    {"id": "2", "role": "user", "name": "Ana", "content": ["My kettle is late.", PICTURE], "metadata": {"via": "web"}},
    {
        "id": "3",
        "role": "assistant",
        "content": None,
        "tool_calls": [{"function": {"name": "track", "arguments": "{}"}}],
    },
    {"id": "4", "role": "user", "content": [RESULT, {"type": "text", "text": "Skål, so when will it come?"}]},
]


def test_a_transcript_is_kept_whole_and_stored_once(brain):
    assert brain.append("chat", *TRANSCRIPT, metadata={"via": "app", "shop": "north"})["outcome"] == "created"
    assert brain.append("chat", *TRANSCRIPT)["outcome"] == "unchanged"
    stored = ok(brain.get("sources/chat"))["messages"]
    assert [(message["speaker"], message["role"], message["text"]) for message in stored] == [
        ("system", None, "You help with parcels."),
        ("Ana", "user", "My kettle is late.\n\n[image]"),
        ("assistant", None, "[tool call] track {}"),
        ("user", None, "Skål, so when will it come?\n\n[tool result] Parcel 7731 is in Tromsø."),
    ]
    source = brain.recall("kettle", include_metadata=["via", "shop"])["context"]["items"][0]["source"]
    assert (source["speaker"], source["role"], source["metadata"]) == ("Ana", "user", {"via": "web", "shop": "north"})


def test_a_providers_new_field_is_named_in_a_warning_and_its_message_is_stored(stack, brain):
    with Client(stack.url, stack.token, brain=brain.name) as client:
        with pytest.warns(UserWarning, match="`diagnostics`: left out"):
            client.append("chat", [{"role": "assistant", "content": "Hi.", "diagnostics": {"cache": "miss"}}])
        assert [message.text for message in client.source("chat").messages] == ["Hi."]


def test_a_tool_result_inside_a_users_message_is_not_put_in_their_mouth(brain):
    brain.append("chat", *TRANSCRIPT)
    [item] = brain.recall("Tromsø", channels=["lexical"], speaker="tool", limit=1)["context"]["items"]
    start, end = item["source"]["bytes"]
    whole = ok(brain.get("sources/chat"))["messages"][3]["text"].encode()
    assert item["text"] == whole[start:end].decode() == "[tool result] Parcel 7731 is in Tromsø."
    assert item["source"]["lines"] == [3, 3]


def test_system_prompts_and_tool_traffic_are_found_but_do_not_crowd_out_what_people_said(brain):
    def chat(n):
        prompt = {"role": "system", "content": "You track kettle parcels. Say where the kettle parcel is."}
        result = {"role": "tool", "content": f"Kettle parcel {n}: the kettle parcel is at depot {n}."}
        return {"id": f"chat{n}", "occurred_at": f"{1940 + n}-01-01", "messages": [prompt, result]}

    said = {"id": "said", "role": "user", "name": "Ana", "content": "Leave the kettle with my neighbour, please."}
    brain.add(*map(chat, range(80)), {"id": "mine", "occurred_at": "1930-01-01", "messages": [said]})
    for channels in (["lexical"], ["semantic"], ["exact", "lexical", "semantic", "graph"]):
        assert "said" in cited(brain.recall("where is the kettle parcel?", channels=channels, limit=3)), channels
    assert "at depot 57." in str(brain.recall("depot 57", limit=3)["context"])
    assert (
        cited(brain.recall(scope={"user_id": "ana"}, limit=1))
        == cited(brain.recall("kettle", speaker="user"))
        == ["said"]
    )


def test_roles_and_metadata_survive_an_export_and_an_import(stack, service, brain):
    brain.append("chat", *TRANSCRIPT)
    archive, copy = io.BytesIO(), service.new_brain()
    with Client(stack.url, stack.token, brain=brain.name) as client:
        client.export_archive(archive)
        client.for_brain(copy.name).import_archive(io.BytesIO(archive.getvalue()))
    assert ok(copy.get("sources/chat"))["messages"] == ok(brain.get("sources/chat"))["messages"]
    assert copy.recall("kettle parcel")["context"] == brain.recall("kettle parcel")["context"]


def test_the_client_can_append_without_waiting_for_the_index(stack, service, brain):
    with Client(stack.url, stack.token, brain=brain.name) as client:
        job = client.submit_append("chat", TRANSCRIPT)
        assert len(client.source("chat").messages) == 4
    assert service.ended(job.model_dump())["status"] == "succeeded"
    assert cited(brain.recall("kettle"))[0] == "2"
