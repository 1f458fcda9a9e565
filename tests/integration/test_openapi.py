"""Schemathesis makes requests from the OpenAPI document: none may get a 5xx, or a reply that the document rules out.

For a deeper search: `FUZZ_EXAMPLES=200 FUZZ_SEED=7 pytest tests/integration/test_openapi.py --timeout=0`.
"""

import gzip
import os
import random
from contextlib import suppress
from itertools import pairwise

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from recallq.wire.archives import ARCHIVE_MEDIA_TYPE
from tests.service import Service, ok
from tests.stack import Stack

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "5"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]

schemathesis.openapi.media_type(
    ARCHIVE_MEDIA_TYPE, st.binary() | st.binary().map(lambda data: gzip.compress(data, mtime=0))
)


@pytest.fixture(scope="module")
def service():
    """Not the shared stack, which random requests of a fleet admin would leave in any state."""
    with Stack() as stack, Service(stack.url, stack.token) as admin:
        yield admin


class Stock:
    """A brain with one thing of each kind.

    A random request seldom gets past a 404, or past rules that span fields. So most requests are aimed at these
    things, and their random bodies are grafted on to one that is known to be accepted.
    """

    def __init__(self, service):
        self.brain = brain = service.new_brain()
        message = {"id": "m", "speaker": "Ana Reyes", "text": "I approved it."}
        brain.add(
            {"id": "doc", "title": "Vault", "text": "Ana Reyes signs off on Vault changes."},
            {"id": "chat", "messages": [message, {"text": "Thank you."}]},
        )
        ok(service.put(brain.url("tasks", "task"), json={"scope": {"project": "atlas"}}))
        job = service.ended(ok(brain.submit("Vault", iterative={}, wait=30)))
        claim = {"subject": "Vault", "predicate": "approver", "value": "Ana", "supports": [{"source_id": "doc"}]}
        file = {"path": "a.py", "text": "def f(): ...", "symbols": [{"name": "f", "kind": "function", "lines": [1, 1]}]}
        snapshot, manifest = {"revision": "r1", "files": [file]}, {"snapshots": [{"repository": "repo"}]}
        self.names = {
            "brains": brain.name,
            "sources": "chat",
            "versions": "doc",
            "messages": "m",
            "tasks": "task",
            "operations": ok(brain.post("operations", {"task": "task"}))["id"],
            "jobs": job["id"],
            "tokens": brain.as_token().token_id,
            "claims": ok(brain.post("claims", claim))["id"],
            "repositories": "repo",
            "snapshots": service.result(brain.post("repositories/repo/snapshots", snapshot))["id"],
            "environments": "live",
            "manifests": ok(brain.post("environments/live/manifests", manifest))["id"],
        }
        self._bodies = {
            "recalls": {"query": "Who approves Vault changes?"},
            "followups": {"continuation": job["result"]["iterative"]["continuation"], "followups": ["Ana Reyes"]},
            "sources": {"sources": [{"text": "Some text."}]},
            "messages": {"messages": [{"text": "Some text."}]},
            "evidence": {"source_id": "doc", "bytes": [0, 3]},
            "operations": {"task": "task"},
            "tokens": {"name": "bot", "roles": {brain.name: "reader"}},
            "claims": claim | {"predicate": "owner"},
            "snapshots": snapshot | {"revision": "r2"},
            "parts": {"files": [file]},
            "manifests": manifest,
            "views": {"start": ["Vault"]},
            "paths": {"start": "Vault", "end": "Ana Reyes"},
        }
        self._claim_changes = {
            "revise": {"value": "Ben"},
            "review": {"decision": "accepted"},
            "withdraw": {},
            "supersede": {"by": ok(brain.post("claims", claim | {"value": "Cleo"}))["id"]},
            "operational": {"state": "implemented"},
        }

    def accepted_body(self, operation):
        last = operation.path.rpartition("/")[2] if operation.method.upper() == "POST" else None
        if last in self._claim_changes:
            revision = ok(self.brain.get(f"claims/{self.names['claims']}"))["revision"]
            return self._claim_changes[last] | {"revision": revision}
        return self._bodies.get(last)

    def aim(self, case, rng):
        on_target = rng.random() < 0.8
        for kind, segment in pairwise(case.operation.path.split("/")):
            if segment.startswith("{") and kind in self.names and (on_target or kind == "brains"):
                case.path_parameters[segment.strip("{}")] = self.names[kind]
        if on_target:
            case.query = graft({}, case.query or {}, rng)
            if (accepted := self.accepted_body(case.operation)) is not None:
                case.body = graft(accepted, case.body, rng)
        if any(parameter.name == "wait" for parameter in case.operation.query):
            case.query = {**(case.query or {}), "wait": 5}


def graft(accepted, generated, rng):
    """The accepted value, with a few parts of the generated one."""
    if isinstance(accepted, dict) and isinstance(generated, dict):
        taken = rng.sample(list(generated), min(len(generated), rng.randint(0, 3)))
        return accepted | {name: graft(accepted.get(name), generated[name], rng) for name in taken}
    if isinstance(accepted, list) and isinstance(generated, list):
        return [graft(accepted[0], item, rng) for item in generated] or accepted
    return generated if accepted is None or rng.random() < 0.5 else accepted


def fuzz(operation, mode, examples, session, stock):
    """Return the statuses of the replies."""
    name, statuses = f"{SEED} {operation.label} {mode}", set()

    @seed(name)
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(operation.as_strategy(generation_mode=mode), st.integers())
    def conforms(case, salt):
        stock.aim(case, random.Random(f"{name} {salt}"))
        response = case.call(session=session, timeout=120)
        statuses.add(response.status_code)
        case.validate_response(response, checks=CHECKS)
        if response.status_code == 200 and b'"stages"' in response.content:
            assert (response.json().get("error") or {}).get("status") != 500, ascii(case.body)

    # A route with no input cannot be sent a wrong one.
    with suppress(Unsatisfiable, pytest.skip.Exception):
        conforms()
    return statuses


def lateness(operation):
    """What would spoil the stock goes last: parts before the whole, and then what may pause a queue."""
    method, path = operation.method.upper(), operation.path
    spoils = method in ("DELETE", "PATCH") or path.endswith(("/retire", "/prune", "/withdraw", "/supersede"))
    return (path.startswith("/v1/fleet") and method != "GET", spoils, method == "DELETE", -len(path) if spoils else 0)


def test_no_request_gets_a_server_error_or_a_reply_outside_its_schema(service, subtests):
    schema = schemathesis.openapi.from_url(f"{service.base_url}/openapi.json")
    schema.config.generation.update(with_security_parameters=False)
    stock, succeeded = Stock(service), set()
    operations = sorted((found.ok() for found in schema.get_all_operations()), key=lateness)
    with requests.Session() as session:
        session.trust_env = False
        session.headers["Authorization"] = service.headers["Authorization"]
        for operation in operations:
            with subtests.test(operation.label):
                if min(fuzz(operation, GenerationMode.POSITIVE, EXAMPLES, session, stock), default=400) < 300:
                    succeeded.add(operation.label)
                fuzz(operation, GenerationMode.NEGATIVE, EXAMPLES // 2, session, stock)
    assert len(succeeded) > 0.6 * len(operations), "Too few routes got past their checks for this to prove much"
