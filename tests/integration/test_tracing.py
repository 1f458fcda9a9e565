"""Traces, as a collector of the test's own receives them."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.service import Service, ok
from tests.stack import HOST, Stack, Worker, wait_for

TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


@pytest.fixture
def collector():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        server.bodies = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def spans_of(collector):
    exports = [ExportTraceServiceRequest.FromString(body) for body in collector.bodies]
    scopes = [scope for export in exports for service in export.resource_spans for scope in service.scope_spans]
    return {span.name: span for scope in scopes for span in scope.spans if span.trace_id.hex() == TRACE}


def test_a_callers_trace_runs_through_the_api_and_the_workers_and_holds_no_text(collector):
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{HOST}:{collector.server_port}", "OTEL_BSP_SCHEDULE_DELAY": "100"}
    everything = Worker("all", ("lexical", "semantic", "graph", "merge", "ingest"))
    with Stack(env=env, workers=[everything]) as stack, Service(stack.url, stack.token) as service:
        brain = service.new_brain()
        service.headers["traceparent"] = f"00-{TRACE}-{CALLER}-01"
        brain.append("marmot-chat", {"speaker": "Ana", "text": "A marmot sleeps."})
        job = ok(brain.submit("marmot", wait=30))
        spans = wait_for(lambda: len(found := spans_of(collector)) >= 7 and found, "the spans")

    submit, write = spans["POST /v1/brains/{brain}/recalls"], spans["POST /v1/brains/{brain}/sources/{id}/messages"]
    assert submit.parent_span_id.hex() == write.parent_span_id.hex() == CALLER
    assert {spans[stage].parent_span_id for stage in ("lexical", "semantic", "graph", "merge")} == {submit.span_id}
    assert spans["ingest"].parent_span_id == write.span_id
    assert job["id"] in [attribute.value.string_value for attribute in spans["merge"].attributes]
    assert not any(b"marmot" in body or stack.token.encode() in body for body in collector.bodies)


def test_tracing_imports_nothing_while_it_is_off():
    program = (
        "import sys; from recallq_shared.telemetry import tracing; tracing.configure('test'); tracing.carrier(); "
        "sys.exit(any(name.startswith('opentelemetry') for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], env={}).returncode == 0
