"""The FastAPI application."""

import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.telemetry import TelemetryConfig

from recallq_api import errors, routes
from recallq_api.jobs.waiting import listening
from recallq_api.mcp.origins import with_cors
from recallq_api.oidc.provider import keeping_keys_fresh
from recallq_api.openapi import describe
from recallq_shared.storage.database import async_primary

HOT_PATH = ("recalls", "writes", "jobs")
"""Routes are tried in order, so these modules come first."""
NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
"""FastAPI's own spans and logs would export paths and error messages, which hold users' text."""


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with async_primary(), listening(), keeping_keys_fresh():
        yield


def create_app() -> FastAPI:
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        title="recallq",
        version=version("recallq"),
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry=NO_TELEMETRY,
    )
    others = [module.name for module in pkgutil.iter_modules(routes.__path__) if module.name not in HOT_PATH]
    for name in (*HOT_PATH, *others):
        app.include_router(import_module(f"{routes.__name__}.{name}").router)
    app.add_middleware(with_cors)
    errors.install(app)
    describe(app)
    return app
