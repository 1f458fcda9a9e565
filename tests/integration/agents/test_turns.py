"""One call for a chatbot's turn, whatever the message."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from recallq import AsyncClient, Client, NotConnectedError, ProblemError
from tests.service import cited, problem

PASTED = " ".join(f"Row {n} of the seating plan lists tables, chairs and napkins." for n in range(900))


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def stored(client):
    return [message.text for message in client.source("chat").messages]


@pytest.fixture
def memory(client):
    client.append("earlier", [user("I am allergic to peanuts.")], user_id="ana")
    client.append("other", [user("I am allergic to shellfish.")], user_id="ben")
    return client


def test_the_context_stands_before_the_users_words_and_is_never_stored(memory):
    given = [{"role": "system", "content": "Be brief."}, user("What am I allergic to?")]
    turn = memory.turn("chat", given, user_id="ana")
    assert turn.messages == [given[0], user(f"<memory>\n{turn.result.text}</memory>\n\nWhat am I allergic to?")]
    assert {item.source.id for item in turn.result.context.items} == {"earlier"}
    assert memory.turn("chat", [*turn.messages, assistant("Peanuts.")], user_id="ana").result is None
    assert stored(memory) == ["What am I allergic to?", "Peanuts."]


def test_retries_repeats_and_a_trimmed_history_store_each_message_once(memory):
    said = [user("My locker's code word is marzipan."), assistant("Shall I note it?"), user("yes")]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: memory.turn("chat", said, user_id="ana"), range(3)))
    said += [assistant("Sure?"), user("yes"), assistant("Done."), user("What is my locker's code word?")]
    memory.turn("chat", said[1:5], user_id="ana")
    turn = memory.turn("chat", said[3:], user_id="ana")
    assert stored(memory) == [message["content"] for message in said]
    recalled, ids = (
        {i.source.message_id for i in turn.result.context.items},
        [m.id for m in memory.source("chat").messages],
    )
    assert ids[0] in recalled and recalled.isdisjoint(ids[3:])


def test_what_was_edited_or_erased_does_not_come_back_with_the_history(memory, caplog):
    said = [user("I live in Lisbon."), assistant("Noted."), user("My PIN is 4711.")]
    memory.turn("chat", said, user_id="ana")
    first, _, last = memory.source("chat").messages
    memory.edit_message("chat", first.id, "I live in Porto.")
    memory.erase_message("chat", last.id)
    for more in ([], [assistant("Careful."), user("Thanks.")], [assistant("Bye.")]):
        said += more
        memory.turn("chat", said, user_id="ana")
    assert stored(memory) == ["I live in Porto.", "Noted.", "Careful.", "Thanks.", "Bye."]
    memory.erase_user("ana")
    memory.turn("chat", [*said[2:], user("Hello again.")], user_id="ana")
    assert stored(memory) == ["Hello again."] and "erased earlier" in caplog.text


@pytest.mark.parametrize(
    ("kind", "tools"),
    [
        (
            "text",
            [
                assistant([{"type": "tool_use", "id": "t1", "name": "menu", "input": {}}]),
                user([{"type": "tool_result", "tool_use_id": "t1", "content": "satay"}]),
            ],
        ),
        (
            "text",
            [
                assistant(None) | {"tool_calls": [{"id": "t1", "function": {"name": "menu", "arguments": "{}"}}]},
                {"role": "tool", "tool_call_id": "t1", "content": "satay"},
            ],
        ),
        (
            "input_text",
            [
                {"type": "function_call", "id": "fc1", "call_id": "t1", "name": "menu", "arguments": "{}"},
                {"type": "function_call_output", "call_id": "t1", "output": "satay"},
            ],
        ),
    ],
)
def test_in_a_tool_loop_the_context_goes_to_the_question_in_its_providers_shape(memory, kind, tools):
    question = {"type": kind, "text": "Am I allergic to anything on the menu?"}
    first = memory.turn("chat", [user([question])], user_id="ana")
    asked, *rest = memory.turn("chat", first.messages + tools, user_id="ana").messages
    context, same = asked["content"]
    assert (context["type"], same, rest) == (kind, question, tools) and "peanuts" in context["text"]
    assert len(stored(memory)) == 3


def test_geminis_history_gets_its_context_as_a_part_and_the_models_words_ask_nothing(memory):
    question = {"text": "Am I allergic to anything on the menu?"}
    first = memory.turn("chat", [{"role": "user", "parts": [question]}], user_id="ana")
    tools = [
        {"role": "model", "parts": [{"functionCall": {"name": "menu", "args": {}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "menu", "response": {"dish": "satay"}}}]},
    ]
    second = memory.turn("chat", first.messages + tools, user_id="ana")
    context, same = second.messages[0]["parts"]
    assert (list(context), same, second.messages[1:]) == (["text"], question, tools) and "peanuts" in context["text"]
    answer = {"role": "model", "parts": [{"text": "The satay."}]}
    assert memory.turn("chat", [*second.messages, answer], user_id="ana").result is None
    assert stored(memory)[::3] == [question["text"], "The satay."]


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("text", "recalled"),
    [("", "two sons"), (f"{PASTED} {PASTED}\n\nWhat am I allergic to?", "peanuts")],
    ids=["empty", "over 64 KiB"],
)
async def test_any_message_gets_a_context(memory, stack, text, recalled):
    memory.append("earlier", [user("I live in Ghent with my two sons, and I work as a vet.")], user_id="ana")
    async with AsyncClient(stack.url, stack.token, brain=memory.brain) as client:
        turn = await client.turn("chat", [user(text)], user_id="ana")
    assert recalled in turn.messages[0]["content"] and stored(memory) == [text]


def test_a_failed_recall_is_reported_and_loses_no_turn(memory, stack, caplog):
    class NoRecalls(httpx.HTTPTransport):
        def handle_request(self, request):
            if request.url.path.endswith("/recalls"):
                raise httpx.ReadError("cut off")
            return super().handle_request(request)

    with Client(stack.url, stack.token, brain=memory.brain, retries=0, transport=NoRecalls()) as client:
        turn = client.turn("chat", [user("Hello?")], user_id="ana")
    assert (turn.messages, turn.result, type(turn.error)) == ([user("Hello?")], None, NotConnectedError)
    assert stored(memory) == ["Hello?"] and "without memory" in caplog.text
    with pytest.raises(ProblemError, match="limit"):
        memory.turn("chat", [user("Hello?")], user_id="ana", limit=0)


def test_a_turn_neither_retries_its_recall_nor_awaits_the_reply_long_past_the_deadline(memory, stack):
    patience = []

    class Busy(httpx.HTTPTransport):
        def handle_request(self, request):
            if not request.url.path.endswith("/recalls"):
                return super().handle_request(request)
            patience.append(request.extensions["timeout"]["read"])
            return httpx.Response(503, headers={"Retry-After": "12"})

    with Client(stack.url, stack.token, brain=memory.brain, retries=1, transport=Busy()) as client:
        assert client.turn("chat", [user("Hello?")], user_id="ana").error.status == 503
    assert patience == [12]


def test_a_long_query_is_searched_by_its_ends_and_by_what_the_brain_knows_of_the_rest(brain):
    brain.add(
        {"id": "kayak", "text": "The Osprey kayak costs 640 euros."},
        {"id": "fault", "text": "ERR-4012 means that the card reader has lost its key."},
    )
    query = f"{PASTED[:20_000]}. Then the till showed ERR-4012. {PASTED[20_000:]}\n\nWhat does the kayak cost?"
    result = brain.recall(query, format="text", iterative={})
    assert sorted(cited(result)) == ["fault", "kayak"] and "only parts of it" in result["text"]
    assert len(query) - 1700 < result["coverage"]["query_bytes_left_out"] < len(query)
    assert cited(brain.recall(query, channels=["semantic"]))[0] == "kayak"
    assert "query_bytes_left_out" not in brain.recall("kayak")["coverage"]

    continuation = brain.recall("kayak", limit=1, iterative={})["iterative"]["continuation"]
    later = brain.service.result(brain.post("followups", {"continuation": continuation, "followups": [query]}))
    assert cited(later) == ["fault"] and later["coverage"]["query_bytes_left_out"]
    history = [user(f"{PASTED}\n\nTell me about the Osprey kayak.")]
    assert cited(brain.recall("What is its price?", history=history))[0] == "kayak"
    assert problem(brain.submit("x" * 65_537)) == (422, "limit_exceeded", "query")
    assert brain.recall("語" * 21_000)["coverage"]["query_bytes_left_out"]
