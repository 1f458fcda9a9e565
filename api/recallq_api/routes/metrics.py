"""Prometheus's scrape."""

import hmac

from fastapi import APIRouter, Request, Response

from recallq_api.auth import authenticate, digest_of
from recallq_api.fleet.exposition import exposition
from recallq_api.routing import PublicRoute
from recallq_shared.problems import forbidden
from recallq_shared.settings import settings

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class ScrapeRoute(PublicRoute):
    async def admit(self, request: Request, *, again: bool = False) -> int:
        """The metrics token is checked without PostgreSQL, so that a scrape can report it down."""
        token, (scheme, _, sent) = settings().metrics_token, request.headers.get("authorization", "").partition(" ")
        wanted = token and scheme.lower() == "bearer" and digest_of(token.get_secret_value())
        is_scraper = wanted and hmac.compare_digest(wanted, digest_of(sent.strip()))
        if not is_scraper and not (await authenticate(request)).fleet_admin:
            raise forbidden("This needs a fleet admin's token, or the one in RECALLQ_METRICS_TOKEN.")
        return await super().admit(request)


router = APIRouter(tags=["fleet"], route_class=ScrapeRoute)


@router.get("/metrics", response_class=Response, responses={200: {"content": {CONTENT_TYPE: {}}}})
async def metrics() -> Response:
    """The whole fleet's metrics. Every API process gives the same answer, so scrape one address."""
    return Response(await exposition(), media_type=CONTENT_TYPE)
