"""The message that the Lua scripts write, beside the one that Celery makes for the same task."""

import base64
import json

import pytest
import redis
from celery import Celery

from recallq_shared.jobs.broker import Script, key
from recallq_workers.runtime.celery_adapter import broker_url

QUEUE = key("queue:compared")
ARGUMENTS = ["a run", "graph:2"]

# A worker needs none of these. If a new Celery adds a field, find out whether it does before listing it here.
OMITTED_HEADERS = {
    *("eta", "expires", "group", "group_index", "ignore_result", "origin", "parent_id", "replaced_task_nesting"),
    *("retries", "root_id", "shadow", "stamped_headers", "stamps", "timelimit"),
}
OMITTED_PROPERTIES = {"body_encoding", "delivery_mode", "priority", "reply_to"}


@pytest.fixture
def server(servers):
    with redis.Redis.from_url(servers.redis_url) as client:
        yield client
        client.delete(QUEUE)


@pytest.fixture
def celery(servers):
    with Celery(broker=broker_url(servers.redis_url), set_as_current=False) as app:
        yield app


def enqueue_from_lua(server):
    server.eval(Script(__file__).source + "enqueue(ARGV[1], 'label', ARGV[2])", 0, "compared", json.dumps(ARGUMENTS))


def test_our_message_is_celerys_own_less_the_fields_that_no_worker_needs(server, celery):
    enqueue_from_lua(server)
    ours = json.loads(server.rpop(QUEUE))
    celery.send_task("recallq.compared", ARGUMENTS, queue=QUEUE, task_id=ours["headers"]["id"])
    theirs = json.loads(server.rpop(QUEUE))

    arguments, keywords, canvas = json.loads(base64.b64decode(theirs.pop("body")))
    assert not any(canvas.values())
    assert json.loads(ours.pop("body")) == [arguments, keywords, {}]

    assert ours["headers"].pop("sent_at") > 0
    assert json.loads(ours["headers"].pop("argsrepr")) == ARGUMENTS
    assert theirs["headers"].pop("argsrepr") == repr(ARGUMENTS)
    assert ours["properties"].pop("delivery_tag") and theirs["properties"].pop("delivery_tag")
    for part, omitted in (("headers", OMITTED_HEADERS), ("properties", OMITTED_PROPERTIES)):
        for name in omitted:
            del theirs[part][name]
    assert ours == theirs


def test_kombu_reads_our_messages_in_order_each_with_an_id_of_its_own(server, celery):
    enqueue_from_lua(server)
    enqueue_from_lua(server)
    with celery.connection_for_read() as connection:
        first, second = (connection.default_channel.basic_get(QUEUE, no_ack=True) for _ in range(2))
    assert first.decode() == second.decode() == [ARGUMENTS, {}, {}]
    assert first.headers["sent_at"] <= second.headers["sent_at"]
    assert first.headers["id"] != second.headers["id"]
    assert first.delivery_tag != second.delivery_tag
