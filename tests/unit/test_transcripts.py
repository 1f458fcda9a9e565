"""Messages as OpenAI's and Anthropic's APIs take and return them."""

import json

import pytest
from pydantic import ValidationError

from recallq.exchange import encode
from recallq.wire.sources import Message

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
]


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
    ],
)
def test_a_message_that_cannot_be_read_is_refused_with_the_reason(sent, reason):
    with pytest.raises(ValidationError, match=reason):
        Message.model_validate(sent)
