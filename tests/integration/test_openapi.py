"""Schemathesis makes requests from the OpenAPI document: none may get a 5xx, or a reply that the document rules out.

For a deeper search: `FUZZ_EXAMPLES=200 FUZZ_SEED=7 pytest tests/integration/test_openapi.py --timeout=0`.
"""

import os
import random
from itertools import pairwise
from urllib.parse import quote

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.service import Service, ok
from tests.stack import Stack

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "6"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def service():
    """Not the shared stack, which random requests of a fleet admin would leave in any state."""
    with Stack() as stack, Service(stack.url, stack.token) as admin:
        yield admin


def stocked(service):
    """A new brain, and the names of things that exist, so that requests get past the 404."""
    brain = service.new_brain()
    brain.add(
        {"id": "doc", "title": "Vault", "text": "Ana Reyes signs off on Vault changes."},
        {"id": "chat", "messages": [{"id": "m", "speaker": "Ana Reyes", "text": "I approved it."}]},
    )
    ok(service.put(brain.url("tasks", "task"), json={"scope": {"project": "atlas"}}))
    job = service.ended(ok(brain.submit("Vault", iterative={}, wait=30)))
    names = {
        "brains": brain.name,
        "sources": "doc",
        "versions": "doc",
        "messages": "m",
        "tasks": "task",
        "operations": ok(brain.post("operations", {"task": "task"}))["id"],
        "jobs": job["id"],
        "tokens": brain.as_token().token_id,
    }
    fields = {"source_id": "doc", "task": "task", "continuation": job["result"]["iterative"]["continuation"]}
    return names, fields


def aim(case, names, fields, rng):
    """Point a request at what exists: its brain always, and each other name more often than not."""
    segments = case.operation.path.split("/")
    for kind, segment in pairwise(segments):
        if segment.startswith("{") and kind in names and (kind == "brains" or rng.random() < 0.7):
            name = "chat" if case.operation.path.endswith("/messages") and kind == "sources" else names[kind]
            case.path_parameters[segment.strip("{}")] = quote(name)
    for part in (case.body, case.query):
        if isinstance(part, dict):
            part.update({name: value for name, value in fields.items() if name in part and rng.random() < 0.7})
    if any(parameter.name == "wait" for parameter in case.operation.query):
        case.query = {**(case.query or {}), "wait": 5}


def fuzz(operation, session, names, fields):
    rng = random.Random(SEED)

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]))
    def conforms(case):
        aim(case, names, fields, rng)
        response = case.call(session=session, timeout=120)
        case.validate_response(response, checks=CHECKS)
        if response.status_code == 200 and '"stages"' in response.text:
            assert (response.json().get("error") or {}).get("code") != "internal_error", case.as_curl_command()

    conforms()


def test_no_request_gets_a_server_error_or_a_reply_outside_its_schema(service, subtests):
    schema = schemathesis.openapi.from_url(f"{service.base_url}/openapi.json")
    operations = [found.ok() for found in schema.get_all_operations()]
    # What changes the fleet goes last, because it may pause a queue.
    operations.sort(key=lambda operation: operation.path.startswith("/v1/fleet") and operation.method.upper() != "GET")
    stock = stocked(service)
    with requests.Session() as session:
        session.trust_env = False
        session.headers["Authorization"] = service.headers["Authorization"]
        for operation in operations:
            with subtests.test(operation.label):
                fuzz(operation, session, *stock)
            if operation.method.upper() in ("DELETE", "PATCH") and operation.path.startswith("/v1/brains"):
                stock = stocked(service)
