"""One stack, whose models are served by a stand-in for an embedding service, for all the tests of this folder."""

import json

import psycopg
import pytest

from tests.provider import KEY, Provider
from tests.service import Service, cited
from tests.stack import Stack

GRAPH_BUDGET_MS = 3000
NOTES = [{"id": "car", "text": "The car stands outside."}, {"id": "doctor", "text": "A doctor visits on Mondays."}]


@pytest.fixture(scope="package")
def running_provider():
    with Provider() as running:
        yield running


@pytest.fixture
def provider(running_provider):
    running_provider.reset()
    yield running_provider
    running_provider.open.set()


@pytest.fixture(scope="package")
def stack(running_provider):
    hosted = {"url": running_provider.url, "model": "bag", "dimension": 64, "key_env": "PROVIDER_KEY"}
    # With a floor given, the provider gets no calls to measure one, and the tests can count the rest.
    measured, hosted = hosted, hosted | {"min_similarity": 0.2}
    local = {"onnx": "Xenova/all-MiniLM-L6-v2", "file": "onnx/model_quantized.onnx"}
    models = {
        "hosted": hosted,
        "measured": measured,
        "shortened": hosted | {"dimension": 48, "send_dimension": True},
        "mistaken": hosted | {"dimension": 100},
        "prefixed": local | {"dimension": 384, "query_prefix": "query: ", "passage_prefix": "passage: "},
    }
    env = {
        "RECALLQ_MODELS": json.dumps(models),
        "PROVIDER_KEY": KEY,
        "RECALLQ_GRAPH_BUDGET_SECONDS": str(GRAPH_BUDGET_MS / 1000),
        "RECALLQ_LEASE_SECONDS": "3",
        "RECALLQ_VECTOR_INDEX_FROM": "150",
    }
    with Stack(env=env) as running:
        yield running
        assert KEY not in running.log_text()


@pytest.fixture(scope="package")
def service(stack):
    with Service(stack.url, stack.token) as admin:
        yield admin


@pytest.fixture
def hosted(service, provider):
    brain = service.new_brain(embedding="hosted")
    brain.add(*NOTES)
    provider.reset()
    return brain


def sql(stack, query, *params):
    with psycopg.connect(stack.database_url) as connection:
        cursor = connection.execute(query, params)
        return cursor.fetchall() if cursor.description else None


def nearest(brain, query, **options):
    return cited(brain.recall(query, channels=["semantic"], **options))[0]


def refusing(word, status=400):
    return lambda texts: any(word in text for text in texts) and (status, {}, {})
