"""OpenTelemetry traces, which are on where an OTLP endpoint is set. While they are off, nothing is imported.

The provider is not made the global one. FastAPI and the MCP library would use that, and their spans hold paths,
query strings and error messages, all of which may be users' text.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

log = logging.getLogger(__name__)

Carrier = dict[str, str]
"""A W3C trace context. It is empty where there is no trace."""
Kind = Literal["SERVER", "CONSUMER"]

_provider: "TracerProvider | None" = None
_NO_SPAN = nullcontext()


def configure(service: str) -> None:
    global _provider
    endpoint = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    if not endpoint or os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        log.warning("an OTLP endpoint is set, but traces need the `tracing` extra: `pip install '.[tracing]'`")
        return
    resource = Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME") or service})
    _provider = TracerProvider(resource=resource)
    _provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))


def is_on() -> bool:
    return _provider is not None


def flush() -> None:
    if _provider:
        _provider.force_flush(3000)


def carrier() -> Carrier:
    """The current span, in a form that can be stored with a job."""
    found: Carrier = {}
    if _provider:
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        TraceContextTextMapPropagator().inject(found)
    return found


def task_span(name: str, parent: Carrier, job_id: str, attempt: int) -> AbstractContextManager[None]:
    """Around a worker's task, if its submit was traced."""
    if not (_provider and parent):
        return _NO_SPAN
    return span(name, "CONSUMER", parent, {"recallq.job_id": job_id, "recallq.attempt": attempt})


@contextmanager
def span(name: str, kind: Kind, parent: Carrier, attributes: Mapping[str, str | int]) -> Iterator[None]:
    from opentelemetry.trace import SpanKind
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    assert _provider is not None
    context = TraceContextTextMapPropagator().extract(parent)
    with _provider.get_tracer("recallq").start_as_current_span(
        name, context, SpanKind[kind], attributes, record_exception=False, set_status_on_exception=False
    ):
        try:
            yield
        except Exception as error:
            fail(getattr(error, "code", None) or type(error).__qualname__)
            raise


def describe(name: str, attributes: Mapping[str, str | int]) -> None:
    """Add what was not known when the current span began."""
    from opentelemetry.trace import get_current_span

    get_current_span().update_name(name)
    get_current_span().set_attributes(attributes)


def fail(kind: str) -> None:
    """Mark the current span as failed. An error's message may quote stored text, so only its kind is given."""
    from opentelemetry.trace import StatusCode, get_current_span

    get_current_span().set_status(StatusCode.ERROR)
    get_current_span().set_attribute("error.type", kind)
