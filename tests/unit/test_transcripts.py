"""Messages as OpenAI's, Anthropic's and Gemini's APIs take and return them."""

import json

import pytest
from pydantic import BaseModel, ValidationError

from recallq.exchange import encode
from recallq.wire.sources import Message
from recallq_shared.sources.roles import role_of

PICTURE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0K"}}
CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
USE = {"type": "tool_use", "id": "t1", "name": "weather", "input": {"city": "Oslo"}}
CALLED = '[tool call] weather {"city": "Oslo"}'
SHAPES = [
    ({"role": "user", "content": "Hi"}, {"speaker": "user", "text": "Hi"}),
    ({"role": "user", "name": "Ana", "content": "Hi"}, {"speaker": "Ana", "role": "user", "text": "Hi"}),
    ({"role": "assistant", "content": None}, {"speaker": "assistant", "text": ""}),
    (
        {
            "role": "user",
            "content": [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": "x"}}],
        },
        {"speaker": "user", "text": "See\n\n[image]"},
    ),
    (
        {"role": "user", "content": [{"type": "file", "file": {"filename": "a.pdf", "file_data": "JVBER"}}, PICTURE]},
        {"speaker": "user", "text": "[file: a.pdf]\n\n[image]"},
    ),
    (
        {"role": "user", "content": [{"type": "document", "source": {"type": "text", "data": "Terms."}}]},
        {"speaker": "user", "text": "[file]\n\nTerms."},
    ),
    (
        {"role": "assistant", "content": None, "tool_calls": [CALL], "refusal": None, "annotations": [], "audio": None},
        {"speaker": "assistant", "text": "", "tool_text": CALLED},
    ),
    (
        {"role": "assistant", "function_call": CALL["function"]},
        {"speaker": "assistant", "text": "", "tool_text": CALLED},
    ),
    ({"role": "assistant", "content": None, "refusal": "No."}, {"speaker": "assistant", "text": "No."}),
    (
        {"role": "assistant", "audio": {"id": "a", "data": "UklGR", "transcript": "Hello."}},
        {"speaker": "assistant", "text": "[audio]\n\nHello."},
    ),
    (
        {"role": "tool", "tool_call_id": "c1", "content": "Rain", "metadata": {"ms": 4}},
        {"speaker": "tool", "text": "Rain", "metadata": {"ms": 4, "tool_call_id": "c1"}},
    ),
    (
        {"role": "assistant", "type": "message", "model": "m", "stop_reason": "tool_use", "stop_sequence": None}
        | {"content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Looking."}, USE]},
        {"speaker": "assistant", "text": "Looking.", "tool_text": CALLED}
        | {"metadata": {"model": "m", "stop_reason": "tool_use"}},
    ),
    (
        {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "Rain"}, PICTURE]}]},
        {"speaker": "user", "text": "", "tool_text": "[tool result] Rain\n\n[image]"},
    ),
    (
        {"type": "function_call", "call_id": "c1", "status": "completed", **CALL["function"]},
        {"speaker": "assistant", "text": "", "tool_text": CALLED, "metadata": {"tool_call_id": "c1"}},
    ),
    (
        {"type": "function_call_output", "call_id": "c1", "output": "Rain"},
        {"speaker": "tool", "text": "Rain", "metadata": {"tool_call_id": "c1"}},
    ),
    (
        {"role": "assistant", "content": "Hi", "diagnostics": None, "reasoning_details": [{"text": "Hm."}]},
        {"speaker": "assistant", "text": "Hi"},
    ),
    (
        {"role": "assistant", "content": "Hi", "provider_specific_fields": {"a": 1}, "annotations": ["a" * 20_000]},
        {"speaker": "assistant", "text": "Hi", "left_out": ["provider_specific_fields", "annotations"]},
    ),
    (
        {"type": "mcp_list_tools", "id": "l", "server_label": "wiki", "tools": []},
        {"speaker": "assistant", "text": "", "left_out": ["mcp_list_tools"]},
    ),
    (
        {"type": "configuration_update", "reasoning": {"effort": "low"}, "text": {"verbosity": "low"}},
        {"speaker": "assistant", "text": "", "left_out": ["configuration_update"]},
    ),
    (
        {"type": "video_read_call_output", "output": {"frames": [{"image_url": "data:image/png;base64,iVBORw0K"}]}},
        {"speaker": "tool", "text": '{"frames": [{"image_url": "[data]"}]}'},
    ),
    (
        {"type": "mcp_call", "server_label": "wiki", "output": "Rain", "error": None, **CALL["function"]},
        {"speaker": "assistant", "text": "", "tool_text": f"{CALLED}\n\n[tool result] Rain"},
    ),
    (
        {"type": "mcp_call", "output": None, "error": "No such city", **CALL["function"]},
        {"speaker": "assistant", "text": "", "tool_text": f"{CALLED}\n\n[tool error] No such city"},
    ),
    (
        {"type": "code_interpreter_call", "code": "plot()", "outputs": [{"type": "image", "url": "x"}]},
        {"speaker": "assistant", "text": ""}
        | {"tool_text": "[tool call] code_interpreter_call plot()\n\n[tool result] [image]"},
    ),
    (
        {"type": "file_search_call", "queries": ["tea"], "results": [{"text": "Oolong"}]},
        {"speaker": "assistant", "text": ""}
        | {"tool_text": '[tool call] file_search_call ["tea"]\n\n[tool result] {"text": "Oolong"}'},
    ),
    (
        {"type": "image_generation_call", "revised_prompt": "A fox", "result": "iVBORw0K"},
        {"speaker": "assistant", "text": ""}
        | {"tool_text": "[tool call] image_generation_call A fox\n\n[tool result] [image]"},
    ),
    (
        {
            "role": "model",
            "parts": [
                {"text": "Hm.", "thought": True},
                {"text": "Looking.", "function_call": None},
                {"functionCall": {"name": "weather", "args": {"city": "Oslo"}}, "thoughtSignature": "c2ln"},
            ],
        },
        {"speaker": "model", "text": "Looking.", "tool_text": CALLED},
    ),
    (
        {
            "role": "user",
            "parts": [
                {"inline_data": {"mime_type": "image/png", "data": "iVBORw0K"}},
                {"function_response": {"name": "weather", "response": {"sky": "grey"}}},
            ],
        },
        {"speaker": "user", "text": "[image]", "tool_text": '[tool result] {"sky": "grey"}'},
    ),
]


def test_an_sdks_object_may_hold_bytes_and_plain_fields_may_not():
    class Part(BaseModel, ser_json_bytes="base64"):
        text: str
        thought_signature: bytes

    sent = {"role": "model", "parts": [Part(text="Hi", thought_signature=b"\xff")]}
    assert Message.model_validate_json(encode(sent)).text == "Hi"
    with pytest.raises(TypeError, match="bytes"):
        encode({"text": b"Hi"})


def test_geminis_model_is_the_assistant_and_a_person_called_model_is_not():
    assert (role_of("model"), role_of("Model")) == ("assistant", None)


@pytest.mark.parametrize(("sent", "kept"), SHAPES)
def test_every_shape_comes_to_one_which_a_client_can_send_again(sent, kept):
    message = Message.model_validate(sent)
    assert json.loads(encode(message)) == kept
    assert Message.model_validate(kept) == message


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        ({"role": "user"}, "needs either `text` or `content`"),
        ({"text": "a", "content": "b"}, "needs either `text` or `content`"),
        ({"speaker": "Ana", "name": "Bo", "text": "a"}, "either `speaker` or `name`"),
        ({"role": "user", "content": 7}, "must be text, a list of parts, or null"),
        ({"role": "user", "content": [{"txt": "a"}]}, "no `type`"),
        ({"role": "user", "content": [{"type": "text", "txt": "a"}]}, "holds no text"),
        ({"role": "assistant", "tool_calls": [{"id": "c1"}]}, "no `name`"),
        ({"role": "user", "content": "a", "contnet": "b"}, "Extra inputs"),
        ({"role": "user", "content": "a", "userId": "ana"}, "Extra inputs"),
        ({"role": "user", "content": "a", "expires_at": "2030-01-01"}, "Extra inputs"),
        ({"speaker": "Ana", "text": "a", "mood": "glad"}, "Extra inputs"),
        ({"role": "user", "content": "a", "metadata": {"note": "a" * 20_000}}, "the limit is 16,384"),
        ({"role": "user", "content": "a", "metadata": {"original": "a" * 20_000}}, "the limit is 16,384"),
    ],
)
def test_a_message_that_cannot_be_read_is_refused_with_the_reason(sent, reason):
    with pytest.raises(ValidationError, match=reason):
        Message.model_validate(sent)
