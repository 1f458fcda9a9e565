"""The API process."""

import gc

import uvicorn

from recallq_api.app import create_app
from recallq_api.observing import Observed
from recallq_shared.telemetry import tracing
from recallq_shared.telemetry.logs import configure_logging

DRAIN_SECONDS = 20


def serve(host: str, port: int) -> None:
    """Serve until SIGTERM, then finish the requests in hand."""
    configure_logging()
    tracing.configure("recallq-api")
    app = Observed(create_app())
    # Objects from start-up are never freed. Unless frozen, each full garbage collection would walk them, and stall a
    # request.
    gc.freeze()
    # The access log would hold source IDs and filters, which are users' text.
    uvicorn.run(
        app,
        host=host,
        port=port,
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
