"""The API process."""

import uvicorn

from recallq_api.app import create_app
from recallq_shared.logs import configure_logging

DRAIN_SECONDS = 20


def serve(host: str, port: int) -> None:
    """Serve until SIGTERM, then finish the requests in hand."""
    configure_logging()
    # The access log would hold source IDs and filters, which are users' text.
    uvicorn.run(
        create_app(),
        host=host,
        port=port,
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
