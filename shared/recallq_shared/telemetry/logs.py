"""Logs as JSON lines. They name jobs, and never hold a query, stored text or a token."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from recallq_shared.settings import settings

job_id: ContextVar[str | None] = ContextVar("job_id", default=None)
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "color_message", "data"}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **({"job_id": job} if (job := job_id.get()) else {}),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote the text that caused it, so only its kind and place are kept.
            line["error"] = f"{type(error).__module__}.{type(error).__qualname__}"
            line["sqlstate"] = getattr(error, "sqlstate", None)
            line["stack"] = [f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(error.__traceback__)]
        return json.dumps(line, default=str)


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("recallq_api", "recallq_shared", "recallq_workers"):
        logging.getLogger(package).setLevel(settings().log_level.upper())
