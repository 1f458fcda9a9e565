from datetime import UTC, datetime, timedelta

import httpx
import pytest

from recallq import AsyncClient, Client, ProblemError
from recallq.wire.scope import Scope
from recallq.wire.sources import Message, Source


def cited(result):
    return [item.source.id for item in result.context.items]


def test_a_document_is_stored_recalled_read_and_retired(client):
    assert client.add("The gate code is 4471.", id="gate").outcome == "created"
    assert client.add("The gate code is 9902.", id="gate").version == 2
    [item] = client.recall("gate code").context.items
    assert item.text == client.evidence(item).text == "The gate code is 9902."
    assert client.source("gate", version=1).text == "The gate code is 4471."
    assert [version.state for version in client.versions("gate")] == ["searchable", "superseded"]
    client.retire("gate")
    assert client.recall("gate code").status == "no_match"
    assert client.status().retired_sources == 1


@pytest.mark.parametrize(
    "id", ["a/b.md", "..", ".", "../x", "/", "50% of?#a&b", "x/messages", "x/retire", "é 雪", "%2F"]
)
def test_an_id_stays_one_name_in_a_path(client, id):
    assert client.append(id, [Message(role="user", content="Hello there.")]).id == id
    assert client.source(id).messages[0].speaker == "user"
    assert [version.id for version in client.versions(id)] == [id]
    client.erase_source(id)
    assert list(client.sources()) == []


def test_models_and_plain_values_are_sent_alike(client):
    when = datetime(2026, 3, 2, 9, tzinfo=UTC)
    model = Source(id="a", text="Alpha.", occurred_at=when, scope=Scope(areas=["x"]), metadata={"none": None})
    plain = {"id": "a", "text": "Alpha.", "occurred_at": when, "scope": {"areas": ["x"]}, "metadata": {"none": None}}
    assert [written.outcome for written in client.add_many([model, plain])] == ["created", "unchanged"]


def test_many_sources_go_in_batches_and_come_back_in_pages(client, monkeypatch):
    monkeypatch.setattr("recallq.calls.sources.MAX_SOURCES", 60)
    ids = [f"n{number:03}" for number in range(130)]
    assert [written.id for written in client.add_many({"id": id, "text": "The same."} for id in ids)] == ids
    assert [source.id for source in client.sources()] == ids
    assert [source.id for source in client.sources(prefix="n12")] == ids[120:]


def test_text_that_cannot_be_stored_is_mended_with_a_warning_at_the_callers_line(client):
    with pytest.warns(UserWarning, match="U\\+FFFD") as caught:
        client.add("half \ud83d a pair", id="a")
    assert caught[0].filename == __file__
    assert client.source("a").text == "half \ufffd a pair"


def test_a_refusal_names_its_code_and_field(client):
    with pytest.raises(ProblemError, match="limit") as refused:
        client.recall("anything", limit=51)
    assert (refused.value.status, refused.value.code, refused.value.field) == (422, "invalid", "limit")


def test_a_failed_job_raises_its_problem(client):
    with pytest.raises(ProblemError) as failed:
        client.recall("anything", deadline_seconds=0.001)
    assert failed.value.code == "deadline_exceeded"


def test_a_follow_up_returns_only_new_items(client, bridged):
    first = client.recall("who owns billing", channels=["lexical"], limit=1, iterative={})
    second = client.followup(first, "who leads the Kestrel Team")
    assert (cited(first), cited(second)) == (["billing"], ["kestrel"])
    assert cited(client.followup(second.iterative.continuation, ["Imogen Achebe"])) == ["imogen"]


def test_a_submit_whose_answer_is_lost_is_sent_again_and_stored_once(stack, brain):
    class LosesTheFirstAnswer(httpx.HTTPTransport):
        lost = False

        def handle_request(self, request):
            response = super().handle_request(request)
            if not self.lost:
                self.lost = True
                response.close()
                raise httpx.ReadError("reset")
            return response

    with Client(stack.url, stack.token, brain=brain.name, transport=LosesTheFirstAnswer()) as client:
        written = client.add("Its ID is made up by the service.")
        assert [source.id for source in client.sources()] == [written.id]


def test_tokens_tasks_and_operations_are_managed(stack, client):
    client.add_many({"id": name, "text": "The launch date.", "scope": {"project": name}} for name in ("atlas", "borei"))
    client.set_task("launch", {"project": "atlas"})
    issued = client.create_token("bot", {client.brain: "reader"}, expires_at=datetime.now(UTC) + timedelta(days=1))
    with Client(stack.url, issued.token).for_brain(client.brain) as bot:
        assert [brain.name for brain in bot.brains()] == [client.brain]
        operation = bot.begin_operation("launch")
        client.delete_task("launch")
        assert cited(bot.recall("launch date", operation=operation.id)) == ["atlas"]
        client.revoke_token(issued.id)
        with pytest.raises(ProblemError, match="revoked"):
            bot.whoami()
    assert [entry.action for entry in client.audit(brain=client.brain)][:2] == ["token.revoke", "token.create"]


@pytest.mark.anyio
async def test_the_async_client_reads_like_the_other(stack, brain):
    async with AsyncClient(stack.url, stack.token, brain=brain.name) as client:
        await client.add("The gate code is 4471.", id="gate")
        assert cited(await client.recall("gate code")) == ["gate"]
        assert [source.id async for source in client.sources()] == ["gate"]
        with pytest.raises(ProblemError, match="no such source"):
            await client.source("fence")


@pytest.mark.parametrize("ana", [{"user_id": "ana"}, {"scope": {"user_id": "ana"}}])
def test_every_method_takes_a_scope_in_either_spelling(client, ana):
    client.update_brain(require_scope=["user_id"])
    client.add("Ben likes tea.", id="ben", user_id="ben")
    client.add("Ana likes tea.", id="ana", project="p", **ana)
    claim = client.propose("Ana", "likes", "tea", ["ana"], **ana)
    assert client.revise(claim.id, revision=1, value="green tea", **ana).revision == 2
    assert {item.source.id for item in client.recall("tea", **ana).context.items} == {"ana"}
    assert [(each.id, each.scope.project) for each in client.sources(**ana)] == [("ana", "p")]
    assert client.set_task("t", **ana).scope == client.create_token("t", {client.brain: "reader"}, **ana).scope
    with pytest.raises(ProblemError, match="two values"):
        client.recall("tea", user_id="ben", scope={"user_id": "ana"})
    for widening in (None, {"user_id": None}, {"user": "ana"}):
        with pytest.raises(ProblemError, match=r"scope|null"):
            client.erase_source("ben", scope=widening)
